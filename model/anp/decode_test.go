package anp

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"spanstream/model"
	"spanstream/model/align"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/crf"
	"spanstream/model/network"
	"spanstream/model/tensor"
	"spanstream/model/tensor/tensortest"
)

// findAll returns every span that the network may ever report.
func findAll(t *testing.T, s *tensor.Scope, n *Network, passages []model.Passage) []model.Finding {
	findings, err := n.Find(s, passages, 1e-30)
	if err != nil {
		t.Error(err)
	}
	return findings
}

func scoresOf(finding model.Finding) (scores []float32) {
	for _, span := range finding.Candidates {
		scores = append(scores, span.Score)
	}
	return scores
}

func TestWhichSpansCanBeEntities(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		for text, want := range map[string][]string{
			"#oslo @we":                      {"oslo", "oslo @we", "we"},
			"tea https://example.com/a oslo": {"tea", "oslo"},
			"Saw tea. Oslo":                  {"Saw", "Saw tea", "Saw tea.", "tea", "tea.", ".", "Oslo"},
			"@ #":                            nil,
		} {
			var got []string
			for _, span := range findAll(t, s, n, n.Prepare(text).Passages())[0].Candidates {
				if span.Type == "place" {
					got = append(got, text[span.Start:span.End])
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	})
}

func TestOverlappingWindowsScoreEachWordOnce(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		passages, seen := n.Prepare(strings.Repeat("tea ", 100)).Passages(), 0
		for _, finding := range findAll(t, s, n, passages) {
			for _, span := range finding.Candidates {
				if span.End-span.Start == len("tea") && span.Type == "drug" {
					seen++
				}
			}
		}
		if len(passages) < 3 || seen != 100 {
			t.Errorf("%d windows scored %d words", len(passages), seen)
		}
	})
}

func TestTheBestPathsEntitiesNeverClash(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		n.BestPath = true
		s.Assign(n.ner.emitter.Bias, s.FromFloats([]float32{-20, 0, 0, 0, 0}, 5))
		found := findAll(t, s, n, n.Prepare("we saw Oslo and need heparin tea").Passages())[0].Candidates
		if len(found) == 0 || len(model.Resolve(slices.Clone(found), false)) != len(found) {
			t.Errorf("got %v", found)
		}
	})
}

func TestScoresDependOnNeitherTheBatchNorThePrecision(t *testing.T) {
	var alone []float32
	for _, precision := range []tensor.DType{tensor.Float32, tensor.BFloat16} {
		withNetwork(t, precision, func(s *tensor.Scope, n *Network) {
			passages := align.Unlabelled(twoPassages(n))
			if alone == nil {
				alone = scoresOf(findAll(t, s, n, passages[:1])[0])
			}
			slices.Reverse(passages)
			tensortest.Near(t, precision.String(), scoresOf(findAll(t, s, n, passages)[1]), alone, 1e-5)
		})
	}
}

func TestANaNIsAnErrorAndNotSilence(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		s.Assign(n.ner.emitter.Bias, s.Scale(n.ner.emitter.Bias, math.NaN()))
		if findings, err := n.Find(s, n.Prepare("we saw Oslo").Passages(), 0.5); !errors.Is(err, network.ErrNotFinite) {
			t.Errorf("got %v, %v", findings, err)
		}
	})
}

func TestWhatLabelsTeach(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		tags := func(s *tensor.Scope, text string, spans ...model.Span) []int64 {
			return n.entityTags(s, align.Passages(n.Prepare(text), corpus.Example{Text: text, Spans: spans})[0])
		}
		if got := tags(s, "@oslo #oslo"); !slices.Equal(got, []int64{0, anyTag, 0, 0}) {
			t.Errorf("an untagged handle: %v", got)
		}
		if got := tags(s, "Saw tea. Oslo", model.Span{Start: 4, End: 13, Type: "place"}); !slices.Equal(got, []int64{0, anyTag, anyTag, anyTag}) {
			t.Errorf("an entity across sentences: %v", got)
		}
		const draws = 4000
		shares := make([]float32, crf.Tags(2))
		s.Backward(1, func(s *tensor.Scope) *tensor.Tensor {
			for range draws {
				shares[tags(s, "tea", model.Span{End: 3, Type: "drug", Score: 0.5}, model.Span{End: 3, Type: "place", Score: 0.3})[0]] += 1.0 / draws
			}
			return s.Sum(n.ner.transitions)
		})
		tensortest.Near(t, "a model's labels", shares, []float32{0.2, 0.5, 0, 0.3, 0}, 0.03)
	})
}

func TestASavedNetworkScoresAlikeAndSavesAlike(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		manifest := bundle.Manifest{Name: "tiny", Domain: "toy", Threshold: 0.5}
		saved, err := network.Save(s, n, manifest, network.References{})
		var opened *Network
		if err == nil {
			opened, err = Open(s, saved)
		}
		if err != nil {
			t.Error(err)
			return
		}
		defer opened.Free()
		const text = "we need Heparin"
		tensortest.Near(t, "scores", scoresOf(findAll(t, s, opened, opened.Prepare(text).Passages())[0]), scoresOf(findAll(t, s, n, n.Prepare(text).Passages())[0]), 0.01)
		if again, err := network.Save(s, opened, manifest, network.References{}); err != nil || !slices.Equal(again.Tensors[wordTable].Data, saved.Tensors[wordTable].Data) {
			t.Errorf("the word table changed, or: %v", err)
		}
		saved.Tensors[lexiconTensor] = storedBytes([]byte("[UNK]\nwe"))
		if _, err := Open(s, saved); err == nil || !strings.Contains(err.Error(), wordTable) {
			t.Errorf("with a short lexicon: %v", err)
		}
	})
}

func TestSpellingsNeverChange(t *testing.T) {
	if got := appendSpelling(nil, "Heparin", 1<<14); !slices.Equal(got, []int64{4298, 4580, 2685, 4490, 14633, 15833, 10854, 8779, 2004}) {
		t.Errorf("got %#v; stored weights are indexed by these", got)
	}
}

func TestScaledOddsFavourTheirType(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		n.NonNounWeight = 1
		placeOverOther := func() float32 {
			scores := map[bool]float32{}
			for _, span := range findAll(t, s, n, n.Prepare("oslo").Passages())[0].Candidates {
				scores[span.Type == "place"] += span.Score
			}
			return scores[true] / scores[false]
		}
		before := placeOverOther()
		n.ScaleOdds(s, map[string]float64{"place": 4})
		tensortest.Near(t, "the change in odds", []float32{placeOverOther() / before}, []float32{4}, 1e-3)
	})
}
