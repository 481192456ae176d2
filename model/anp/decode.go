package anp

import (
	"cmp"
	"math"
	"slices"

	"spanstream/model"
	"spanstream/model/crf"
	"spanstream/model/network"
	"spanstream/model/tensor"
)

// scores are a task's output, copied off the device for its CRF.
type scores struct {
	chain     *crf.Chain
	tags      int
	emissions []float32
	words     tensor.Ragged
}

func copyScores(s *tensor.Scope, r reading, o output) scores {
	return scores{crf.New(s.Floats(o.transitions)), o.transitions.Size(0), s.Floats(o.emissions), r.words}
}

// of returns one passage's part of values that are laid out like the emissions.
func (c scores) of(values []float32, passage int) []float32 {
	return values[c.words.Starts[passage]*c.tags:][:c.words.Lengths[passage]*c.tags]
}

// findPOS returns the POS branch's tag for each word.
func (n *Network) findPOS(s *tensor.Scope, r reading) []int64 {
	tags := make([]int64, 0, r.words.Total)
	s.Frozen(func(s *tensor.Scope) {
		c := copyScores(s, r, n.runPOS(s, r))
		for p := range r.passages {
			for _, tag := range c.chain.Viterbi(c.of(c.emissions, p)) {
				tags = append(tags, int64(tag))
			}
		}
	})
	return tags
}

// PartsOfSpeech returns the POS branch's word class for each word, passage after passage.
func (n *Network) PartsOfSpeech(s *tensor.Scope, passages []model.Passage) []string {
	defer s.Exactly()()
	tags := n.findPOS(s, n.read(s, passages))
	names := make([]string, len(tags))
	for i, tag := range tags {
		if tag != crf.Outside {
			names[i] = n.POSTags[crf.Class(int(tag))]
		}
	}
	return names
}

// mayHave says whether a word can have an entity tag at all: a URL is in no
// entity, none starts at a marker, and none reaches into the next sentence.
func mayHave(word model.Word, tag int) bool {
	switch {
	case tag == crf.Outside:
		return true
	case word.Kind == model.URLWord:
		return false
	case crf.IsInside(tag):
		return !word.StartsSentence
	}
	return word.Kind != model.MarkerWord
}

func (c scores) forbidImpossibleEntities(passages []model.Passage) {
	for p, passage := range passages {
		emissions := c.of(c.emissions, p)
		for i, word := range passage.Words() {
			for tag := range c.tags {
				if !mayHave(word, tag) {
					emissions[i*c.tags+tag] = crf.Forbidden
				}
			}
		}
	}
}

// ScaleOdds makes each entity of a type about so many times likelier, by the tag that begins it.
func (n *Network) ScaleOdds(s *tensor.Scope, byType map[string]float64) {
	defer s.Exactly()()
	shifts := make([]float32, crf.Tags(len(n.Types)))
	for class, name := range n.Types {
		shifts[crf.Begin(class)] = float32(math.Log(cmp.Or(byType[name], 1)))
	}
	s.Assign(n.ner.emitter.Bias, s.Add(n.ner.emitter.Bias, s.FromFloats(shifts, len(shifts))))
}

// Find implements network.Network. A span's score is its probability under eq. 15.
func (n *Network) Find(s *tensor.Scope, passages []model.Passage, threshold float32) ([]model.Finding, error) {
	defer s.Exactly()()
	r := n.read(s, passages)
	o := n.runNER(s, r, nil)
	c := copyScores(s, r, o)
	c.forbidImpossibleEntities(passages)
	pooled := r.shared
	if pooled == nil {
		pooled = o.states
	}
	findings := network.Pool(s, pooled, r.words)
	for p, passage := range passages {
		lattice := c.chain.Lattice(c.of(c.emissions, p))
		if math.IsNaN(lattice.LogPartition) || math.IsInf(lattice.LogPartition, 0) {
			return nil, network.ErrNotFinite
		}
		spans := lattice.Spans(float64(threshold))
		if n.BestPath {
			path := c.chain.Viterbi(c.of(c.emissions, p))
			spans = slices.DeleteFunc(spans, func(span crf.Span) bool { return !span.Holds(path) })
		}
		words, window := passage.Words(), passage.Window
		for _, span := range spans {
			if first := window.From + int32(span.First); window.OwnFrom <= first && first < window.OwnTo && words[span.Last].Kind != model.MarkerWord {
				findings[p].Candidates = append(findings[p].Candidates, model.Span{
					Start: int(words[span.First].Start), End: int(words[span.Last].End), Type: n.Types[span.Class], Score: float32(span.Probability),
				})
			}
		}
	}
	return findings, nil
}
