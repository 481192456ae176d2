package dadp

import (
	"math"
	"testing"

	"spanstream/model"
	"spanstream/model/align"
	"spanstream/model/corpus"
	"spanstream/model/tensor"
	"spanstream/model/tensor/tensortest"
)

func TestTheLossAsksOnlyWhatACorpusKnows(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		const text = "Oslo" // one word, so one span
		r := n.Read(s, n.Prepare(text).Passages())
		p := s.Floats(s.Softmax(n.spanScores(s, r, n.spanPairs(r.Passages))))
		none, drug, place := float64(p[0]), float64(p[1]), float64(p[2])
		label := func(kind string, score float32) []model.Span {
			return []model.Span{{End: len(text), Type: kind, Score: score}}
		}
		scheme := func(types ...string) *corpus.Scheme { return &corpus.Scheme{Types: map[string][]string{"x": types}} }
		for name, c := range map[string]struct {
			spans  []model.Span
			scheme *corpus.Scheme
			want   float64
		}{
			"a type of another name":          {label("x", 0), scheme("place"), math.Log(place)},
			"a type that stands for two":      {label("x", 0), scheme("drug", "place"), math.Log(drug + place)},
			"no label where drugs get none":   {nil, scheme("place"), math.Log(none + drug)},
			"a type that the recipe leaves":   {label("x", 0), scheme(), 0},
			"a label that a model half holds": {label("drug", 0.25), nil, 0.25*math.Log(drug) + 0.75*math.Log(none)},
		} {
			batch := align.Passages(n.Prepare(text), corpus.Example{Text: text, Spans: c.spans, Scheme: c.scheme})
			tensortest.Near(t, name, s.Floats(n.TaggingLoss(s, r, batch, 1)), []float32{float32(-c.want)}, 1e-5)
		}
	})
}
