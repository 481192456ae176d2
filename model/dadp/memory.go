package dadp

import (
	"slices"

	"spanstream/model"
	"spanstream/model/network"
	"spanstream/model/tensor"
)

// Remember implements network.Network. The encoder then reads each passage once. The
// layers above it cost a tenth as much, so training them becomes cheap.
func (n *Network) Remember(memory network.Memory) { n.memory = memory }

// Tune implements network.Network.
func (n *Network) Tune(dropout float64) {
	n.Dropout.Head = dropout
	n.packed.Free()
}

func keyOf(passage model.Passage) network.PassageKey {
	return network.PassageKey{Text: passage.Document.Text, From: passage.Window.From}
}

func (n *Network) recall(s *tensor.Scope, passages []model.Passage) *tensor.Tensor {
	width := n.encoder.Width()
	unread := slices.DeleteFunc(slices.Clone(passages), func(p model.Passage) bool { return n.memory[keyOf(p)] != nil })
	if len(unread) > 0 {
		s.Frozen(func(s *tensor.Scope) {
			values := s.Floats(n.embed(s, unread))
			for _, passage := range unread {
				size := len(passage.Words()) * width
				n.memory[keyOf(passage)], values = values[:size], values[size:]
			}
		})
	}
	parts := make([][]float32, len(passages))
	for i, passage := range passages {
		parts[i] = n.memory[keyOf(passage)]
	}
	values := slices.Concat(parts...)
	return s.Working(s.FromFloats(values, len(values)/width, width))
}
