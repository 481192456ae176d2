// Package tensortest holds what the tests of the networks share.
package tensortest

import (
	"math"
	"testing"

	"spanstream/model/tensor"
)

// Thread starts a CPU thread on one core that ends with the test.
func Thread(t testing.TB, precision tensor.DType) *tensor.Thread {
	t.Helper()
	thread, err := tensor.NewThread(Options(precision))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(thread.Close)
	return thread
}

// Options are one core of the CPU.
func Options(precision tensor.DType) tensor.Options {
	return tensor.Options{Device: tensor.CPU, Precision: precision, Cores: 1}
}

// Run runs work in a scope. work is on another goroutine, so it must not call t.Fatal.
func Run(t testing.TB, precision tensor.DType, work func(*tensor.Scope) error) {
	t.Helper()
	if err := Thread(t, precision).Do(t.Context(), work); err != nil {
		t.Fatal(err)
	}
}

// Near reports the first value that is further than tolerance from what is wanted.
func Near(t testing.TB, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("%s: got %d values, want %d", what, len(got), len(want))
		return
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Errorf("%s: value %d is %v, want %v within %v", what, i, got[i], want[i], tolerance)
			return
		}
	}
}
