package tensor

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func TestInt8Linear(t *testing.T) {
	thread, err := NewThread(Options{Device: CPU, Precision: Float32, Cores: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer thread.Close()
	best := instructions
	defer func() { instructions = best }()
	for instructions = range best + 1 {
		for _, size := range []struct{ rows, in, out int }{{2, 3, 1}, {7, 18, 21}, {270, 64, 148}} {
			err := thread.Do(t.Context(), func(s *Scope) error {
				checkInt8(t, s, size.rows, size.in, size.out)
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func checkInt8(t *testing.T, s *Scope, rows, in, out int) {
	random := rand.New(rand.NewPCG(1, 2))
	var weights Weights
	defer weights.Free()
	// The largest inputs meet the largest weights, where 16-bit sums would overflow.
	values, inputs := s.Floats(s.Uniform(random, 1, out, in)), s.Floats(s.Uniform(random, 1, rows, in))
	for i := range in {
		values[i], inputs[i] = 1, 1
	}
	x := s.FromFloats(inputs, rows, in)
	want := s.Floats(s.Linear(x, weights.Keep(s, "w", s.FromFloats(values, out, in)), weights.Keep(s, "b", s.Uniform(random, 1, out))))
	layer := weights.KeepInt8(s, "layer", weights.Get("w"), weights.Get("b"), x)
	got := s.Floats(s.Int8Linear(x, layer))
	for i := range want {
		tolerance := 0.05 * math.Sqrt(float64(in)) // five standard deviations of the weights' rounding
		if i%out == 0 {                            // equal weights all round the same way
			tolerance += 0.035 * math.Abs(float64(want[i]))
		}
		if !(math.Abs(float64(got[i]-want[i])) < tolerance) {
			t.Errorf("kernel %v, %d×%d×%d: value %d is %v, want about %v", instructions, rows, in, out, i, got[i], want[i])
			break
		}
	}
	if alone := s.Floats(s.Int8Linear(s.Narrow(x, 0, rows-1, 1), layer)); !slices.Equal(alone, got[len(got)-out:]) {
		t.Errorf("kernel %v: a row alone gives other values than in its batch", instructions)
	}
	inputs[1] = float32(math.NaN())
	if poisoned := s.Floats(s.Int8Linear(s.FromFloats(inputs, rows, in), layer)); !math.IsNaN(float64(poisoned[0])) || !slices.Equal(poisoned[out:], got[out:]) {
		t.Errorf("kernel %v: a NaN should reach its own row and no other", instructions)
	}
}

func TestAnOutlyingInputCostsTheOthersLittle(t *testing.T) {
	runtime.LockOSThread()
	err := runScope(Options{Device: CPU, Precision: Float32}, func(s *Scope) error {
		const rows, width = 32, 64
		random, sizes := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]float32{1}, width)
		sizes[5] = 100
		var weights Weights
		defer weights.Free()
		// As in RoBERTa, the weights of the outlier are small.
		plain, scale := s.Uniform(random, 1, rows, width), s.FromFloats(sizes, width)
		x, weight, bias := s.Mul(plain, scale), s.Div(s.Uniform(random, 1, width, width), scale), s.Zeros(Float32, width)
		miss := func(name string, sample *Tensor) float64 {
			difference := s.Sub(s.Int8Linear(x, weights.KeepInt8(s, name, weight, bias, sample)), s.Linear(x, weight, bias))
			return s.Value(s.Sum(s.Mul(difference, difference)))
		}
		if with, without := miss("with", x), miss("without", plain); with > without/4 {
			t.Errorf("the squared error is %v with smoothing and %v without", with, without)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestInt8AdaptedHasNearlyTheExactGradients(t *testing.T) {
	runtime.LockOSThread()
	err := runScope(Options{Device: CPU, Precision: Float32}, func(s *Scope) error {
		const rows, in, out, rank = 9, 48, 20, 4
		random := rand.New(rand.NewPCG(1, 2))
		var weights Weights
		defer weights.Free()
		weight, bias, pull := s.Uniform(random, 1, out, in), s.Uniform(random, 1, out), s.Uniform(random, 1, rows, out)
		learning := []*Tensor{s.Uniform(random, 1, rows, in), s.Uniform(random, 0.3, in, rank), s.Uniform(random, 1, rank, out)}
		layer, transposed := weights.KeepInt8(s, "l", weight, bias, learning[0]), weights.KeepInt8Transposed(s, "l", weight)
		gradients := func(name string, apply func(s *Scope, x, down, up *Tensor) *Tensor) []*Tensor {
			x, down, up := weights.Trainable(s, name+"x", learning[0]), weights.Trainable(s, name+"down", learning[1]), weights.Trainable(s, name+"up", learning[2])
			s.Backward(0, func(s *Scope) *Tensor { return s.Sum(s.Mul(apply(s, x, down, up), pull)) })
			return []*Tensor{s.Gradient(x), s.Gradient(down), s.Gradient(up)}
		}
		got := gradients("int8.", func(s *Scope, x, down, up *Tensor) *Tensor { return s.Int8Adapted(x, layer, transposed, down, up) })
		for i, want := range gradients("exact.", func(s *Scope, x, down, up *Tensor) *Tensor {
			return s.AddMatMul(s.Linear(x, weight, bias), s.MatMul(x, down), up)
		}) {
			miss := s.Sub(got[i], want)
			if share := math.Sqrt(s.Value(s.Sum(s.Mul(miss, miss))) / s.Value(s.Sum(s.Mul(want, want)))); !(share < 0.03) {
				t.Errorf("gradient %d is off by %.3f of its size", i, share)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestGELUInInt8IsNearlyExact(t *testing.T) {
	runtime.LockOSThread()
	inputs := []float32{-300}
	for x := float32(-6); x < 6; x += 0.01 {
		inputs = append(inputs, x)
	}
	err := runScope(Options{Device: CPU, Precision: Float32, Int8: true}, func(s *Scope) error {
		for i, got := range s.Floats(s.GELU(s.FromFloats(inputs, 1, len(inputs)))) {
			if x := float64(inputs[i]); !(math.Abs(float64(got)-x*math.Erfc(-x/math.Sqrt2)/2) < 3e-4) {
				t.Errorf("GELU(%v) is %v", x, got)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestPackingRoundsLinearLayersButNotTheBiaffine(t *testing.T) {
	thread, err := NewThread(Options{Device: CPU, Precision: Float32, Int8: true, Cores: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer thread.Close()
	err = thread.Do(t.Context(), func(s *Scope) error {
		random := rand.New(rand.NewPCG(1, 1))
		x, square, cube := s.Uniform(random, 1, 3, 19), s.Uniform(random, 1, 19, 19), s.Uniform(random, 1, 19, 5, 19)
		var linear, bilinear []float32
		serve := func(s *Scope) {
			linear = s.Floats(s.Linear(x, square, nil))
			bilinear = s.Floats(s.Bilinear(x, cube, x, NewRagged([]int{3}), []Pair{{Left: 0, Right: 2}}))
		}
		serve(s)
		exactLinear, exactBilinear := linear, bilinear
		var packed Packed
		defer packed.Free()
		packed.Fill(s, serve)
		if slices.Equal(linear, exactLinear) || !slices.Equal(bilinear, exactBilinear) {
			t.Errorf("linear %v, was %v; bilinear %v, was %v", linear, exactLinear, bilinear, exactBilinear)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
