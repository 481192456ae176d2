package resident

import (
	"context"
	"fmt"
	"io"

	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/dadp"
	"spanstream/model/hub"
	"spanstream/model/internal/classifier"
	"spanstream/model/internal/finder"
	"spanstream/model/tensor"
)

// Tagger is a model on a device.
type Tagger interface {
	model.Tagger
	Free()
}

// OpenToFind is Open for any bundle, even one that can't learn. Its candidates are the spans that score at least threshold.
func OpenToFind(ctx context.Context, thread *tensor.Thread, b *bundle.Bundle, threshold float32, progress io.Writer) (Tagger, error) {
	t, err := openFinder(ctx, thread, b, progress)
	if err != nil {
		return nil, err
	}
	t.Threshold = threshold
	return t, nil
}

func openFinder(ctx context.Context, thread *tensor.Thread, b *bundle.Bundle, progress io.Writer) (finder.Tagger, error) {
	t := finder.Tagger{Thread: thread, About: infoOf(b), Threshold: b.Threshold}
	if b.Learns() {
		opened, err := open(ctx, thread, b, progress, dadp.OpenToFind)
		t.Finder = opened.Network
		return t, err
	}
	files, err := hub.FetchExact(ctx, b.Encoder.Name, b.Encoder.SHA256, progress)
	if err != nil {
		return t, fmt.Errorf("model %s needs its weights: %w", b.Name, err)
	}
	err = thread.Do(ctx, func(s *tensor.Scope) (err error) {
		t.Finder, err = classifier.Open(s, b, files.Dir)
		return err
	})
	if err != nil {
		return t, fmt.Errorf("loading model %s, version %s: %w", b.Name, b.Version, err)
	}
	return t, nil
}

func infoOf(b *bundle.Bundle) model.Info {
	return model.Info{Name: b.Name, Version: b.Version, Types: b.Types, Decoding: b.Decoding}
}
