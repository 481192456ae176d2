// Package encoder is the pretrained BERT, DistilBERT or RoBERTa under a network, frozen,
// with low-rank adapters, or fully trainable. It reaches libtorch only through
// package tensor.
package encoder

import (
	"spanstream/model/internal/pretrained"
	"spanstream/model/tensor"
)

// Encoder turns sequences of piece ids into one vector a piece.
type Encoder struct {
	config    pretrained.Config
	dropout   float64
	frozen    tensor.Weights
	table     *table // holds pieces, unless they learn
	closeFile func() error

	pieces, positions, segments *tensor.Tensor // DistilBERT has no segments
	norm                        norm
	layers                      []*layer
	fixedLayers                 int // the lowest, which have no adapters
	wordLayers                  int // the highest, which ForwardWords gives words
	contentLayers               int // the highest of those, which skip minor words
}

// Width is the length of the vectors that Forward returns.
func (e *Encoder) Width() int { return e.config.Width }

// Operations counts the multiplications and additions that the linear layers spend on one piece.
func (e *Encoder) Operations() int {
	c := e.config
	return 2 * c.Layers * c.Width * (4*c.Width + 2*c.InnerWidth)
}

// MaxPieces is the longest sequence that the encoder can read, special pieces included.
func (e *Encoder) MaxPieces() int { return e.config.MaxPieces() }

// Forward returns a row for each of ids, which holds the sequences end to end.
// Nothing is padded outside attention.
func (e *Encoder) Forward(s *tensor.Scope, ids []int64, sequences tensor.Ragged) *tensor.Tensor {
	return e.forward(s, ids, sequences, len(e.layers), (*linear).forward)
}

// applier applies a linear layer to x.
type applier func(l *linear, s *tensor.Scope, x *tensor.Tensor) *tensor.Tensor

// forward goes through so many of the lowest layers.
func (e *Encoder) forward(s *tensor.Scope, ids []int64, sequences tensor.Ragged, layers int, apply applier) *tensor.Tensor {
	if e.fixedLayers == 0 {
		return e.forwardLayers(s, e.layers[:layers], e.embed(s, ids, sequences), sequences, apply)
	}
	x := s.Constant(func(s *tensor.Scope) *tensor.Tensor {
		return e.forwardLayers(s, e.layers[:e.fixedLayers], e.embed(s, ids, sequences), sequences, apply)
	})
	return e.forwardLayers(s, e.layers[e.fixedLayers:layers], x, sequences, apply)
}

func (e *Encoder) embed(s *tensor.Scope, ids []int64, sequences tensor.Ragged) *tensor.Tensor {
	positions := make([]int64, 0, sequences.Total)
	for _, length := range sequences.Lengths {
		for position := range length {
			positions = append(positions, int64(e.config.FirstPosition()+position))
		}
	}
	placed := s.Rows(e.positions, s.FromInts(positions))
	if e.segments != nil {
		placed = s.Add(placed, s.Narrow(e.segments, 0, 0, 1))
	}
	return s.Dropout(e.norm.add(s, s.Working(s.Rows(e.pieces, s.FromInts(ids))), placed), e.dropout)
}

func (e *Encoder) forwardLayers(s *tensor.Scope, layers []*layer, x *tensor.Tensor, sequences tensor.Ragged, apply applier) *tensor.Tensor {
	attention := tensor.NewAttention(s, sequences)
	for _, layer := range layers {
		x = s.Within(func(s *tensor.Scope) *tensor.Tensor { return e.forwardLayer(s, layer, x, attention, apply) })
	}
	return x
}

// Settle makes the encoder cheap to serve, and ends its learning. It folds the
// adapters into the frozen weights, and quantises those if the scope asks for
// int8. sample is a sequence of ordinary text, which shows each layer its inputs' sizes.
func (e *Encoder) Settle(s *tensor.Scope, sample []int64) {
	e.visit(s, sample, func(l *linear, s *tensor.Scope, x *tensor.Tensor) {
		l.merge(s)
		l.quantize(s, &e.frozen, x)
	})
	_ = e.closeFile() // it was only read
}

// Quantize is Settle for an encoder whose adapters go on learning.
func (e *Encoder) Quantize(s *tensor.Scope, sample []int64) {
	e.visit(s, sample, func(l *linear, s *tensor.Scope, x *tensor.Tensor) { l.quantize(s, &e.frozen, x) })
}

// visit reads sample, and calls change on each linear layer and its input just before it is applied.
func (e *Encoder) visit(s *tensor.Scope, sample []int64, change func(*linear, *tensor.Scope, *tensor.Tensor)) {
	s.Briefly(func(s *tensor.Scope) {
		e.forward(s, sample, tensor.NewRagged([]int{len(sample)}), len(e.layers), func(l *linear, s *tensor.Scope, x *tensor.Tensor) *tensor.Tensor {
			s.Briefly(func(s *tensor.Scope) { change(l, s, x) })
			return l.forward(s, x)
		})
	})
}

// Free releases the frozen weights. Trainable ones belong to Tuning.Trained.
func (e *Encoder) Free() {
	e.frozen.Free()
	_ = e.closeFile()
	if e.table != nil {
		e.table.release()
		e.table = nil
	}
}

type layer struct {
	queryKeyValue, attended, expand, contract linear
	attentionNorm, outputNorm                 norm
}

func (e *Encoder) forwardLayer(s *tensor.Scope, l *layer, x *tensor.Tensor, attention tensor.Attention, apply applier) *tensor.Tensor {
	if l.expand.transposed != nil {
		if learnt := s.LearnBlock(x, e.block(l), attention.Ragged); learnt != nil {
			return learnt
		}
	}
	queryKeyValue := apply(&l.queryKeyValue, s, x)
	part := func(i int) *tensor.Tensor { return s.Narrow(queryKeyValue, 1, i*e.Width(), e.Width()) }
	attended := apply(&l.attended, s, attention.Apply(s, part(0), part(1), part(2), e.config.Heads))
	x = l.attentionNorm.add(s, x, s.Dropout(attended, e.dropout))
	mixed := apply(&l.contract, s, s.GELU(apply(&l.expand, s, x)))
	return l.outputNorm.add(s, x, s.Dropout(mixed, e.dropout))
}

func (e *Encoder) block(l *layer) tensor.Block {
	return tensor.Block{
		QueryKeyValue: l.queryKeyValue.adapted(), Attended: l.attended.adapted(), Expand: l.expand.adapted(), Contract: l.contract.adapted(),
		Scales: [2]*tensor.Tensor{l.attentionNorm.scale, l.outputNorm.scale}, Shifts: [2]*tensor.Tensor{l.attentionNorm.shift, l.outputNorm.shift},
		Heads: e.config.Heads, Epsilon: e.config.Epsilon, Dropout: e.dropout,
	}
}

type norm struct {
	scale, shift *tensor.Tensor
	epsilon      float64
}

// add normalises a + b.
func (n norm) add(s *tensor.Scope, a, b *tensor.Tensor) *tensor.Tensor {
	return s.AddNorm(a, b, n.scale, n.shift, n.epsilon)
}
