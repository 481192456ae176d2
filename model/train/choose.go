package train

import (
	"context"
	"slices"

	"spanstream/model"
	"spanstream/model/corpus"
	"spanstream/model/network"
	"spanstream/model/tensor"
)

// thresholds are those that dev chooses from, preferred first on a tie.
var thresholds = []float32{0.5, 0.6, 0.4, 0.7, 0.3, 0.25, 0.2, 0.15, 0.1, 0.07, 0.05}

// chooseDecoding scores a network on dev at the best of some thresholds, and calibrates its scores there.
func (e environment) chooseDecoding(ctx context.Context, net network.Network, dev []corpus.Example, thresholds []float32, consistent bool) (verdict, error) {
	documents := prepareAll(net.Prepare, dev)
	findings, err := tagDocuments(ctx, network.Tagger{Network: net, Thread: e.thread, Threshold: slices.Min(thresholds)}, documents)
	if err != nil {
		return verdict{}, err
	}
	decoding := model.Decoding{Consistent: consistent}
	decode := func(threshold float32) [][]model.Span { return decodeAll(decoding, documents, findings, threshold) }
	best := bestThreshold(dev, decode, thresholds)
	best.Decoding = model.Decoding{Consistent: consistent, Calibration: model.Calibrate(tabulate(dev, decode(best.Threshold)).Outcomes())}
	return best, nil
}

// broaden applies TypeOdds, and chooses the threshold and the calibration again, on all of the syllabus's dev sets.
// Each has the same say in the threshold. Handles have none, since corpora disagree on them.
func (e environment) broaden(ctx context.Context, net biased, s *syllabus, best verdict) (verdict, error) {
	if len(s.alsoDev)+len(s.TypeOdds) == 0 && s.Threshold == 0 && s.LongThreshold == 0 {
		return best, nil
	}
	err := e.thread.Do(ctx, func(scope *tensor.Scope) error {
		net.ScaleOdds(scope, s.TypeOdds)
		return nil
	})
	if err != nil {
		return best, err
	}
	best.Decoding.LongThreshold = s.LongThreshold
	tried, uncalibrated := thresholds, model.Decoding{Consistent: s.Consistent, LongThreshold: s.LongThreshold}
	if s.Threshold > 0 {
		tried = []float32{s.Threshold}
	}
	sums, outcomes := make([]float64, len(tried)), make([][]model.Outcome, len(tried))
	onDev := make([]float64, len(tried))
	for set, dev := range append([][]corpus.Example{s.dev}, s.alsoDev...) {
		documents := prepareAll(net.Prepare, dev)
		findings, err := tagDocuments(ctx, network.Tagger{Network: net, Thread: e.thread, Threshold: slices.Min(tried)}, documents)
		if err != nil {
			return best, err
		}
		for i, threshold := range tried {
			table := tabulate(withoutHandles(dev, decodeAll(uncalibrated, documents, findings, threshold)))
			sums[i], outcomes[i] = sums[i]+table.Total().F1(), append(outcomes[i], table.Outcomes()...)
			if set == 0 {
				onDev[i] = table.Total().F1()
			}
		}
	}
	chosen := slices.Index(sums, slices.Max(sums))
	best.Score, best.Threshold, best.Decoding.Calibration = onDev[chosen], tried[chosen], model.Calibrate(outcomes[chosen])
	say(e.progress, "on %d dev sets: mean F1 %.2f at threshold %v", 1+len(s.alsoDev), sums[chosen]/float64(1+len(s.alsoDev)), best.Threshold)
	return best, nil
}

func withoutHandles(examples []corpus.Example, found [][]model.Span) ([]corpus.Example, [][]model.Span) {
	examples = slices.Clone(examples)
	for i, example := range examples {
		isHandle := func(span model.Span) bool { return example.Text[span.Start] == '@' || follows(example, span, "@") }
		examples[i].Spans, found[i] = slices.DeleteFunc(slices.Clone(example.Spans), isHandle), slices.DeleteFunc(found[i], isHandle)
	}
	return examples, found
}

func bestThreshold(examples []corpus.Example, decode func(threshold float32) [][]model.Span, thresholds []float32) (best verdict) {
	for i, threshold := range thresholds {
		if f1 := tabulate(examples, decode(threshold)).Total().F1(); i == 0 || f1 > best.Score {
			best = verdict{Score: f1, Threshold: threshold}
		}
	}
	return best
}
