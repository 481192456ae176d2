package train

import (
	"context"
	"slices"

	"spanstream/model"
	"spanstream/model/corpus"
	"spanstream/model/score"
)

// scoringPieces is the size of a batch when no gradients are kept.
const scoringPieces = 1024

// Evaluate scores a model's entities against the examples', by exact span and type.
func Evaluate(ctx context.Context, tagger model.Tagger, examples []corpus.Example) (*score.Table, error) {
	found, err := findEntities(ctx, tagger, examples)
	if err != nil {
		return nil, err
	}
	return tabulate(examples, found, 0), nil
}

func findEntities(ctx context.Context, tagger model.Tagger, examples []corpus.Example) ([][]model.Span, error) {
	var passages []model.Passage
	exampleOf := map[*model.Document]int{}
	for i, example := range examples {
		document := tagger.Prepare(example.Text)
		passages, exampleOf[document] = append(passages, document.Passages()...), i
	}
	found := make([][]model.Span, len(examples))
	for _, batch := range byLength(passages, func(p model.Passage) int { return len(p.Pieces()) }, scoringPieces) {
		findings, err := tagger.Tag(ctx, batch)
		if err != nil {
			return nil, err
		}
		for i, finding := range findings {
			example := exampleOf[batch[i].Document]
			found[example] = append(found[example], finding.Candidates...)
		}
	}
	for i := range found {
		found[i] = model.Resolve(found[i], false)
	}
	return found, nil
}

func tabulate(examples []corpus.Example, found [][]model.Span, threshold float32) *score.Table {
	table := &score.Table{}
	for i, example := range examples {
		table.Add(example.Spans, slices.DeleteFunc(slices.Clone(found[i]), func(s model.Span) bool { return s.Score < threshold }))
	}
	return table
}

// thresholds are those that dev chooses from, preferred first on a tie.
var thresholds = []float32{0.5, 0.6, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.07, 0.05}

// bestThreshold scores entities that were found at the lowest of thresholds.
// One pass serves for all, since a span never loses a clash to a weaker one.
func bestThreshold(examples []corpus.Example, found [][]model.Span) (best verdict) {
	for i, threshold := range thresholds {
		if f1 := tabulate(examples, found, threshold).Total().F1(); i == 0 || f1 > best.Score {
			best = verdict{Score: f1, Threshold: threshold}
		}
	}
	return best
}
