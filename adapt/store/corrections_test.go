package store

import (
	"fmt"
	"math"
	"slices"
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
	expect := func(example corpus.Example) { equal(t, allCorrections(t, d), []corpus.Example{example}) }
	put(labelled(text, "first"), 9, 50)
	expect(labelled(text, "first"))
	put(labelled(text, "third"), 10, 10)
	put(labelled(text, "third"), 10, 10)
	put(labelled(text, "second"), 10, 9)
	expect(labelled(text, "third"))

	check(t, d.Prune(ctx, 0))
	equal(t, len(must(d.blobs.list(ctx, d.key("corrections/")))(t)), 1)
	put(labelled(text, "first"), 9, 50)
	allCorrections(t, d)[0].Spans[0].Type = "changed by a caller"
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
	equal(t, len(allCorrections(t, d)), 0)
}

func testOnlyTheNewestCorrectionsAreRead(t *testing.T, state string) {
	const stored = 3 * parallelReads
	ctx, d := t.Context(), openDomain(t, state)
	var newest []corpus.Example
	for i := range int64(stored) {
		newest = append(newest, labelled(fmt.Sprintf("post %02d", i), "a"))
		check(t, d.PutCorrection(ctx, newest[i], time.Unix(i/2, 0), i))
	}
	slices.Reverse(newest)
	operations, each := countOperations(d), len("post 00")+spanBytes
	for _, c := range []struct{ count, size, want, reads int }{
		{math.MaxInt, math.MaxInt, stored, stored},
		{20, math.MaxInt, 20, 20},
		{20, 3 * each, 3, parallelReads},
		{20, 1, 1, parallelReads},
	} {
		got, older, err := d.Corrections(ctx, c.count, c.size)
		check(t, err)
		equal(t, got, newest[:c.want])
		equal(t, []int{older, int(operations.Swap(0))}, []int{stored - c.want, 1 + c.reads})
	}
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
