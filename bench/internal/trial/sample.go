package trial

import (
	"fmt"
	"math"
)

// Sample is one figure over several seeds.
type Sample []float64

// String gives the mean and the standard deviation.
func (s Sample) String() string {
	mean, squares := s.Mean(), 0.0
	if len(s) == 1 {
		return fmt.Sprintf("%.1f", mean)
	}
	for _, value := range s {
		squares += (value - mean) * (value - mean)
	}
	return fmt.Sprintf("%.1f ± %.1f", mean, math.Sqrt(squares/float64(len(s)-1)))
}

// Mean is the figure's mean over the seeds.
func (s Sample) Mean() (mean float64) {
	for _, value := range s {
		mean += value / float64(len(s))
	}
	return mean
}
