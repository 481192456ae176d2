// Package trial is what the accuracy tables share: a model's entities on a corpus, and figures over seeds.
package trial

import (
	"context"
	"os"

	"spanstream/internal/optin"
	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/resident"
	"spanstream/model/tensor"
)

// With loads a bundle as serving would, without its opt-in types, for as long as use runs.
func With(ctx context.Context, b *bundle.Bundle, options tensor.Options, use func(model.Tagger) error) error {
	thread, err := tensor.NewThread(options)
	if err != nil {
		return err
	}
	defer thread.Close()
	tagger, err := resident.Open(ctx, thread, b, os.Stderr)
	if err != nil {
		return err
	}
	defer tagger.Free()
	return use(optin.Hide(tagger, b.OptInTypes))
}
