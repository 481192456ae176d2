package tensor

import "strconv"

// Packed holds forms of a network's trainable weights that are faster to serve
// with: int8 for products, and transposed for an LSTM's recurrence. They don't follow
// the weights when those change. Its zero value is empty and ready.
type Packed struct {
	weights    Weights
	layers     map[*Tensor]*Int8Layer
	transposed map[*Tensor]*Tensor
	filling    bool
}

// Fill packs each weight that serve uses, for inputs like those that it gives. It does nothing unless the scope asks for int8.
func (p *Packed) Fill(s *Scope, serve func(*Scope)) {
	if !s.Int8 {
		return
	}
	p.layers, p.transposed, p.filling = map[*Tensor]*Int8Layer{}, map[*Tensor]*Tensor{}, true
	defer func() { p.filling = false }()
	p.Use(s, serve)
}

// Use runs serve in an inner scope, on the packed weights.
func (p *Packed) Use(s *Scope, serve func(*Scope)) {
	s.Briefly(func(s *Scope) {
		s.packed = p
		serve(s)
	})
}

// Free empties p.
func (p *Packed) Free() {
	p.weights.Free()
	*p = Packed{}
}

// layer returns the int8 form of a linear layer, or nil.
func (p *Packed) layer(s *Scope, x, weight, bias *Tensor) *Int8Layer {
	if p == nil {
		return nil
	}
	if p.filling && p.layers[weight] == nil {
		if bias == nil {
			bias = s.Zeros(Float32, weight.Size(0))
		}
		p.layers[weight] = p.weights.KeepInt8(s, strconv.Itoa(len(p.layers)), weight, bias, x)
	}
	return p.layers[weight]
}

func (p *Packed) transpose(s *Scope, weight *Tensor) *Tensor {
	if p != nil && p.filling && p.transposed[weight] == nil {
		p.transposed[weight] = p.weights.Keep(s, strconv.Itoa(len(p.transposed)), s.Transpose(weight, 0, 1))
	}
	if p != nil && p.transposed[weight] != nil {
		return p.transposed[weight]
	}
	return s.Transpose(weight, 0, 1)
}
