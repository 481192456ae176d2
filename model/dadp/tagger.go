package dadp

import (
	"context"
	"slices"

	"spanstream/model"
	"spanstream/model/tensor"
)

// Tagger is a Network as a model.Tagger.
type Tagger struct {
	*Network
	Thread        *tensor.Thread
	Name, Version string
	Threshold     float32
}

// Info implements model.Tagger.
func (t Tagger) Info() model.Info {
	return model.Info{Name: t.Name, Version: t.Version, Types: t.Types}
}

// Tag implements model.Tagger.
func (t Tagger) Tag(ctx context.Context, passages []model.Passage) (findings []model.Finding, err error) {
	if len(passages) == 0 {
		return nil, nil
	}
	err = t.Thread.Do(ctx, func(s *tensor.Scope) error {
		reading := t.Read(s, passages)
		if findings, err = t.Find(s, reading, t.Threshold); err != nil {
			return err
		}
		for i, pooled := range reading.Pooled(s) {
			findings[i].Pooled = pooled
		}
		return nil
	})
	return findings, err
}

// Pooled averages the encoder's vectors over each passage.
func (r Reading) Pooled(s *tensor.Scope) [][]float32 {
	runs := make([][2]int, len(r.Passages))
	for i, start := range r.Words.Starts {
		runs[i] = [2]int{start, start + r.Words.Lengths[i]}
	}
	return slices.Collect(slices.Chunk(s.Floats(s.MeanRuns(r.Embedded, runs)), r.Embedded.Size(1)))
}
