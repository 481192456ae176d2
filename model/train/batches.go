package train

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"spanstream/model"
	"spanstream/model/align"
	"spanstream/model/corpus"
)

// Cut turns examples into labelled passages.
func Cut(prepare func(string) *model.Document, examples []corpus.Example) []align.Passage {
	var passages []align.Passage
	for _, example := range examples {
		passages = append(passages, align.Passages(prepare(example.Text), example)...)
	}
	return passages
}

// byLength sorts items by their length in pieces and groups them into batches of about budget.
func byLength[T any](items []T, pieces func(T) int, budget int) [][]T {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(pieces(a), pieces(b)) })
	var batches [][]T
	for len(items) > 0 {
		size := 0
		for total := 0; size < len(items) && total < budget; size++ {
			total += pieces(items[size])
		}
		batches, items = append(batches, items[:size]), items[size:]
	}
	return batches
}

func pieces(passage align.Passage) int { return len(passage.Pieces()) }

// ShuffledBatches groups passages of like length, differently each time, in random order.
func ShuffledBatches(passages []align.Passage, budget int, random *rand.Rand) [][]align.Passage {
	// Sorting pools of a few dozen batches keeps padding low without fixing who meets whom.
	const poolPassages = 512
	var batches [][]align.Passage
	for pool := range slices.Chunk(Shuffled(passages, random), poolPassages) {
		batches = append(batches, byLength(pool, pieces, budget)...)
	}
	return Shuffled(batches, random)
}

// Cycle returns a source of batches that goes through the passages again and again. Without passages it gives nil.
func Cycle(passages []align.Passage, budget int, random *rand.Rand) func() []align.Passage {
	var queue [][]align.Passage
	return func() (next []align.Passage) {
		if len(queue) == 0 {
			queue = ShuffledBatches(passages, budget, random)
		}
		if len(queue) > 0 {
			next, queue = queue[0], queue[1:]
		}
		return next
	}
}

// Shuffled returns a copy of items in random order.
func Shuffled[T any](items []T, random *rand.Rand) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// Draw takes random passages of any length, about budget pieces in all. MMD
// needs a fair sample of a domain, which passages of one length are not.
func Draw(passages []align.Passage, budget int, random *rand.Rand) []align.Passage {
	var batch []align.Passage
	for total := 0; total < budget && len(passages) > 0; {
		passage := passages[random.IntN(len(passages))]
		batch, total = append(batch, passage), total+pieces(passage)
	}
	return batch
}
