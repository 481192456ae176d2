package tensor

import (
	"math"
	"slices"

	"golang.org/x/sys/cpu"

	"spanstream/model/tensor/internal/native"
)

// instructions is the best int8 kernel that this CPU runs. The portable one is slower than fp32.
var instructions = func() native.Instructions {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return native.Portable
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI:
		return native.VNNI
	}
	return native.AVX2
}()

// Int8Layer is a linear layer's weight and bias, packed for the CPU. It has no gradients.
type Int8Layer struct {
	packed, columns, factors *Tensor
	outputs                  int
}

// KeepInt8 stores the int8 form of a linear layer's fp32 weight and bias. sample is typical input.
func (w *Weights) KeepInt8(s *Scope, name string, weight, bias, sample *Tensor) *Int8Layer {
	return w.pack(s, name, weight, bias, smoothing(s, sample))
}

// KeepInt8Transposed stores the layer that takes a linear layer's gradients from its outputs to its inputs.
func (w *Weights) KeepInt8Transposed(s *Scope, name string, weight *Tensor) *Int8Layer {
	transposed := s.Transpose(weight, 0, 1)
	// Here the outliers are weights, so their gradients are enlarged instead.
	factors := smoothing(s, transposed)
	for i, factor := range factors {
		factors[i] = 1 / factor
	}
	return w.pack(s, name+".transposed", transposed, s.Zeros(Float32, weight.Size(1)), factors)
}

func (w *Weights) pack(s *Scope, name string, weight, bias *Tensor, byInput []float32) *Int8Layer {
	factors := w.Keep(s, name+".factors", s.FromFloats(byInput, weight.Size(1)))
	must(native.Int8Pack(&s.out[0], weight.c(), bias.c(), factors.c(), instructions))
	packed, columns := s.own(s.out[0]), s.own(s.out[1])
	return &Int8Layer{w.Keep(s, name+".packed", packed), w.Keep(s, name+".columns", columns), factors, weight.Size(0)}
}

// smoothing returns a factor for each input, after SmoothQuant (Xiao et al., 2023).
// A few of RoBERTa's are always tens of times larger than the rest, and would
// take all of a row's 256 levels; shrinking them moves part of that to their weights.
func smoothing(s *Scope, sample *Tensor) []float32 {
	width, squares := sample.Size(1), s.Floats(s.Mul(sample, sample))
	sizes := make([]float32, width)
	for i, square := range squares {
		sizes[i%width] += square
	}
	ordinary := 2 * slices.Sorted(slices.Values(sizes))[width/2]
	factors := slices.Repeat([]float32{1}, width)
	for i, size := range sizes {
		if size > ordinary && ordinary > 0 {
			factors[i] = float32(math.Pow(float64(ordinary/size), 0.25)) // halfway there, since sizes are squares
		}
	}
	return factors
}

func (l *Int8Layer) c() native.Int8Layer {
	return native.Int8Layer{Packed: l.packed.c(), Columns: l.columns.c(), Factors: l.factors.c(), Outputs: l.outputs, Kernel: instructions}
}

// Int8Linear is Linear on an fp32 matrix, each row of which is rounded to 8 bits by itself.
func (s *Scope) Int8Linear(x *Tensor, layer *Int8Layer) *Tensor {
	must(native.Int8Linear(&s.out[0], x.c(), layer.c()))
	return s.result()
}

// Int8Adapted is Int8Linear plus x·down·up, with gradients for x, down and up.
func (s *Scope) Int8Adapted(x *Tensor, layer, transposed *Int8Layer, down, up *Tensor) *Tensor {
	must(native.Int8Adapted(&s.out[0], x.c(), down.c(), up.c(), layer.c(), transposed.c()))
	return s.result()
}
