// Package encoder is the pretrained BERT or RoBERTa under a network, frozen,
// with low-rank adapters, or fully trainable. It reaches libtorch only through
// package tensor.
package encoder

import "spanstream/model/tensor"

// Encoder turns sequences of piece ids into one vector a piece.
type Encoder struct {
	config  config
	dropout float64
	frozen  tensor.Weights

	pieces, positions, segments *tensor.Tensor
	norm                        norm
	layers                      []*layer
}

// Width is the length of the vectors that Forward returns.
func (e *Encoder) Width() int { return e.config.Width }

// MaxPieces is the longest sequence that the encoder can read, special pieces included.
func (e *Encoder) MaxPieces() int { return e.config.Positions - e.config.firstPosition() }

// Forward returns a row for each of ids, which holds the sequences end to end.
// Nothing is padded outside attention.
func (e *Encoder) Forward(s *tensor.Scope, ids []int64, sequences tensor.Ragged) *tensor.Tensor {
	positions := make([]int64, 0, sequences.Total)
	for _, length := range sequences.Lengths {
		for position := range length {
			positions = append(positions, int64(e.config.firstPosition()+position))
		}
	}
	x := s.Add(s.Rows(e.pieces, s.FromInts(ids)), s.Rows(e.positions, s.FromInts(positions)))
	x = s.Add(x, s.Narrow(e.segments, 0, 0, 1))
	x = s.Dropout(e.norm.forward(s, s.Working(x)), e.dropout)

	batch := attentionBatch{Ragged: sequences, grid: sequences.BySequence(s), mask: sequences.AttentionMask(s), heads: e.config.Heads}
	for _, layer := range e.layers {
		x = s.Within(func(s *tensor.Scope) *tensor.Tensor { return layer.forward(s, x, batch, e.dropout) })
	}
	return x
}

// Settle makes the encoder cheap to serve, and ends its learning. It folds the
// adapters into the frozen weights, and quantises those if the scope asks for int8.
func (e *Encoder) Settle(s *tensor.Scope) {
	for _, layer := range e.layers {
		for _, l := range []*linear{&layer.queryKeyValue, &layer.attended, &layer.expand, &layer.contract} {
			s.Briefly(func(s *tensor.Scope) { l.settle(s, &e.frozen) })
		}
	}
}

// Free releases the frozen weights. Trainable ones belong to Tuning.Trained.
func (e *Encoder) Free() { e.frozen.Free() }

type layer struct {
	queryKeyValue, attended, expand, contract linear
	attentionNorm, outputNorm                 norm
}

func (l *layer) forward(s *tensor.Scope, x *tensor.Tensor, batch attentionBatch, dropout float64) *tensor.Tensor {
	attend := batch.attendTogether
	if l.attended.quantized != nil {
		attend = batch.attendApart
	}
	attended := l.attended.forward(s, attend(s, l.queryKeyValue.forward(s, x)))
	x = l.attentionNorm.forward(s, s.Add(x, s.Dropout(attended, dropout)))
	mixed := l.contract.forward(s, s.GELU(l.expand.forward(s, x)))
	return l.outputNorm.forward(s, s.Add(x, s.Dropout(mixed, dropout)))
}

// attentionBatch is what every layer's attention needs to know of the batch.
type attentionBatch struct {
	tensor.Ragged
	grid  tensor.Grid
	mask  *tensor.Tensor
	heads int
}

func (b attentionBatch) attendTogether(s *tensor.Scope, queryKeyValue *tensor.Tensor) *tensor.Tensor {
	return s.Rows(b.attend(s, s.Rows(queryKeyValue, b.grid.Pad), b.Longest, b.mask), b.grid.Pack)
}

// attendApart gives each sequence the very same bits whatever its batch. Padding
// changes the last bit, and rounding to int8 would make that a change of entities.
func (b attentionBatch) attendApart(s *tensor.Scope, queryKeyValue *tensor.Tensor) *tensor.Tensor {
	parts := make([]*tensor.Tensor, len(b.Lengths))
	for i, length := range b.Lengths {
		parts[i] = b.attend(s, s.Narrow(queryKeyValue, 0, b.Starts[i], length), length, s.Zeros(s.Precision, 1, length))
	}
	return s.Concat(0, parts...)
}

// attend runs self-attention on rows that hold sequences of one length.
func (b attentionBatch) attend(s *tensor.Scope, rows *tensor.Tensor, length int, mask *tensor.Tensor) *tensor.Tensor {
	count := rows.Size(0)
	grid := s.Transpose(s.Reshape(rows, count/length, length, 3*b.heads, -1), 1, 2)
	part := func(i int) *tensor.Tensor { return s.Narrow(grid, 1, i*b.heads, b.heads) }
	return s.Reshape(s.Transpose(s.Attention(part(0), part(1), part(2), mask), 1, 2), count, -1)
}

// linear is x·weightᵀ + bias, plus x·down·up when it has an adapter.
type linear struct {
	name         string
	weight, bias *tensor.Tensor
	down, up     *tensor.Tensor
	quantized    *tensor.Int8Layer // if set, it stands for all the others
}

func (l *linear) forward(s *tensor.Scope, x *tensor.Tensor) *tensor.Tensor {
	if l.quantized != nil {
		return s.Int8Linear(x, l.quantized)
	}
	y := s.Linear(x, l.weight, l.bias)
	if l.down == nil {
		return y
	}
	return s.AddMatMul(y, s.MatMul(x, s.Working(l.down)), s.Working(l.up))
}

func (l *linear) settle(s *tensor.Scope, frozen *tensor.Weights) {
	if l.down != nil {
		s.Assign(l.weight, s.AddMatMul(s.Exact(l.weight), s.Transpose(l.up, 0, 1), s.Transpose(l.down, 0, 1)))
		l.down, l.up = nil, nil
	}
	if s.Int8 {
		l.quantized = frozen.KeepInt8(s, l.name, l.weight, l.bias)
		frozen.Drop(l.weight, l.bias)
	}
}

type norm struct {
	scale, shift *tensor.Tensor
	epsilon      float64
}

func (n norm) forward(s *tensor.Scope, x *tensor.Tensor) *tensor.Tensor {
	return s.LayerNorm(x, n.scale, n.shift, n.epsilon)
}
