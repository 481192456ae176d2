package dadp

import (
	"context"
	"encoding/json"
	"fmt"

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

// References are the vectors that a bundle keeps beside its weights.
type References struct {
	// Treebank gives MMD a source where the treebank is not at hand. Only its DP vectors are kept; it may be zero.
	Treebank Reading
	// Pooled stands for the text that the network learnt from, for drift.
	Pooled [][]float32
}

// Save puts the network's weights, in fp16, under manifest.
func (n *Network) Save(s *tensor.Scope, manifest bundle.Manifest, references References) (*bundle.Bundle, error) {
	architecture, err := json.Marshal(n.Architecture)
	if err != nil {
		return nil, err
	}
	manifest.Network, manifest.Architecture, manifest.Types, manifest.Relations = Name, architecture, n.Types, n.Relations
	tensors := map[string]safetensors.Tensor{}
	if source := references.Treebank; source.DPStart != nil {
		tensors[sourceStart] = s.Stored(thin(s, source.DPStart, trainingVectors), tensor.Float16)
		tensors[sourceEnd] = s.Stored(thin(s, source.DPEnd, trainingVectors), tensor.Float16)
	}
	if err := bundle.PutReference(tensors, references.Pooled); err != nil {
		return nil, err
	}
	n.Weights.Export(s, tensors, "", tensor.Float16)
	return bundle.New(manifest, tensors)
}

// SavedTreebank returns the treebank's DP vectors that a bundle keeps, or a zero Reading.
func SavedTreebank(s *tensor.Scope, b *bundle.Bundle) Reading {
	start, ok := b.Tensors[sourceStart]
	if !ok {
		return Reading{}
	}
	return Reading{DPStart: s.Working(s.FromStored(start)), DPEnd: s.Working(s.FromStored(b.Tensors[sourceEnd]))}
}

// OpenTagger puts a bundle on the thread's device, with its adapters merged into
// the encoder in encoderDir. The caller frees it.
func OpenTagger(ctx context.Context, thread *tensor.Thread, b *bundle.Bundle, encoderDir string) (Tagger, error) {
	t := Tagger{Thread: thread, Name: b.Name, Version: b.Version, Threshold: b.Threshold}
	if b.Network != Name {
		return t, fmt.Errorf("this spanstream has no %q network", b.Network)
	}
	blueprint := Blueprint{EncoderDir: encoderDir, Types: b.Types, Relations: b.Relations}
	if err := json.Unmarshal(b.Architecture, &blueprint.Architecture); err != nil {
		return t, fmt.Errorf("architecture: %w", err)
	}
	err := thread.Do(ctx, func(s *tensor.Scope) (err error) {
		if t.Network, err = New(s, blueprint); err != nil {
			return err
		}
		if err = t.Weights.Import(s, b.Tensors, ""); err == nil {
			t.encoder.Settle(s)
		}
		return err
	})
	if err != nil && t.Network != nil {
		t.Free()
	}
	return t, err
}
