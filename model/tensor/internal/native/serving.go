package native

// #include "native.h"
import "C"

import (
	"unsafe"

	"github.com/sugarme/gotch/libtch"
)

// The functions in this file work on fp32 matrices on the CPU, without gradients.
// bounds is each sequence's first row, then the number of rows.

func target(out *libtch.Ctensor) *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(out)) }
func ints(values []int64) *C.int64_t             { return (*C.int64_t)(unsafe.SliceData(values)) }

// ServingGELU is the exact GELU or, if rough, a cheaper one within 0.0003 of it.
func ServingGELU(out *libtch.Ctensor, input libtch.Ctensor, rough bool) error {
	return takeError(C.spanstream_serving_gelu(target(out), unsafe.Pointer(input), C.bool(rough)))
}

// ServingAddNorm is the layer norm of a + b.
func ServingAddNorm(out *libtch.Ctensor, a, b, scale, shift libtch.Ctensor, epsilon float64) error {
	return takeError(C.spanstream_serving_add_norm(target(out), unsafe.Pointer(a), unsafe.Pointer(b), unsafe.Pointer(scale), unsafe.Pointer(shift), C.double(epsilon)))
}

// ServingLinear is input·weightᵀ + bias. bias may be nil.
func ServingLinear(out *libtch.Ctensor, input, weight, bias libtch.Ctensor) error {
	return takeError(C.spanstream_serving_linear(target(out), unsafe.Pointer(input), unsafe.Pointer(weight), unsafe.Pointer(bias)))
}

// ServingProduct multiplies two matrices.
func ServingProduct(out *libtch.Ctensor, left, right libtch.Ctensor) error {
	return takeError(C.spanstream_serving_product(target(out), unsafe.Pointer(left), unsafe.Pointer(right)))
}

// ServingDots gives, for pairs of a left and a right row, the right's dot product with each block of the left.
func ServingDots(out *libtch.Ctensor, left, right libtch.Ctensor, lefts, rights []int64) error {
	return takeError(C.spanstream_serving_dots(target(out), unsafe.Pointer(left), unsafe.Pointer(right), ints(lefts), ints(rights), C.int(min(len(lefts), len(rights)))))
}

// ServingLSTM runs an LSTM's recurrence. inputs holds each row's part of the gates, and stateWeight a row for each unit.
func ServingLSTM(out *libtch.Ctensor, inputs, stateWeight libtch.Ctensor, bounds []int64, reversed bool) error {
	return takeError(C.spanstream_serving_lstm(target(out), unsafe.Pointer(inputs), unsafe.Pointer(stateWeight), ints(bounds), C.int(len(bounds)-1), C.bool(reversed)))
}

// ServingAttention is scaled dot-product attention within each sequence.
func ServingAttention(out *libtch.Ctensor, queries, keys, values libtch.Ctensor, heads int, bounds []int64) error {
	return takeError(C.spanstream_serving_attention(target(out), unsafe.Pointer(queries), unsafe.Pointer(keys), unsafe.Pointer(values),
		C.int(heads), ints(bounds), C.int(len(bounds)-1)))
}

// Instructions names an int8 kernel. A layer must be applied with the one that it was packed for.
type Instructions int

// The kernels, slowest first.
const (
	Portable Instructions = C.SPANSTREAM_PORTABLE
	AVX2     Instructions = C.SPANSTREAM_AVX2
	VNNI     Instructions = C.SPANSTREAM_VNNI
)

// Int8Pack writes a layer's packed weight to out, and its columns' constants after
// it. Each input will be multiplied by its factor, so its weights are divided by it.
func Int8Pack(out *libtch.Ctensor, weight, bias, factors libtch.Ctensor, kernel Instructions) error {
	return takeError(C.spanstream_int8_pack(target(out), unsafe.Pointer(weight), unsafe.Pointer(bias), unsafe.Pointer(factors), C.int(kernel)))
}

// Int8Layer is what Int8Pack made, and what it was made for.
type Int8Layer struct {
	Packed, Columns, Factors libtch.Ctensor
	Outputs                  int
	Kernel                   Instructions
}

func (l Int8Layer) c() C.spanstream_int8_layer {
	return C.spanstream_int8_layer{
		packed: unsafe.Pointer(l.Packed), columns: unsafe.Pointer(l.Columns), factors: unsafe.Pointer(l.Factors),
		outputs: C.int(l.Outputs), instructions: C.int(l.Kernel),
	}
}

// Int8Linear applies a packed layer.
func Int8Linear(out *libtch.Ctensor, input libtch.Ctensor, layer Int8Layer) error {
	return takeError(C.spanstream_int8_linear(target(out), unsafe.Pointer(input), layer.c()))
}

// Int8Adapted is layer(input) + input·down·up. Unlike the others, it has gradients; the input's go through transposed.
func Int8Adapted(out *libtch.Ctensor, input, down, up libtch.Ctensor, layer, transposed Int8Layer) error {
	return takeError(C.spanstream_int8_adapted(target(out), unsafe.Pointer(input), unsafe.Pointer(down), unsafe.Pointer(up), layer.c(), transposed.c()))
}
