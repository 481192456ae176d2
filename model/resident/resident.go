// Package resident puts bundles on the device and keeps them there, on the one
// thread that serves them all.
package resident

import (
	"context"
	"fmt"
	"io"

	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/dadp"
	"spanstream/model/hub"
	"spanstream/model/tensor"
)

// Models are the models in service, by domain.
type Models struct {
	model.Registry
	thread *tensor.Thread
	// loader has one core of its own, so that a swap doesn't hold up the batches.
	loader *tensor.Thread
}

// Start opens the device. device and precision are as users write them; cores 0 means all.
func Start(device, precision string, cores int) (*Models, error) {
	options, err := tensor.ParseOptions(device, precision, cores)
	if err != nil {
		return nil, err
	}
	thread, err := tensor.NewThread(options)
	if err != nil {
		return nil, err
	}
	options.Cores = 1
	loader, err := tensor.NewThread(options)
	if err != nil {
		thread.Close()
		return nil, err
	}
	return &Models{thread: thread, loader: loader}, nil
}

// Placement says where and how the models compute, such as "cpu, fp32".
func (m *Models) Placement() string { return m.thread.Options().String() }

// Serve makes b the domain's model, fetching its encoder if need be. The model
// that it replaces is freed once its last handle is released.
func (m *Models) Serve(ctx context.Context, domain string, b *bundle.Bundle, progress io.Writer) error {
	encoder, err := hub.FetchExact(ctx, b.Encoder.Name, b.Encoder.SHA256, progress)
	if err != nil {
		return fmt.Errorf("model %s needs its encoder: %w", b.Name, err)
	}
	tagger, err := dadp.OpenTagger(ctx, m.loader, b, encoder.Dir)
	if err != nil {
		return fmt.Errorf("loading model %s for %s: %w", b.Name, domain, err)
	}
	tagger.Thread = m.thread
	m.Set(domain, tagger, tagger.Free)
	return nil
}

// Close frees the models and the device.
func (m *Models) Close() {
	m.loader.Close()
	m.thread.Close()
	m.Registry.Close()
}
