package dadp

import (
	"cmp"
	"math"
	"slices"

	"spanstream/model/layers"
	"spanstream/model/tensor"
)

// pair names two words of one passage of a batch.
type pair = tensor.Pair

func newPair(passage, start, end int) pair { return pair{Sequence: passage, Left: start, Right: end} }

// biaffine scores startᵀ·U·end + W·(start ⊕ end) + b for each class. With a 1
// after both vectors, one [d+1, class, d+1] weight holds U, W and b.
type biaffine struct {
	weight *tensor.Tensor
}

// forward returns a row for each pair and a column for each class.
func (b biaffine) forward(s *tensor.Scope, start, end *tensor.Tensor, words tensor.Ragged, pairs []pair) *tensor.Tensor {
	return s.Within(func(s *tensor.Scope) *tensor.Tensor {
		ones := s.Working(s.FromFloats(slices.Repeat([]float32{1}, words.Total), words.Total, 1))
		return s.Bilinear(s.Concat(1, start, ones), b.weight, s.Concat(1, end, ones), words, pairs)
	})
}

// newBiaffine starts out sure of "none", which nearly every pair is. Otherwise the
// first steps would spend the shared layers on learning that.
func newBiaffine(b layers.Builder, name string, size, classes int) biaffine {
	const oddsOfNone = 100
	odds := slices.Repeat([]float64{1}, classes)
	odds[0] = oddsOfNone * float64(classes)
	return biaffine{b.Weights.Trainable(b.Scope, name, onlyBiases(b.Scope, size+1, odds))}
}

// onlyBiases returns a weight that gives each class its odds, whatever the pair.
func onlyBiases(s *tensor.Scope, size int, odds []float64) *tensor.Tensor {
	values := make([]float32, size*len(odds)*size)
	for class := range odds {
		values[((size-1)*len(odds)+class)*size+size-1] = float32(math.Log(odds[class]))
	}
	return s.FromFloats(values, size, len(odds), size)
}

// ScaleOdds makes each span so many times likelier to be of a type, against any other class. It can't follow Settle.
func (n *Network) ScaleOdds(s *tensor.Scope, byType map[string]float64) {
	odds := []float64{1}
	for _, name := range n.Types {
		odds = append(odds, cmp.Or(byType[name], 1))
	}
	s.Assign(n.ner.weight, s.Add(n.ner.weight, onlyBiases(s, n.ner.weight.Size(0), odds)))
}
