package dadp

import (
	"math"
	"slices"
	"strings"
	"testing"

	"spanstream/model"
	"spanstream/model/align"
	"spanstream/model/corpus"
	"spanstream/model/network"
	"spanstream/model/tensor"
	"spanstream/model/tensor/tensortest"
)

// findAll returns every span that the network may ever report.
func findAll(t *testing.T, s *tensor.Scope, n *Network, passages []model.Passage) []model.Finding {
	findings, err := n.Find(s, passages, 0)
	if err != nil {
		t.Error(err)
	}
	return findings
}

func TestANaNIsAnErrorAndNotSilence(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		s.Assign(n.nerStart.Bias, s.Scale(n.nerStart.Bias, math.NaN()))
		if findings, err := n.Find(s, n.Prepare("we saw Oslo").Passages(), 0.5); err == nil {
			t.Errorf("got %v", findings)
		}
	})
}

func TestWhichSpansCanBeEntities(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		for text, want := range map[string][]string{
			"#oslo @we":                      {"oslo", "oslo @we", "we"},
			"tea https://example.com/a oslo": {"tea", "oslo"},
			"Saw tea. Oslo":                  {"Saw", "Saw tea", "Saw tea.", "tea", "tea.", ".", "Oslo"},
			"a b c d":                        {"a", "a b", "a b c", "b", "b c", "b c d", "c", "c d", "d"},
			"@ #":                            nil,
		} {
			var got []string
			for _, span := range findAll(t, s, n, n.Prepare(text).Passages())[0].Candidates {
				got = append(got, text[span.Start:span.End])
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	})
}

func TestOverlappingWindowsScoreEachSpanOnce(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		const words = 100
		passages, seen := n.Prepare(strings.Repeat("tea ", words)).Passages(), map[[2]int]int{}
		for _, finding := range findAll(t, s, n, passages) {
			for _, span := range finding.Candidates {
				seen[[2]int{span.Start, span.End}]++
			}
		}
		if want := words + (words - 1) + (words - 2); len(passages) < 4 || len(seen) != want {
			t.Errorf("%d windows gave %d distinct spans, want %d", len(passages), len(seen), want)
		}
		for span, times := range seen {
			if times != 1 {
				t.Errorf("span %v was scored %d times", span, times)
			}
		}
	})
}

func TestAnUntaggedHandleTeachesNothing(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		loss := func(example corpus.Example) float64 {
			batch := align.Passages(n.Prepare(example.Text), example)
			return s.Value(n.TaggingLoss(s, n.Read(s, align.Unlabelled(batch)), batch, 1))
		}
		handle, hashtag := loss(corpus.Example{Text: "@oslo"}), loss(corpus.Example{Text: "#oslo"})
		tagged := loss(corpus.Example{Text: "@oslo", Spans: []model.Span{{Start: 0, End: 5, Type: "place"}}})
		if handle != 0 || hashtag <= 0 || tagged <= 0 {
			t.Errorf("losses: untagged handle %v, untagged hashtag %v, tagged handle %v", handle, hashtag, tagged)
		}
	})
}

func TestAFrozenEncoderGivesTheSameVectors(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		passages := n.Prepare(strings.Repeat("we saw oslo again ", 15)).Passages()
		want := s.Floats(n.Read(s, passages).States)
		n.Remember(network.Memory{})
		n.Read(s, passages[1:])
		tensortest.Near(t, "partly remembered", s.Floats(n.Read(s, passages).States), want, 1e-5)
	})
}

func TestABatchWithoutSpansCanBeServedAndLearntFrom(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		batch := align.Passages(n.Prepare("https://example.com/a"), corpus.Example{})
		found := findAll(t, s, n, align.Unlabelled(batch))
		loss := s.Backward(0, func(s *tensor.Scope) *tensor.Tensor { return n.Study(s, batch).EntityLoss() })
		if len(found) != 1 || len(found[0].Candidates) > 0 || loss != 0 {
			t.Errorf("found %v, with a loss of %v", found, loss)
		}
	})
}

func TestScaledOddsMoveOnlyTheirType(t *testing.T) {
	withNetwork(t, tensor.Float32, func(s *tensor.Scope, n *Network) {
		passages := n.Prepare("we saw Oslo").Passages()
		scores := func() []float32 { return s.Floats(n.spanScores(s, n.Read(s, passages), n.spanPairs(passages))) }
		want := scores()
		for place := 2; place < len(want); place += 3 {
			want[place] += float32(math.Log(4))
		}
		n.ScaleOdds(s, map[string]float64{"place": 4})
		tensortest.Near(t, "scores", scores(), want, 1e-4)
	})
}
