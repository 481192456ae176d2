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
		embedded := t.Embed(s, passages)
		reading := t.ReadEmbedded(s, passages, embedded)
		findings = t.Find(s, reading, t.Threshold)
		for i, pooled := range pool(s, embedded, reading.Words) {
			findings[i].Pooled = pooled
		}
		return nil
	})
	return findings, err
}

// pool averages the encoder's vectors over each passage.
func pool(s *tensor.Scope, embedded *tensor.Tensor, words tensor.Ragged) [][]float32 {
	runs := make([][2]int, len(words.Lengths))
	for i, start := range words.Starts {
		runs[i] = [2]int{start, start + words.Lengths[i]}
	}
	return slices.Collect(slices.Chunk(s.Floats(s.MeanRuns(embedded, runs)), embedded.Size(1)))
}
