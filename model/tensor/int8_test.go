package tensor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestInt8Linear(t *testing.T) {
	thread, err := NewThread(Options{Device: CPU, Precision: Float32, Cores: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer thread.Close()
	native := hasAVX2
	defer func() { hasAVX2 = native }()
	for _, size := range []struct{ rows, in, out int }{{2, 3, 1}, {7, 18, 21}, {130, 64, 48}} {
		var results [][]float32
		for _, hasAVX2 = range []bool{native, false} {
			err := thread.Do(t.Context(), func(s *Scope) error {
				results = append(results, checkInt8(t, s, size.rows, size.in, size.out))
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if !slices.EqualFunc(results[0], results[1], func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
			t.Errorf("%v: the kernels disagree", size)
		}
	}
}

func checkInt8(t *testing.T, s *Scope, rows, in, out int) []float32 {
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
	layer := weights.KeepInt8(s, "layer", weights.Get("w"), weights.Get("b"))
	got := s.Floats(s.Int8Linear(x, layer))
	for i := range want {
		tolerance := 0.05 * math.Sqrt(float64(in)) // five standard deviations of the weights' rounding
		if i%out == 0 {                            // equal weights all round the same way
			tolerance += 0.035 * math.Abs(float64(want[i]))
		}
		if !(math.Abs(float64(got[i]-want[i])) < tolerance) {
			t.Errorf("AVX2 %v, %d×%d×%d: value %d is %v, want about %v", hasAVX2, rows, in, out, i, got[i], want[i])
			break
		}
	}
	if alone := s.Floats(s.Int8Linear(s.Narrow(x, 0, rows-1, 1), layer)); !slices.Equal(alone, got[len(got)-out:]) {
		t.Errorf("AVX2 %v: a row alone gives other values than in its batch", hasAVX2)
	}
	inputs[1] = float32(math.NaN())
	if poisoned := s.Floats(s.Int8Linear(s.FromFloats(inputs, rows, in), layer)); !math.IsNaN(float64(poisoned[0])) || !slices.Equal(poisoned[out:], got[out:]) {
		t.Errorf("AVX2 %v: a NaN should reach its own row and no other", hasAVX2)
	}
	return got
}
