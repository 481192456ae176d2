package main

import (
	"context"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"spanstream/config"
	"spanstream/model/encoder"
	"spanstream/model/hub"
	"spanstream/model/tensor"
	"spanstream/model/tokenize"
)

// bareEncoder is our encoder in int8 without the rest, a batch on each core.
type bareEncoder struct {
	*encoder.Encoder
	tokenizer    *tokenize.Tokenizer
	windowPieces int
	threads      []*tensor.Thread
}

func openEncoder(ctx context.Context, name string, windowPieces int, sample workload) (*bareEncoder, error) {
	files, err := hub.Fetch(ctx, name, os.Stderr)
	if err != nil {
		return nil, err
	}
	e := &bareEncoder{windowPieces: windowPieces}
	if e.tokenizer, err = tokenize.Load(files.Dir); err != nil {
		return nil, err
	}
	for range tensor.AllCores {
		thread, err := tensor.NewThread(tensor.Options{Device: tensor.CPU, Precision: tensor.Float32, Int8: true, Cores: 1})
		if err != nil {
			return nil, err
		}
		e.threads = append(e.threads, thread)
	}
	return e, e.threads[0].Do(ctx, func(s *tensor.Scope) error {
		if e.Encoder, err = encoder.Load(s, files.Dir, encoder.Tuning{}); err == nil {
			e.Settle(s, e.batches(sample)[0].ids)
		}
		return err
	})
}

func (e *bareEncoder) close() {
	for _, thread := range e.threads {
		thread.Close()
	}
	e.Free()
}

type batch struct {
	ids     []int64
	lengths []int
}

// batches cuts texts as the stage does, and fills batches of its size in the order that they come.
func (e *bareEncoder) batches(w workload) []batch {
	cfg := config.Default()
	cfg.FitBatches(0)
	begin, end := e.tokenizer.Specials()
	all := []batch{{}}
	for _, text := range w.texts() {
		for _, passage := range e.tokenizer.Document(text, e.windowPieces).Passages() {
			if len(all[len(all)-1].ids)+len(passage.Pieces()) > cfg.Batch.Pieces {
				all = append(all, batch{})
			}
			b := &all[len(all)-1]
			b.ids, b.lengths = append(b.ids, int64(begin)), append(b.lengths, len(passage.Pieces())+2)
			for _, id := range passage.Pieces() {
				b.ids = append(b.ids, int64(id))
			}
			b.ids = append(b.ids, int64(end))
		}
	}
	return all
}

func (e *bareEncoder) onEachCore(ctx context.Context, work func(*tensor.Scope)) error {
	var cores errgroup.Group
	for _, thread := range e.threads {
		cores.Go(func() error { return thread.Do(ctx, func(s *tensor.Scope) error { work(s); return nil }) })
	}
	return cores.Wait()
}

func (e *bareEncoder) run(ctx context.Context, w workload) (turn, error) {
	batches := e.batches(w)
	took, started := make([]float64, len(batches)), time.Now()
	var taken atomic.Int64
	err := e.onEachCore(ctx, func(s *tensor.Scope) {
		for i := int(taken.Add(1)) - 1; i < len(batches); i = int(taken.Add(1)) - 1 {
			began := time.Now()
			s.Briefly(func(s *tensor.Scope) { e.Forward(s, batches[i].ids, tensor.NewRagged(batches[i].lengths)) })
			took[i] = time.Since(began).Seconds()
		}
	})
	t := turn{Words: float64(w.words()), Seconds: time.Since(started).Seconds()}
	for i, b := range batches {
		t.Pieces += len(b.ids)
		for range b.lengths {
			t.Latencies = append(t.Latencies, took[i])
		}
	}
	return t, err
}

// peak returns the operations a second of int8 products alone, on all cores, with weights that stay in the cache.
func (e *bareEncoder) peak(ctx context.Context) (float64, error) {
	const rows, in, out, timing = 192, 768, 768, time.Second
	var products atomic.Int64
	err := e.onEachCore(ctx, func(s *tensor.Scope) {
		var weights tensor.Weights
		defer weights.Free()
		random := rand.New(rand.NewPCG(1, 1))
		x := s.Uniform(random, 1, rows, in)
		layer := weights.KeepInt8(s, "layer", s.Uniform(random, 1, out, in), s.Uniform(random, 1, out), x)
		for started := time.Now(); time.Since(started) < timing; products.Add(1) {
			s.Briefly(func(s *tensor.Scope) { s.Int8Linear(x, layer) })
		}
	})
	return float64(products.Load()) * 2 * rows * in * out / timing.Seconds(), err
}
