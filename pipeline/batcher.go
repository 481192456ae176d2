package pipeline

import (
	"slices"
	"time"

	"spanstream/model"
)

// maxPadding bounds a batch's padded size as a multiple of the budget. Attention
// and the LSTM pad to the longest passage, so one long window would otherwise
// make a batch of short posts many times dearer.
const maxPadding = 2

// lookAhead is how many batches' worth of the queue a batch is filled from.
const lookAhead = 3

// ordinaryWindows is more than an abstract has. Such posts are served one after another,
// as taking turns would make all of them as late as the last.
const ordinaryWindows = 6

// batcher decides which passages go to the model together. It is a plain value:
// the caller owns the lock and the clock.
type batcher struct {
	budget   int
	parallel int // batches that the models take at once
	wait     time.Duration
	queue    []*job // in the order of their turns
	pieces   int    // of the passages not yet taken
}

// item is one passage of a job.
type item struct {
	job     *job
	passage model.Passage
}

func (j *job) untaken() bool { return j.taken < len(j.passages) }
func (j *job) isLong() bool  { return len(j.passages) > ordinaryWindows }
func (j *job) nextSize() int { return len(j.passages[j.taken].Pieces()) }

func (b *batcher) add(j *job) {
	b.queue = append(b.queue, j)
	for _, passage := range j.passages {
		b.pieces += len(passage.Pieces())
	}
}

// due returns how long from now the next batch is due; ok is false if nothing waits.
func (b *batcher) due(now time.Time) (in time.Duration, ok bool) {
	if len(b.queue) == 0 {
		return 0, false
	}
	if b.pieces >= b.budget {
		return 0, true
	}
	return max(b.queue[0].queued.Add(b.wait).Sub(now), 0), true
}

// take returns the next batch. It always holds the passage whose turn it is,
// even one over the budget, so nothing starves. The rest are passages for the same
// model in the order of the queue, since a post that is tagged early must still wait
// for those before it. A long post gives a second window only after the others have given theirs.
func (b *batcher) take() []item {
	first, budget := b.queue[0], b.share()
	// The lock is held, so only the front of the queue is looked at.
	var peers []*job
	front := 0
	for pieces := 0; front < len(b.queue) && pieces < lookAhead*budget; front++ {
		if j := b.queue[front]; j.post.Handle == first.post.Handle {
			peers, pieces = append(peers, j), pieces+j.nextSize()
		}
	}

	var batch []item
	total, longest := 0, 0
	give := func(j *job) bool {
		size := j.nextSize()
		if len(batch) > 0 && (total+size > budget || (len(batch)+1)*max(longest, size) > maxPadding*b.budget) {
			return false
		}
		batch = append(batch, item{j, j.passages[j.taken]})
		total, longest, j.taken = total+size, max(longest, size), j.taken+1
		return true
	}
	for len(peers) > 0 {
		again := peers[:0]
		for _, j := range peers {
			fits := give(j)
			for fits && j.untaken() && !j.isLong() {
				fits = give(j)
			}
			if fits && j.untaken() {
				again = append(again, j)
			}
		}
		peers = again
	}
	b.pieces -= total
	b.dropTaken(front)
	if first.untaken() && first.isLong() {
		b.yieldTurn()
	}
	return batch
}

// dropTaken removes the jobs that have no passage left from the front of the queue, without moving the rest.
func (b *batcher) dropTaken(front int) {
	kept := front
	for i := front - 1; i >= 0; i-- {
		if b.queue[i].untaken() {
			kept--
			b.queue[kept] = b.queue[i]
		}
	}
	clear(b.queue[:kept])
	b.queue = b.queue[kept:]
}

// share is how many pieces the next batch may hold. A short queue is split
// among the threads, which costs a little more a post but answers sooner.
func (b *batcher) share() int {
	const abstractsThird = 96 // so that even a large budget has two threads share an abstract
	least := min(b.budget/2, max(b.budget/8, abstractsThird))
	return min(b.budget, max(b.pieces/max(b.parallel, 1), least))
}

// yieldTurn moves the first post behind a few that haven't started, or behind
// one such that has several windows. Behind just one short post it would get half the model,
// and others would queue up. At the very back, each of its windows would wait for
// the whole queue, and all that follows it to its topic with it.
func (b *batcher) yieldTurn() {
	const mostPassing = 8
	first, to, passing := b.queue[0], len(b.queue)-1, 0
	for i, j := range b.queue {
		if j.taken > 0 {
			continue
		}
		if passing++; passing == mostPassing || len(j.passages) > 1 {
			to = i
			break
		}
	}
	copy(b.queue, b.queue[1:to+1])
	b.queue[to] = first
}

// remove takes out and returns the jobs that unwanted picks.
func (b *batcher) remove(unwanted func(*job) bool) (removed []*job) {
	b.queue = slices.DeleteFunc(b.queue, func(j *job) bool {
		if !unwanted(j) {
			return false
		}
		for _, passage := range j.passages[j.taken:] {
			b.pieces -= len(passage.Pieces())
		}
		removed = append(removed, j)
		return true
	})
	return removed
}
