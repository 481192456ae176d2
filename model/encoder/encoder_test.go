package encoder_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"spanstream/internal/testkit/tinymodel"
	"spanstream/model/encoder"
	"spanstream/model/hub"
	"spanstream/model/safetensors"
	"spanstream/model/tensor"
	"spanstream/model/tensor/tensortest"
)

// The reference ran each sequence alone; here they share a batch.
func TestOutputsMatchTransformers(t *testing.T) {
	var reference struct {
		Stride   int
		Encoders map[string][]struct {
			IDs    []int64
			Values []float32
		}
	}
	content, err := os.ReadFile("testdata/outputs.json")
	if err == nil {
		err = json.Unmarshal(content, &reference)
	}
	if err != nil || len(reference.Encoders) != 3 {
		t.Fatalf("%d encoders in the reference: %v", len(reference.Encoders), err)
	}
	for name, sequences := range reference.Encoders {
		files, err := hub.Fetch(t.Context(), name, nil)
		if err != nil {
			t.Fatal(err)
		}
		tensortest.Run(t, tensor.Float32, func(s *tensor.Scope) error {
			e, err := encoder.Load(s, files.Dir, encoder.Tuning{})
			if err != nil {
				return err
			}
			defer e.Free()
			var ids []int64
			var lengths []int
			for _, sequence := range sequences {
				ids, lengths = append(ids, sequence.IDs...), append(lengths, len(sequence.IDs))
			}
			batch := tensor.NewRagged(lengths)
			states := e.Forward(s, ids, batch)
			for i, sequence := range sequences {
				var got []float32
				for run := range slices.Chunk(s.Floats(s.Narrow(states, 0, batch.Starts[i], lengths[i])), reference.Stride) {
					got = append(got, run[0])
				}
				tensortest.Near(t, name, got, sequence.Values, 1e-4)
			}
			return nil
		})
	}
}

var ids, batch = []int64{2, 11, 12, 13, 3, 2, 14, 3}, tensor.NewRagged([]int{5, 3})

func TestTuningLearnsAndAdaptersMerge(t *testing.T) {
	dir := tinymodel.Encoder(t)
	for name, tuning := range map[string]encoder.Tuning{"adapters": {AdapterRank: 2}, "full": {Full: true}} {
		tensortest.Run(t, tensor.Float32, func(s *tensor.Scope) error {
			tuning.Trained, tuning.Random = &tensor.Weights{}, rand.New(rand.NewPCG(1, 1))
			defer tuning.Trained.Free()
			e, err := encoder.Load(s, dir, tuning)
			if err != nil {
				return err
			}
			defer e.Free()
			optimizer := tensor.NewAdamW(s, tuning.Trained, 0, 1)
			defer optimizer.Moments.Free()
			target := s.Uniform(tuning.Random, 1, batch.Total, e.Width())
			var losses []float64
			for step := range 30 {
				losses = append(losses, s.Backward(0, func(s *tensor.Scope) *tensor.Tensor {
					miss := s.Sub(e.Forward(s, ids, batch), target)
					return s.Sum(s.Mul(miss, miss))
				}))
				if err := optimizer.Step(step+1, func(string) float64 { return 0.03 }); err != nil {
					return err
				}
			}
			if losses[29] > losses[0]/2 {
				t.Errorf("%s: the loss went only from %v to %v", name, losses[0], losses[29])
			}
			tuned := s.Floats(e.Forward(s, ids, batch))
			e.Settle(s, ids)
			tensortest.Near(t, name+" merged", s.Floats(e.Forward(s, ids, batch)), tuned, 1e-4)
			return nil
		})
	}
}

