package tensor

import (
	"golang.org/x/sys/cpu"

	"spanstream/model/tensor/internal/native"
)

// hasAVX2 chooses the vectorised int8 kernel. The portable one is slower than fp32.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// Int8Layer is a linear layer's weight and bias, packed for the CPU. It has no gradients.
type Int8Layer struct {
	packed, columns *Tensor
	outputs         int
}

// KeepInt8 stores the int8 form of a linear layer's fp32 weight and bias.
func (w *Weights) KeepInt8(s *Scope, name string, weight, bias *Tensor) *Int8Layer {
	must(native.Int8Pack(&s.out[0], weight.c(), bias.c()))
	packed, columns := s.own(s.out[0]), s.own(s.out[1])
	return &Int8Layer{packed: w.Keep(s, name+".packed", packed), columns: w.Keep(s, name+".columns", columns), outputs: weight.Size(0)}
}

// Int8Linear is Linear on an fp32 matrix, each row of which is rounded to 8 bits by itself.
func (s *Scope) Int8Linear(x *Tensor, layer *Int8Layer) *Tensor {
	must(native.Int8Linear(&s.out[0], x.c(), layer.packed.c(), layer.columns.c(), hasAVX2))
	return s.Narrow(s.result(), 1, 0, layer.outputs)
}
