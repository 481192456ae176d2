// Package resident puts bundles on the device and keeps them there, with the
// threads that serve them all: two for a GPU, or one for each core of a CPU.
package resident

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/internal/finder"
	"spanstream/model/network"
	"spanstream/model/tensor"
)

// Models are the models in service, by domain.
type Models struct {
	model.Registry
	// The first thread only loads, so that a swap doesn't hold up the batches.
	threads []*tensor.Thread
	idle    chan *tensor.Thread
}

// Start opens the device. device and precision are as users write them; cores 0 means all.
func Start(device, precision string, cores int) (*Models, error) {
	options, err := tensor.ParseOptions(device, precision, 1)
	if err != nil {
		return nil, err
	}
	return StartOn(options, cores)
}

// A card needs batches of this many pieces to be busy.
const cardBatchPieces = 8192

// StartOn is Start for options that have been parsed.
func StartOn(options tensor.Options, cores int) (*Models, error) {
	serving := 2 // one prepares a batch while the card runs the other's
	if options.Device == tensor.CPU {
		serving = cmp.Or(cores, tensor.AllCores)
	}
	// Between its short calls into libtorch a thread keeps its place in Go's scheduler.
	// Without spare places, Kafka's goroutines would wait 10 ms at each turn.
	runtime.GOMAXPROCS(max(tensor.AllCores, serving+3))
	m := &Models{idle: make(chan *tensor.Thread, serving)}
	m.CardMemory = options.Device.Memory
	for i := range 1 + serving {
		thread, err := tensor.NewThread(options)
		if err != nil {
			m.Close()
			return nil, err
		}
		m.threads = append(m.threads, thread)
		if i > 0 {
			m.idle <- thread
		}
	}
	return m, nil
}

// Placement says where and how the models compute, such as "cpu, fp32".
func (m *Models) Placement() string { return m.threads[0].Options().String() }

// Serve makes b the domain's model, fetching its encoder if need be. The model
// that it replaces is freed once its last handle is released.
func (m *Models) Serve(ctx context.Context, domain string, b *bundle.Bundle, progress io.Writer) error {
	tagger, err := openFinder(ctx, m.threads[0], b, progress)
	if err != nil {
		return fmt.Errorf("domain %s: %w", domain, err)
	}
	if err := m.warmUp(ctx, tagger); err != nil {
		tagger.Free()
		return fmt.Errorf("domain %s: the first batch: %w", domain, err)
	}
	m.addFinder(domain, tagger)
	tensor.TrimMemory() // loading leaves holes
	return nil
}

// warmUp has each thread of a card load its kernels and take its memory, which would hold up the first posts for seconds.
func (m *Models) warmUp(ctx context.Context, tagger finder.Tagger) error {
	if m.threads[0].Options().Device == tensor.CPU {
		return nil
	}
	passages := tagger.Prepare(warmUpText).Passages()
	for range cap(m.idle) { // idle threads take turns
		if _, err := (pooled{tagger, m.idle}).Tag(ctx, slices.Repeat(passages, warmUpPosts)); err != nil {
			return err
		}
	}
	return nil
}

const warmUpText, warmUpPosts = "The night train to Lisbon left on time, and we slept until the border.", 64

// Add is Serve for a network that is already on the device.
func (m *Models) Add(domain string, tagger network.Tagger) {
	m.addFinder(domain, finder.Tagger{Finder: tagger.Network, About: tagger.About, Threshold: tagger.Threshold})
}

func (m *Models) addFinder(domain string, tagger finder.Tagger) {
	tagger.About.Parallel = cap(m.idle)
	if m.threads[0].Options().Device != tensor.CPU {
		tagger.About.BatchPieces = cardBatchPieces
	} else if batched, ok := tagger.Finder.(finder.Batched); ok {
		tagger.About.BatchPieces = batched.CoreBatchPieces()
	}
	m.Set(domain, pooled{tagger, m.idle}, tagger.Free)
}

// pooled runs each batch on a thread that is idle. A batch to a core beats all
// cores on one batch: short texts make operations too small to divide, and cores
// that wait for each other suffer most from a busy machine.
type pooled struct {
	finder.Tagger
	idle chan *tensor.Thread
}

func (p pooled) Tag(ctx context.Context, passages []model.Passage) ([]model.Finding, error) {
	select {
	case p.Thread = <-p.idle:
		defer func() { p.idle <- p.Thread }()
		return p.Tagger.Tag(ctx, passages)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Close frees the models and the device.
func (m *Models) Close() {
	for _, thread := range m.threads {
		thread.Close()
	}
	m.Registry.Close()
}
