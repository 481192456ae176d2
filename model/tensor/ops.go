package tensor

import "github.com/sugarme/gotch/libtch"

// Add returns a + b, broadcasting.
func (s *Scope) Add(a, b *Tensor) *Tensor { return s.binary(libtch.AtgAdd, a, b) }

// Sub returns a − b, broadcasting.
func (s *Scope) Sub(a, b *Tensor) *Tensor { return s.binary(libtch.AtgSub, a, b) }

// Mul multiplies element by element, broadcasting.
func (s *Scope) Mul(a, b *Tensor) *Tensor { return s.binary(libtch.AtgMul, a, b) }

// Div divides element by element, broadcasting.
func (s *Scope) Div(a, b *Tensor) *Tensor { return s.binary(libtch.AtgDiv, a, b) }

// MatMul multiplies matrices, or batches of them.
func (s *Scope) MatMul(a, b *Tensor) *Tensor { return s.binary(libtch.AtgMatmul, a, b) }

// AddMatMul returns sum + ab without a pass for the addition.
func (s *Scope) AddMatMul(sum, a, b *Tensor) *Tensor {
	libtch.AtgAddmm(&s.out[0], sum.c(), a.c(), b.c())
	return s.result()
}

// Scale multiplies every element by factor.
func (s *Scope) Scale(t *Tensor, factor float64) *Tensor {
	return s.withScalar(libtch.AtgMulScalar, t, factor)
}

// AtLeast raises smaller elements to floor.
func (s *Scope) AtLeast(t *Tensor, floor float64) *Tensor {
	return s.withScalar(libtch.AtgClampMin, t, floor)
}

// Exp raises e to each element.
func (s *Scope) Exp(t *Tensor) *Tensor { return s.unary(libtch.AtgExp, t) }

// Sqrt takes the square root of each element.
func (s *Scope) Sqrt(t *Tensor) *Tensor { return s.unary(libtch.AtgSqrt, t) }

// Max returns the largest element along one dimension, which the result lacks.
func (s *Scope) Max(t *Tensor, dim int) *Tensor {
	libtch.AtgAmax(&s.out[0], t.c(), []int64{int64(dim)}, 1, 0)
	return s.result()
}

// Detach returns t as a constant: no gradient flows back through it.
func (s *Scope) Detach(t *Tensor) *Tensor { return s.unary(libtch.AtgDetach, t) }

// Sum adds up all elements.
func (s *Scope) Sum(t *Tensor) *Tensor {
	libtch.AtgSum(&s.out[0], t.c(), int32(t.DType()))
	return s.result()
}

// SumRows adds up each row of a matrix, giving a column.
func (s *Scope) SumRows(t *Tensor) *Tensor {
	libtch.AtgSumDimIntlist(&s.out[0], t.c(), []int64{1}, 1, 1, int32(t.DType()))
	return s.result()
}

// Cast converts t to another element type.
func (s *Scope) Cast(t *Tensor, dtype DType) *Tensor {
	if t == nil || t.DType() == dtype {
		return t
	}
	libtch.AtgTotype(&s.out[0], t.c(), int32(dtype))
	return s.result()
}

// Working converts t to the precision that the scope computes in.
func (s *Scope) Working(t *Tensor) *Tensor { return s.Cast(t, s.Precision) }

// Exact converts t to at least fp32, for losses and probabilities.
func (s *Scope) Exact(t *Tensor) *Tensor { return s.Cast(t, s.exact()) }

func (s *Scope) exact() DType {
	if s.Precision == Float64 {
		return Float64
	}
	return Float32
}

// Reshape gives t another shape; one size may be -1, for whatever is left.
func (s *Scope) Reshape(t *Tensor, shape ...int) *Tensor {
	libtch.AtgReshape(&s.out[0], t.c(), int64s(shape), len(shape))
	return s.result()
}

// Transpose swaps two dimensions.
func (s *Scope) Transpose(t *Tensor, a, b int) *Tensor {
	libtch.AtgTranspose(&s.out[0], t.c(), int64(a), int64(b))
	return s.result()
}

// Narrow returns length positions of one dimension, from start.
func (s *Scope) Narrow(t *Tensor, dim, start, length int) *Tensor {
	libtch.AtgNarrow(&s.out[0], t.c(), int64(dim), int64(start), int64(length))
	return s.result()
}

// Concat joins tensors along one dimension.
func (s *Scope) Concat(dim int, parts ...*Tensor) *Tensor {
	libtch.AtgCat(&s.out[0], handles(parts), len(parts), int64(dim))
	return s.result()
}

// Rows returns t[index[0]], t[index[1]], and so on.
func (s *Scope) Rows(t, index *Tensor) *Tensor {
	libtch.AtgIndexSelect(&s.out[0], t.c(), 0, index.c())
	return s.result()
}

// NotBelow returns the indexes of a vector's values that are floor or more, or NaN.
func (s *Scope) NotBelow(values *Tensor, floor float64) *Tensor {
	below := s.withScalar(libtch.AtgLt, values, floor)
	return s.Reshape(s.unary(libtch.AtgNonzero, s.unary(libtch.AtgLogicalNot, below)), -1)
}

// MeanRows averages bags of a table's rows. Bag i is ids from starts[i] up to the next start.
func (s *Scope) MeanRows(table *Tensor, ids, starts []int64) *Tensor {
	const mean = 1
	rows, offsets := s.FromInts(ids), s.FromInts(starts)
	libtch.AtgEmbeddingBag(&s.out[0], table.c(), rows.c(), offsets.c(), 0, mean, 0, nil, 0)
	means := s.result()
	for _, unused := range s.out[1:] {
		s.own(unused)
	}
	return means
}

// MeanRuns averages runs of a matrix's rows. Each run is a half-open range.
func (s *Scope) MeanRuns(t *Tensor, runs [][2]int) *Tensor {
	var rows []int64
	starts := make([]int64, len(runs))
	for i, run := range runs {
		starts[i] = int64(len(rows))
		for row := run[0]; row < run[1]; row++ {
			rows = append(rows, int64(row))
		}
	}
	return s.MeanRows(t, rows, starts)
}

func (s *Scope) unary(op func(out *libtch.Ctensor, t libtch.Ctensor), t *Tensor) *Tensor {
	op(&s.out[0], t.c())
	return s.result()
}

func (s *Scope) binary(op func(out *libtch.Ctensor, a, b libtch.Ctensor), a, b *Tensor) *Tensor {
	op(&s.out[0], a.c(), b.c())
	return s.result()
}

func (s *Scope) withScalar(op func(*libtch.Ctensor, libtch.Ctensor, libtch.Cscalar), t *Tensor, value float64) *Tensor {
	scalar := libtch.AtsFloat(value)
	defer libtch.AtsFree(scalar)
	op(&s.out[0], t.c(), scalar)
	return s.result()
}
