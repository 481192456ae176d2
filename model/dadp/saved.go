package dadp

import (
	"encoding/json"

	"spanstream/model/bundle"
	"spanstream/model/encoder"
	"spanstream/model/safetensors"
	"spanstream/model/tensor"
)

// Name is this network's name in a manifest.
const Name = "dadp"

// ordinaryText is what the encoder reads to settle its int8 scales.
const ordinaryText = "Just landed in Lisbon, and the rain hasn't stopped! In 12 of 40 patients given heparin, renal failure " +
	"was seen within a week (p = 0.03). lol who's watching the game tonight? #football"

// Export implements network.Network. The weights are stored in fp16.
func (n *Network) Export(s *tensor.Scope, manifest *bundle.Manifest, tensors map[string]safetensors.Tensor) (err error) {
	manifest.Network, manifest.Types, manifest.Relations, manifest.Tokenizer = Name, n.Types, n.Relations, n.Tokenizer
	manifest.Architecture, err = json.Marshal(n.Architecture)
	n.Weights.Export(s, tensors, "", tensor.Float16)
	return err
}

// Open loads a bundle, with its adapters merged into the encoder in encoderDir. The caller frees it.
func Open(s *tensor.Scope, b *bundle.Bundle, encoderDir string) (*Network, error) {
	return open(s, b, encoderDir, true)
}

// OpenToFind is Open for a network that is never exported, and so needn't keep the adapters that it has merged.
func OpenToFind(s *tensor.Scope, b *bundle.Bundle, encoderDir string) (*Network, error) {
	n, err := Open(s, b, encoderDir)
	if err != nil {
		return nil, err
	}
	for _, name := range n.Weights.Names() {
		if encoder.IsAdapter(name) {
			n.Weights.Drop(n.Weights.Get(name))
		}
	}
	return n, nil
}

// OpenToLearn is Open with the adapters kept apart, so that they can go on learning.
func OpenToLearn(s *tensor.Scope, b *bundle.Bundle, encoderDir string) (*Network, error) {
	return open(s, b, encoderDir, false)
}

func open(s *tensor.Scope, b *bundle.Bundle, encoderDir string, toServe bool) (*Network, error) {
	blueprint := Blueprint{EncoderDir: encoderDir, Types: b.Types, Relations: b.Relations, Tokenizer: b.Tokenizer}
	if err := b.DecodeArchitecture(&blueprint.Architecture); err != nil {
		return nil, err
	}
	n, err := build(s, blueprint, toServe)
	if err != nil {
		return nil, err
	}
	opened := false
	defer func() {
		if !opened {
			n.Free()
		}
	}()
	if err := n.Weights.Import(s, b.Tensors, ""); err != nil {
		return nil, err
	}
	if toServe {
		n.Settle(s)
	} else {
		n.Quantize(s)
	}
	opened = true
	return n, nil
}

// Settle makes the network cheap to serve. Afterwards only Tune lets it learn.
func (n *Network) Settle(s *tensor.Scope) {
	n.encoder.Settle(s, n.ordinaryPieces())
	n.packed.Fill(s, func(s *tensor.Scope) {
		r := n.Read(s, n.Prepare(ordinaryText).Passages())
		n.spanScores(s, r, n.spanPairs(r.Passages))
	})
}

// Quantize speeds up the training of adapters, if the scope asks for int8.
func (n *Network) Quantize(s *tensor.Scope) {
	if s.Int8 && !n.FullTuning {
		n.encoder.Quantize(s, n.ordinaryPieces())
	}
}

func (n *Network) ordinaryPieces() []int64 {
	ids, _, _ := n.layOut(n.Prepare(ordinaryText).Passages()[:1])
	return ids
}
