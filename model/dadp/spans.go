package dadp

import (
	"math"
	"slices"

	"spanstream/model"
	"spanstream/model/network"
	"spanstream/model/tensor"
)

// spanPairs lists every run of words that may be an entity. Training and
// serving share it, so the loss is spent only on spans that can be reported.
func (n *Network) spanPairs(passages []model.Passage) []pair {
	var pairs []pair
	for p, passage := range passages {
		words, window := passage.Words(), passage.Window
		for start := int(window.OwnFrom - window.From); start < int(window.OwnTo-window.From); start++ {
			if words[start].Kind == model.MarkerWord {
				continue
			}
			for end := start; end < min(len(words), start+n.MaxSpanWords); end++ {
				if words[end].Kind == model.URLWord || end > start && words[end].StartsSentence {
					break
				}
				if words[end].Kind != model.MarkerWord {
					pairs = append(pairs, newPair(p, start, end))
				}
			}
		}
	}
	return pairs
}

// Find implements network.Network. A span's score is the probability of its
// likeliest type. The DP biaffine is not needed for it.
func (n *Network) Find(s *tensor.Scope, passages []model.Passage, threshold float32) ([]model.Finding, error) {
	r := n.Read(s, passages)
	pairs := n.spanPairs(r.Passages)
	probabilities := s.Floats(s.Softmax(n.spanScores(s, r, pairs)))
	findings := network.Pool(s, r.Embedded, r.Words)
	classes := 1 + len(n.Types)
	for i, p := range pairs {
		byType := probabilities[i*classes+1 : (i+1)*classes]
		best := slices.Max(byType)
		if math.IsNaN(float64(best)) {
			return nil, network.ErrNotFinite
		}
		if best >= threshold {
			words := r.Passages[p.Sequence].Words()
			findings[p.Sequence].Candidates = append(findings[p.Sequence].Candidates, model.Span{
				Start: int(words[p.Left].Start), End: int(words[p.Right].End),
				Type: n.Types[slices.Index(byType, best)], Score: best,
			})
		}
	}
	return findings, nil
}
