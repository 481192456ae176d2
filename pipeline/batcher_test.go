package pipeline

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"spanstream/feed"
	"spanstream/internal/decode"
	"spanstream/internal/testkit/stagetest"
	"spanstream/model"
	"spanstream/wire"
)

var oneModel, otherModel = &model.Handle{}, &model.Handle{}

func sizedJob(id string, pieces int, handle *model.Handle) *job {
	document := (&stagetest.Tagger{}).Prepare(strings.Repeat("w ", pieces))
	return &job{post: decode.Post{Post: feed.Post{Post: wire.Post{ID: id}}, Handle: handle}, passages: document.Passages()}
}

// batches spells each batch as its passages' post ids.
func batches(budget int, jobs ...*job) string {
	b := batcher{budget: budget}
	for _, j := range jobs {
		b.add(j)
	}
	var spelt strings.Builder
	for len(b.queue) > 0 {
		for _, it := range b.take() {
			spelt.WriteString(it.job.post.ID)
		}
		spelt.WriteByte(' ')
	}
	return strings.TrimSpace(spelt.String())
}

func TestBatchesAreDueWhenFullOrOld(t *testing.T) {
	b, start := batcher{budget: 10, wait: 2 * time.Millisecond}, time.Now()
	expect := func(after, want time.Duration, waiting bool) {
		t.Helper()
		if got, ok := b.due(start.Add(after)); got != want || ok != waiting {
			t.Errorf("after %v: got %v, %v", after, got, ok)
		}
	}
	expect(0, 0, false)
	first := sizedJob("a", 9, oneModel)
	first.queued = start
	b.add(first)
	expect(time.Millisecond, time.Millisecond, true)
	expect(time.Second, 0, true)
	b.add(sizedJob("b", 1, oneModel))
	expect(0, 0, true)
}

func TestAShortQueueIsSplitAmongThreads(t *testing.T) {
	for posts, want := range map[int]int{3: 3, 6: 4, 12: 6, 40: 8} {
		b := batcher{budget: 16, parallel: 2}
		for range posts {
			b.add(sizedJob("a", 2, oneModel))
		}
		if got := len(b.take()); got != want {
			t.Errorf("the first batch took %d of %d posts, want %d", got, posts, want)
		}
	}
}

func TestTwoThreadsShareAnAbstractWhateverTheBudget(t *testing.T) {
	const pieces = 20 * stagetest.WindowWords
	for _, budget := range []int{3 * pieces / 4, 3 * pieces} {
		b := batcher{budget: budget, parallel: 2}
		b.add(sizedJob("a", pieces, oneModel))
		if got := len(b.take()); got != 10 {
			t.Errorf("with a budget of %d the first batch took %d of 20 windows", budget, got)
		}
	}
}

func TestWhatGoesTogether(t *testing.T) {
	const window = stagetest.WindowWords
	post := func(id string, pieces int) *job { return sizedJob(id, pieces, oneModel) }
	var tenShort []*job
	for range 10 {
		tenShort = append(tenShort, post("a", window))
	}
	for name, test := range map[string]struct{ got, want string }{
		"oldest first, and what still fits":        {batches(20, post("a", 10), post("b", 3), post("c", 10), post("d", 3)), "abd c"},
		"a few windows each, in order":             {batches(window, post("L", 3*window), post("M", 2*window), post("a", window)), "L L L M M a"},
		"a few windows, together":                  {batches(3*window, post("L", 3*window), post("a", window)), "LLL a"},
		"one model":                                {batches(20, post("a", 2), sizedJob("b", 2, otherModel), post("c", 2)), "ac b"},
		"over the budget":                          {batches(4, post("a", 9), post("b", 1)), "a b"},
		"little padding":                           {batches(20, post("a", 16), post("b", 1), post("c", 1), post("d", 1)), "ab cd"},
		"a long post alone":                        {batches(2*window, post("L", 8*window)), "LL LL LL LL"},
		"long posts take turns":                    {batches(window, post("L", 8*window), post("M", 7*window), post("a", window), post("b", window)), "L M L a b M L M L M L M L M L M L"},
		"short posts go before most of a long one": {batches(window, append([]*job{post("L", 7*window)}, tenShort...)...), "L a a a a a a a a L a a L L L L L"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", name, test.got, test.want)
		}
	}
}

func TestEveryPassageIsTakenOnceWithinTheBudget(t *testing.T) {
	stagetest.Check(t, func(t *rapid.T) {
		b, left := batcher{budget: rapid.IntRange(1, 64).Draw(t, "budget")}, map[model.Passage]bool{}
		for _, size := range rapid.SliceOfN(rapid.IntRange(1, 160), 1, 30).Draw(t, "sizes") {
			j := sizedJob("", size, []*model.Handle{oneModel, otherModel}[size%2])
			b.add(j)
			for _, passage := range j.passages {
				left[passage] = true
			}
		}
		for len(b.queue) > 0 {
			first, pieces := b.queue[0], 0
			batch := b.take()
			for _, it := range batch {
				if !left[it.passage] || it.job.post.Handle != first.post.Handle {
					t.Fatal("a passage came twice, or for another model")
				}
				delete(left, it.passage)
				pieces += len(it.passage.Pieces())
			}
			if len(batch) > 1 && pieces > b.budget || !slices.ContainsFunc(batch, func(it item) bool { return it.job == first }) {
				t.Fatalf("a batch of %d pieces is over the budget, or lacks the post whose turn it is", pieces)
			}
		}
		if len(left) > 0 || b.pieces != 0 {
			t.Fatalf("%d passages and %d pieces are left", len(left), b.pieces)
		}
	})
}
