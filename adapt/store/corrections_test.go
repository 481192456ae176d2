package store

import (
	"fmt"
	"os"
	"testing"
	"time"

	"spanstream/model"
	"spanstream/model/corpus"
)

func testTheNewestCorrectionCounts(t *testing.T, state string) {
	ctx, d, text := t.Context(), openDomain(t, state), "São <Paulo> 🎉\n"
	put := func(example corpus.Example, second, offset int64) {
		check(t, d.PutCorrection(ctx, example, time.Unix(second, 0), offset))
	}
	expect := func(example corpus.Example) { equal(t, must(d.Corrections(ctx))(t), []corpus.Example{example}) }
	put(labelled(text, "first"), 9, 50)
	expect(labelled(text, "first"))
	put(labelled(text, "third"), 10, 10)
	put(labelled(text, "third"), 10, 10)
	put(labelled(text, "second"), 10, 9)
	expect(labelled(text, "third"))

	must(d.Prune(ctx, 0))(t)
	equal(t, len(must(d.blobs.list(ctx, d.key("corrections/")))(t)), 1)
	put(labelled(text, "first"), 9, 50)
	must(d.Corrections(ctx))(t)[0].Spans[0].Type = "changed by a caller"
	expect(labelled(text, "third"))
	put(corpus.Example{Text: text}, 11, 0)
	expect(corpus.Example{Text: text})
}

func TestBadCorrectionsAreRefused(t *testing.T) {
	d := openDomain(t, t.TempDir())
	span := func(start, end int) corpus.Example {
		return corpus.Example{Text: "café", Spans: []model.Span{{Start: start, End: end, Type: "a"}}}
	}
	for message, example := range map[string]corpus.Example{
		"blank": {Text: " "}, "not UTF-8": {Text: "caf\xe9"}, "no type": labelled("a", ""),
		"-1 to 2": span(-1, 2), "2 to 2": span(2, 2), "0 to 6": span(0, 6), "cuts a character": span(0, 4),
	} {
		failsSaying(t, d.PutCorrection(t.Context(), example, time.Now(), 0), message)
	}
	equal(t, len(must(d.Corrections(t.Context()))(t)), 0)
}

func testManyCorrectionsAreReadOnce(t *testing.T, state string) {
	ctx, d, count := t.Context(), openDomain(t, state), 10_000
	put := func(key string, content []byte) error { return os.WriteFile(d.blobs.place(key), content, 0o666) } // unsynced, for speed
	if inBucket(state) {
		count = 3 * parallelReads
		put = func(key string, content []byte) error { return d.blobs.put(ctx, key, content) }
	}
	check(t, d.PutCorrection(ctx, labelled("first", "a"), time.Now(), 0))
	for i := 1; i < count; i++ {
		check(t, put(d.key(fmt.Sprintf("corrections/%032x-%019d-%019d.json", i, 0, 0)), fmt.Appendf(nil, `{"format":1,"text":"post %d"}`, i)))
	}
	texts := map[string]bool{}
	for _, example := range must(d.Corrections(ctx))(t) {
		texts[example.Text] = true
	}
	equal(t, len(texts), count)

	check(t, d.PutCorrection(ctx, labelled("last", "a"), time.Now(), 0))
	operations := countOperations(d)
	equal(t, len(must(d.Corrections(ctx))(t)), count+1)
	equal(t, operations.Load(), 2)
}

// The count is fixed: a release that held out other texts would gate on what an earlier one trained on.
func TestAFixedFifthIsHeldOut(t *testing.T) {
	held := 0
	for i := range 10_000 {
		if HeldOut(fmt.Sprint("post ", i)) {
			held++
		}
	}
	equal(t, held, 2012)
}
