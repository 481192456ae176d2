package tensor

import (
	"errors"
	"math"

	"spanstream/model/tensor/internal/native"
)

// AdamW trains a set of weights (β₁ 0.9, β₂ 0.99), clipping their joint gradient.
type AdamW struct {
	// Moments is the optimizer's state, for checkpoints. The owner frees it.
	Moments Weights

	weights *Weights
	decay   float64
	maxNorm float64
}

// NewAdamW starts with zero moments. decay applies to matrices, not to biases or scales.
func NewAdamW(s *Scope, weights *Weights, decay, maxNorm float64) *AdamW {
	o := &AdamW{weights: weights, decay: decay, maxNorm: maxNorm}
	for name, weight := range weights.byName {
		o.Moments.Keep(s, "mean."+name, s.Scale(weight, 0))
		o.Moments.Keep(s, "variance."+name, s.Scale(weight, 0))
	}
	return o
}

// ErrDiverged reports a gradient that is NaN or infinite.
var ErrDiverged = errors.New("the gradient is not finite")

// Step applies and clears the gradients. step counts from 1, and rate gives each
// weight's learning rate. After ErrDiverged the weights are unchanged.
func (o *AdamW) Step(step int, rate func(name string) float64) error {
	names := o.weights.Names()
	weights := make([]*Tensor, len(names))
	for i, name := range names {
		weights[i] = o.weights.Get(name)
	}
	norm, err := native.GradientNorm(handles(weights))
	must(err)
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return ErrDiverged
	}
	for i, name := range names {
		decay := o.decay
		if len(weights[i].Shape()) < 2 {
			decay = 0
		}
		mean, variance := o.Moments.Get("mean."+name), o.Moments.Get("variance."+name)
		must(native.AdamW(weights[i].c(), mean.c(), variance.c(), rate(name), decay, min(1, o.maxNorm/norm), step))
	}
	return nil
}
