package drift

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
)

func cloud(random *rand.Rand, count int, centre, spread float64) [][]float32 {
	vectors := make([][]float32, count)
	for i := range vectors {
		for range 7 {
			vectors[i] = append(vectors[i], float32(centre+spread*random.NormFloat64()))
		}
	}
	return vectors
}

func TestMMDFollowsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, y := cloud(random, 9, 0, 1), cloud(random, 5, 1, 1)
	meanOverPairs := func(xs, ys [][]float32, of func(distance float64) float64) float64 {
		sum, pairs := 0.0, 0.0
		for _, a := range xs {
			for _, b := range ys {
				distance := 0.0
				for i := range a {
					distance += math.Pow(float64(a[i]-b[i]), 2)
				}
				if distance > 0 {
					sum, pairs = sum+of(distance), pairs+1
				}
			}
		}
		return sum / pairs
	}
	all := slices.Concat(x, y)
	bandwidth := meanOverPairs(all, all, func(distance float64) float64 { return distance })
	kernel := func(distance float64) (sum float64) {
		for _, width := range []float64{0.25, 0.5, 1, 2, 4} {
			sum += math.Exp(-distance / (width * bandwidth))
		}
		return sum
	}
	want := meanOverPairs(x, x, kernel) + meanOverPairs(y, y, kernel) - 2*meanOverPairs(x, y, kernel)
	if got := Test(x, y, random).MMD; math.Abs(got-want) > 1e-5 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyAChangeIsDrift(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	reference := cloud(random, 64, 0, 1)
	for range 20 {
		if result := Test(reference, cloud(random, 32, 0, 1), random); result.Drifted() {
			t.Errorf("the same source drifted: %+v", result)
		}
	}
	for name, window := range map[string][][]float32{"moved": cloud(random, 32, 1, 1), "spread": cloud(random, 32, 0, 3)} {
		if result := Test(reference, window, random); !result.Drifted() {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestUnusableSamplesGiveZero(t *testing.T) {
	nan := float32(math.NaN())
	for _, window := range [][][]float32{nil, {{2}}, {{1}, {1}}, {{1}, {nan}}, {{1}, {1, 2}}} {
		if result := Test([][]float32{{1}, {1}}, window, rand.New(rand.NewPCG(3, 3))); result != (Result{}) {
			t.Errorf("%v: got %+v", window, result)
		}
	}
}

func TestWatcherFiresWithinTwoRunsOfASwitch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random, watcher := rand.New(rand.NewPCG(4, 4)), NewWatcher()
		watcher.Reset("v1", cloud(random, 64, 0, 1))
		results := make(chan Result, 8)
		go watcher.Run(t.Context(), func(_ string, result Result) { results <- result })
		for i, pooled := range slices.Concat(cloud(random, 2*Every-1, 0, 1), cloud(random, Every+1, 1, 1)) {
			watcher.Observe("v0", uint64(i), []float32{9, 9, 9, 9, 9, 9, 9})
			watcher.Observe("v1", uint64(i), pooled)
			synctest.Wait()
		}
		if len(results) != 3 {
			t.Fatalf("got %d tests", len(results))
		}
		for i, want := range []bool{false, false, true} {
			if result := <-results; result.Drifted() != want {
				t.Errorf("test %d: %+v", i, result)
			}
		}
	})
}
