package train

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"spanstream/model/corpus"
)

// Mixed is a corpus whose types are not the model's.
type Mixed struct {
	Corpus string `yaml:"corpus"`
	// Share is how much of it an epoch holds.
	Share         float64 `yaml:"share"`
	corpus.Scheme `yaml:",inline"`
}

// adopt gives examples the corpus's scheme, once it is clear that it joins their types to the model's.
func (m Mixed) adopt(examples []corpus.Example, types []string) error {
	labels := typesOf(examples)
	for _, label := range labels {
		if _, listed := m.Types[label]; !listed {
			return fmt.Errorf("tagging.mix: %s has the type %q, which its types don't list; [] drops it", m.Corpus, label)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(m.Types)) {
		if !slices.Contains(labels, label) {
			return fmt.Errorf("tagging.mix: %s has no type %q; it has %q", m.Corpus, label, labels)
		}
		for _, meaning := range m.Types[label] {
			if !slices.Contains(types, meaning) {
				return fmt.Errorf("tagging.mix: %q of %s stands for %q, but tagging.train has only %q", label, m.Corpus, meaning, types)
			}
		}
	}
	for i := range examples {
		examples[i].Scheme = &m.Scheme
	}
	return nil
}

// portion returns an epoch's share of examples. Each epoch goes on where the last
// stopped, so that none is read twice before all have been.
func portion(examples []corpus.Example, share float64, seed uint64, epoch int) []corpus.Example {
	order, size := Shuffled(examples, rand.New(rand.NewPCG(seed, 0))), int(share*float64(len(examples)))
	part := make([]corpus.Example, size)
	for i := range part {
		part[i] = order[(epoch*size+i)%len(order)]
	}
	return part
}
