package tensor

import (
	"math"

	"github.com/sugarme/gotch/libtch"

	"spanstream/model/tensor/internal/native"
)

// The operations in this file bring their weights to the working precision, so
// that trainable weights can stay fp32 while the arithmetic is bf16.

// Linear returns x·weightᵀ + bias. bias may be nil.
func (s *Scope) Linear(x, weight, bias *Tensor) *Tensor {
	weight, bias = s.Working(weight), s.Working(bias)
	if s.hasServingKernels() {
		must(native.ServingLinear(&s.out[0], x.c(), weight.c(), bias.c()))
	} else {
		libtch.AtgLinear(&s.out[0], x.c(), weight.c(), bias.c())
	}
	return s.result()
}

// AddNorm normalises each row of a + b, then scales and shifts it.
func (s *Scope) AddNorm(a, b, scale, shift *Tensor, epsilon float64) *Tensor {
	if s.hasServingKernels() {
		must(native.ServingAddNorm(&s.out[0], a.c(), b.c(), scale.c(), shift.c(), epsilon))
		return s.result()
	}
	x, scale, shift := s.Working(s.Add(a, b)), s.Working(scale), s.Working(shift)
	libtch.AtgLayerNorm(&s.out[0], x.c(), scale.sizes(), 1, scale.c(), shift.c(), epsilon, 1)
	return s.result()
}

// GELU is the exact Gaussian error linear unit.
func (s *Scope) GELU(x *Tensor) *Tensor {
	if s.hasServingKernels() {
		must(native.ServingGELU(&s.out[0], x.c()))
	} else {
		must(native.GELU(&s.out[0], x.c()))
	}
	return s.result()
}

func (s *Scope) hasServingKernels() bool {
	return s.noise == nil && s.Device == CPU && s.Precision == Float32 && instructions != native.Portable
}

// Pair names two positions of one sequence.
type Pair struct {
	Sequence, Left, Right int
}

// Bilinear returns leftᵀ·weight[:, class, :]·right, with a row for each pair and a column for each class.
func (s *Scope) Bilinear(left, weight, right *Tensor, sequences Ragged, pairs []Pair) *Tensor {
	size, classes := weight.Size(0), weight.Size(1)
	weight = s.Reshape(s.Working(weight), size, classes*size)
	if s.hasServingKernels() {
		lefts, rights := make([]int64, len(pairs)), make([]int64, len(pairs))
		for i, p := range pairs {
			lefts[i], rights[i] = int64(sequences.Starts[p.Sequence]+p.Left), int64(sequences.Starts[p.Sequence]+p.Right)
		}
		must(native.ServingBilinear(&s.out[0], left.c(), weight.c(), right.c(), lefts, rights))
		return s.result()
	}
	count, longest := len(sequences.Lengths), sequences.Longest
	cells := make([]int64, len(pairs))
	for i, p := range pairs {
		cells[i] = int64((p.Sequence*longest+p.Right)*longest + p.Left)
	}
	pad := sequences.BySequence(s).Pad
	left = s.Reshape(s.Rows(s.MatMul(left, weight), pad), count, longest*classes, size)
	scores := s.MatMul(s.Reshape(s.Rows(right, pad), count, longest, size), s.Transpose(left, 1, 2)) // [sequence, right, left × class]
	return s.Rows(s.Reshape(scores, -1, classes), s.FromInts(cells))
}

// LSTM runs one direction of an LSTM layer over each sequence of x's rows, from
// a zero state. The weights hold the input, forget, cell and output gates, in that order.
func (s *Scope) LSTM(x *Tensor, sequences Ragged, reversed bool, inputWeight, stateWeight, bias *Tensor) *Tensor {
	if s.hasServingKernels() {
		inputs := s.Linear(x, inputWeight, bias)
		must(native.ServingLSTM(&s.out[0], inputs.c(), stateWeight.c(), sequences.bounds(), reversed))
		return s.result()
	}
	// libtorch has a fused kernel for a padded grid that it lacks for packed
	// sequences. Padding comes last in both directions, so no real row sees it.
	grid, count := sequences.byPosition(s, reversed), len(sequences.Lengths)
	states := s.paddedLSTM(s.Reshape(s.Rows(x, grid.Pad), sequences.Longest, count, -1), inputWeight, stateWeight, bias)
	return s.Rows(s.Reshape(states, sequences.Longest*count, -1), grid.Pack)
}

func (s *Scope) paddedLSTM(x, inputWeight, stateWeight, bias *Tensor) *Tensor {
	zero := s.Zeros(s.Precision, 1, x.Size(1), stateWeight.Size(1))
	state := handles([]*Tensor{zero, zero})
	weights := handles([]*Tensor{s.Working(inputWeight), s.Working(stateWeight), s.Working(bias), s.Zeros(s.Precision, bias.Size(0))})
	var training int32
	if s.noise != nil {
		training = 1
	}
	libtch.AtgLstm(&s.out[0], x.c(), state, len(state), weights, len(weights), 1, 1, 0, training, 0, 0)
	states := s.result()
	s.own(s.out[1])
	s.own(s.out[2])
	return states
}

// Dropout zeroes a share of the matrix x and scales up the rest, inside Backward only.
func (s *Scope) Dropout(x *Tensor, rate float64) *Tensor {
	if s.noise == nil || rate == 0 {
		return x
	}
	if s.Device != CPU {
		libtch.AtgDropout(&s.out[0], x.c(), rate, 1)
		return s.result()
	}
	// libtorch's CPU generator is several times slower, and shared by all threads.
	mask := make([]float32, x.Size(0)*x.Size(1))
	cutoff, kept := uint16(rate*math.MaxUint16), float32(1/(1-rate))
	var bits uint64
	for i := range mask {
		if i%4 == 0 {
			bits = s.noise.Uint64()
		}
		if uint16(bits) >= cutoff {
			mask[i] = kept
		}
		bits >>= 16
	}
	return s.Mul(x, s.Cast(s.FromFloats(mask, x.Size(0), x.Size(1)), x.DType()))
}

// Softmax turns each row of scores into probabilities.
func (s *Scope) Softmax(scores *Tensor) *Tensor {
	libtch.AtgSoftmax(&s.out[0], scores.c(), -1, int32(s.exact()))
	return s.result()
}

// LogSumExp returns the logarithm of the sum of each row's exponentials, as a column.
func (s *Scope) LogSumExp(scores *Tensor) *Tensor {
	scores = s.Exact(scores)
	libtch.AtgLogsumexp(&s.out[0], scores.c(), []int64{1}, 1, 1)
	return s.result()
}

// CrossEntropy sums −log softmax(row)[class] over the rows of scores. targets
// holds each row's class, or a row with a weight for every class.
func (s *Scope) CrossEntropy(scores, targets *Tensor) *Tensor {
	const sum, noIgnoredClass = 2, -100
	scores = s.Exact(scores)
	libtch.AtgCrossEntropyLoss(&s.out[0], scores.c(), targets.c(), nil, sum, noIgnoredClass, 0)
	return s.result()
}
