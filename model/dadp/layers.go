package dadp

import (
	"math"
	"math/rand/v2"
	"slices"

	"spanstream/model/tensor"
)

// biLSTM is eq. 3 and 4.
type biLSTM struct {
	forwards, backwards lstm
}

func (l biLSTM) forward(s *tensor.Scope, x *tensor.Tensor, words tensor.Ragged) *tensor.Tensor {
	return s.Concat(1, l.forwards.forward(s, x, words, false), l.backwards.forward(s, x, words, true))
}

type lstm struct {
	input, state, bias *tensor.Tensor
}

func (l lstm) forward(s *tensor.Scope, x *tensor.Tensor, words tensor.Ragged, reversed bool) *tensor.Tensor {
	return s.LSTM(x, words, reversed, l.input, l.state, l.bias)
}

type mlp struct {
	weight, bias *tensor.Tensor
}

func (m mlp) forward(s *tensor.Scope, x *tensor.Tensor) *tensor.Tensor {
	return s.GELU(s.Linear(x, m.weight, m.bias))
}

// pair names two words of one passage of a batch.
type pair struct {
	passage, start, end int
}

// biaffine scores startᵀ·U·end + W·(start ⊕ end) + b for each class. With a 1
// after both vectors, one [d+1, class, d+1] weight holds U, W and b.
type biaffine struct {
	weight *tensor.Tensor
}

// forward returns a row for each pair and a column for each class.
func (b biaffine) forward(s *tensor.Scope, start, end *tensor.Tensor, words tensor.Ragged, pairs []pair) *tensor.Tensor {
	size, classes := b.weight.Size(0), b.weight.Size(1)
	sequences, longest := len(words.Lengths), words.Longest
	cells := make([]int64, len(pairs))
	for i, p := range pairs {
		cells[i] = int64((p.passage*longest+p.end)*longest + p.start)
	}
	return s.Within(func(s *tensor.Scope) *tensor.Tensor {
		ones := s.Working(s.FromFloats(slices.Repeat([]float32{1}, words.Total), words.Total, 1))
		pad := words.BySequence(s).Pad
		left := s.MatMul(s.Concat(1, start, ones), s.Reshape(s.Working(b.weight), size, classes*size))
		left = s.Reshape(s.Rows(left, pad), sequences, longest*classes, size)
		right := s.Reshape(s.Rows(s.Concat(1, end, ones), pad), sequences, longest, size)
		scores := s.MatMul(right, s.Transpose(left, 1, 2)) // [passage, end, start × class]
		return s.Rows(s.Reshape(scores, -1, classes), s.FromInts(cells))
	})
}

// builder gives new layers their first weights.
type builder struct {
	scope   *tensor.Scope
	weights *tensor.Weights
	random  *rand.Rand
}

func (b builder) uniform(name string, bound float64, shape ...int) *tensor.Tensor {
	return b.weights.Trainable(b.scope, name, b.scope.Uniform(b.random, bound, shape...))
}

func (b builder) biLSTM(name string, in, size int) biLSTM {
	bound := 1 / math.Sqrt(float64(size))
	direction := func(name string) lstm {
		return lstm{
			input: b.uniform(name+".input", bound, 4*size, in),
			state: b.uniform(name+".state", bound, 4*size, size),
			bias:  b.uniform(name+".bias", bound, 4*size),
		}
	}
	return biLSTM{direction(name + ".forwards"), direction(name + ".backwards")}
}

func (b builder) mlp(name string, in, out int) mlp {
	return mlp{b.uniform(name+".weight", math.Sqrt(6/float64(in)), out, in), b.uniform(name+".bias", 0, out)}
}

// biaffine starts out sure of "none", which nearly every pair is. Otherwise the
// first steps would spend the shared layers on learning that.
func (b builder) biaffine(name string, size, classes int) biaffine {
	const oddsOfNone = 100
	size++
	values := make([]float32, size*classes*size)
	values[(size-1)*classes*size+size-1] = float32(math.Log(oddsOfNone * float64(classes)))
	return biaffine{b.weights.Trainable(b.scope, name, b.scope.FromFloats(values, size, classes, size))}
}
