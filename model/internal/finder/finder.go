// Package finder is all that serving asks of a model. One that can't learn, and
// so is no network.Network, can be served all the same.
package finder

import (
	"context"
	"errors"
	"slices"
	"time"

	"spanstream/model"
	"spanstream/model/tensor"
)

// Finder finds entities on one device. Several threads may use it at once.
type Finder interface {
	// Prepare cuts text for this model. It is pure Go and safe on any goroutine.
	Prepare(text string) *model.Document
	// Find returns, for each of one or more passages, the spans that score at least threshold.
	Find(s *tensor.Scope, passages []model.Passage, threshold float32) ([]model.Finding, error)
	Free()
}

// Batched is a Finder that knows how many pieces a CPU core should take at once. A batch has a fixed
// cost, which a cheap model needs more pieces to outweigh.
type Batched interface{ CoreBatchPieces() int }

// Tagger is a Finder on a thread, as a model.Tagger.
type Tagger struct {
	Finder
	Thread    *tensor.Thread
	About     model.Info
	Threshold float32
}

// Info implements model.Tagger.
func (t Tagger) Info() model.Info { return t.About }

// A shortage of memory is often another process's doing, and passes. It is waited out for well under the default stall_timeout.
const shortagePatience, shortagePause = 45 * time.Second, 250 * time.Millisecond

// Tag implements model.Tagger. A batch that the device has no room for is run in halves, and a single passage is tried again.
func (t Tagger) Tag(ctx context.Context, passages []model.Passage) (findings []model.Finding, err error) {
	if len(passages) == 0 {
		return nil, nil
	}
	for started := time.Now(); ; {
		err = t.Thread.Do(ctx, func(s *tensor.Scope) (err error) {
			findings, err = t.Find(s, passages, t.Threshold)
			return err
		})
		if !errors.Is(err, tensor.ErrOutOfMemory) || time.Since(started) > shortagePatience {
			return findings, err
		}
		if len(passages) > 1 {
			return t.tagHalves(ctx, passages)
		}
		select {
		case <-time.After(shortagePause):
		case <-ctx.Done():
			return nil, errors.Join(err, ctx.Err())
		}
	}
}

func (t Tagger) tagHalves(ctx context.Context, passages []model.Passage) (findings []model.Finding, err error) {
	for half := range slices.Chunk(passages, (len(passages)+1)/2) {
		found, err := t.Tag(ctx, half)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}
