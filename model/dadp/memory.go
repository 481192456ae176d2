package dadp

import (
	"slices"

	"spanstream/model"
	"spanstream/model/tensor"
)

// Memory holds an encoder's word vectors for the passages it has read. It grows
// with each new passage, and must be shared only by networks with the same
// encoder, adapters and windows.
type Memory map[passageKey][]float32

type passageKey struct {
	text string
	from int32
}

func keyOf(passage model.Passage) passageKey {
	return passageKey{passage.Document.Text, passage.Window.From}
}

// FreezeEncoder stops the encoder learning and has it read each passage once.
// The layers above it cost a tenth as much, so training them becomes cheap.
func (n *Network) FreezeEncoder(memory Memory) { n.memory = memory }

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
