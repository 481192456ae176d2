package dadp

import (
	"encoding/json"
	"fmt"

	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/safetensors"
	"spanstream/model/tensor"
)

// Name is this network's name in a manifest.
const Name = "dadp"

// Names of the treebank vectors in a bundle.
const (
	sourceStart = "reference.dp_start"
	sourceEnd   = "reference.dp_end"
)

// Save puts the network's weights, in fp16, under manifest. It adds DP vectors
// of treebank text, so that MMD has a source where the treebank is not at hand.
func (n *Network) Save(s *tensor.Scope, manifest bundle.Manifest, treebank []model.Passage) (*bundle.Bundle, error) {
	architecture, err := json.Marshal(n.Architecture)
	if err != nil {
		return nil, err
	}
	manifest.Network, manifest.Architecture, manifest.Types, manifest.Relations = Name, architecture, n.Types, n.Relations
	tensors := map[string]safetensors.Tensor{}
	if len(treebank) > 0 {
		source := n.Read(s, treebank)
		tensors[sourceStart] = s.Stored(thin(s, source.DPStart), tensor.Float16)
		tensors[sourceEnd] = s.Stored(thin(s, source.DPEnd), tensor.Float16)
	}
	n.Weights.Export(s, tensors, "", tensor.Float16)
	return bundle.New(manifest, tensors)
}

// Open builds the network that a bundle holds, on the encoder in encoderDir.
func Open(s *tensor.Scope, b *bundle.Bundle, encoderDir string) (*Network, error) {
	blueprint := Blueprint{EncoderDir: encoderDir, Types: b.Types, Relations: b.Relations}
	if err := json.Unmarshal(b.Architecture, &blueprint.Architecture); err != nil {
		return nil, fmt.Errorf("architecture: %w", err)
	}
	n, err := New(s, blueprint)
	if err != nil {
		return nil, err
	}
	if err := n.Weights.Import(s, b.Tensors, ""); err != nil {
		n.Free()
		return nil, err
	}
	return n, nil
}
