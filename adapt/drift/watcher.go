package drift

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
)

// Each run of Every posts is tested on Window of them, evenly spread, so that
// one thread or one burst of retweets is not taken for the stream.
const (
	Window = 128
	Every  = 500
)

// Watcher tests one domain's stream. It is safe for concurrent use.
type Watcher struct {
	full chan comparison

	mu      sync.Mutex
	filling comparison
	seen    int
}

type comparison struct {
	version           string
	reference, window [][]float32
}

// NewWatcher returns a Watcher that ignores posts until it is Reset.
func NewWatcher() *Watcher { return &Watcher{full: make(chan comparison, 1)} }

// Reset starts afresh on a version's reference.
func (w *Watcher) Reset(version string, reference [][]float32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.filling, w.seen = comparison{version: version, reference: reference}, 0
}

// Observe takes a post's vector, and never waits for a test. Vectors of
// another version than the reference's are ignored.
func (w *Watcher) Observe(version string, pooled []float32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := &w.filling
	if version != c.version || len(c.reference) == 0 || len(pooled) != len(c.reference[0]) {
		return
	}
	if w.seen++; w.seen*Window/Every > len(c.window) {
		c.window = append(c.window, slices.Clone(pooled)) // it may be a part of a whole batch's
	}
	if w.seen < Every {
		return
	}
	select {
	case <-w.full: // tests have fallen behind, and the newer window matters more
	default:
	}
	w.full <- *c
	c.window, w.seen = nil, 0
}

// Run tests each full window and passes the result on, until ctx ends.
func (w *Watcher) Run(ctx context.Context, tested func(version string, result Result)) {
	random := rand.New(rand.NewPCG(rand.Uint64(), 0))
	for {
		select {
		case c := <-w.full:
			tested(c.version, Test(c.reference, c.window, random))
		case <-ctx.Done():
			return
		}
	}
}
