package dadp

import (
	"context"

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
		findings = t.Find(s, t.Read(s, passages), t.Threshold)
		return nil
	})
	return findings, err
}