func TestEncodersShareATableUntilItsFileChanges(t *testing.T) {
	dir := tinymodel.Encoder(t)
	tensortest.Run(t, tensor.Float32, func(s *tensor.Scope) error {
		first, err := encoder.Load(s, dir, encoder.Tuning{})
		if err != nil {
			return err
		}
		want := s.Floats(first.Forward(s, ids, batch))
		second, err := encoder.Load(s, dir, encoder.Tuning{ToSettle: true})
		if err != nil {
			return err
		}
		defer second.Free()
		first.Free()
		first.Free()
		second.Settle(s, ids)
		tensortest.Near(t, "after the other holder was freed", s.Floats(second.Forward(s, ids, batch)), want, 0)

		path := filepath.Join(dir, "model.safetensors")
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		file, err := safetensors.Parse(content)
		if err != nil {
			return err
		}
		clear(file.Tensors["embeddings.word_embeddings.weight"].Data)
		if err := errors.Join(os.WriteFile(path, content, 0o644), os.Chtimes(path, time.Time{}, time.Unix(1, 0))); err != nil {
			return err
		}
		third, err := encoder.Load(s, dir, encoder.Tuning{})
		if err != nil {
			return err
		}
		defer third.Free()
		if slices.Equal(s.Floats(third.Forward(s, ids, batch)), want) {
			t.Error("a file that was saved again gave the old table")
		}
		tensortest.Near(t, "the old encoder", s.Floats(second.Forward(s, ids, batch)), want, 0)
		return nil
	})
}

func TestBadFoldersAreNamed(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"bert"`, `"gpt2"`, `config.json: model_type is "gpt2"`},
		{`"num_attention_heads": 2`, `"num_attention_heads": 3`, "3 heads over a hidden_size of 16"},
		{`"num_hidden_layers": 2`, `"num_hidden_layers": 3`, "model.safetensors: tensor encoder.layer.2.attention.self.query.weight is missing"},
		{`"intermediate_size": 32`, `"intermediate_size": 64`, "has the shape [32 16], not [64 16]"},
		{"{", "", "config.json: invalid character"},
	} {
		dir := tinymodel.Encoder(t)
		path := filepath.Join(dir, "config.json")
		content, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, []byte(strings.Replace(string(content), c.from, c.to, 1)), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		tensortest.Run(t, tensor.Float32, func(s *tensor.Scope) error {
			if _, err := encoder.Load(s, dir, encoder.Tuning{}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			return nil
		})
	}
}

func TestInt8TrainingFollowsTheExactGradient(t *testing.T) {
	files, err := hub.Fetch(t.Context(), "FacebookAI/roberta-base", nil)
	if err != nil {
		t.Fatal(err)
	}
	ids := []int64{0, 6785, 5932, 11, 20663, 6, 8, 5, 1895, 2282, 75, 2294, 328, 2, 0, 100, 657, 188, 469, 2}
	batch, gradients := tensor.NewRagged([]int{14, 6}), map[bool][]float32{}
	for _, quantized := range []bool{false, true} {
		tensortest.Run(t, tensor.Float32, func(s *tensor.Scope) error {
			s.Int8 = quantized
			tuning := encoder.Tuning{AdapterRank: 4, FixedLayers: 3, Trained: &tensor.Weights{}, Random: rand.New(rand.NewPCG(1, 1))}
			defer tuning.Trained.Free()
			e, err := encoder.Load(s, files.Dir, tuning)
			if err != nil {
				return err
			}
			defer e.Free()
			if tuning.Trained.Get("encoder.2.expand.up") != nil || tuning.Trained.Get("encoder.3.expand.up") == nil {
				t.Errorf("three layers should be fixed, but the adapters are %v", tuning.Trained.Names())
			}
			for _, name := range tuning.Trained.Names() {
				s.Assign(tuning.Trained.Get(name), s.Uniform(tuning.Random, 0.02, tuning.Trained.Get(name).Shape()...))
			}
			e.Quantize(s, ids)
			direction := s.Uniform(tuning.Random, 1, batch.Total, e.Width())
			s.Backward(0, func(s *tensor.Scope) *tensor.Tensor { return s.Sum(s.Mul(e.Forward(s, ids, batch), direction)) })
			for _, name := range tuning.Trained.Names() {
				gradients[quantized] = append(gradients[quantized], s.Floats(s.Gradient(tuning.Trained.Get(name)))...)
			}
			return nil
		})
	}
	var product, exact, rounded float64
	for i, a := range gradients[false] {
		b := gradients[true][i]
		product, exact, rounded = product+float64(a*b), exact+float64(a*a), rounded+float64(b*b)
	}
	cosine, ratio := product/math.Sqrt(exact*rounded), math.Sqrt(rounded/exact)
	if !(cosine > 0.9 && cosine < 1 && math.Abs(ratio-1) < 0.2) {
		t.Errorf("the int8 gradient has a cosine of %v with the exact one, and %v times its length", cosine, ratio)
	}
}
