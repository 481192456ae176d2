package main

import (
	"context"

	"spanstream/model/train"
)

// causes changes one thing at a time in the whole DADP, to find what makes it worse than NER alone. Only dev is scored.
func causes(ctx context.Context) error {
	heading("on the small encoder", "WNUT17 dev")
	for _, s := range []setting{
		nerOnly, withDA,
		{"no parsing or MMD in the second phase", func(r *train.DADPRecipe) { r.Tagging.Lambda = 0 }},
		{"no first phase", func(r *train.DADPRecipe) { r.Parsing.Epochs = 0 }},
		{"a fifth of λ", func(r *train.DADPRecipe) { r.Tagging.Lambda /= 5 }},
		{"adapters frozen in the first phase", func(r *train.DADPRecipe) { r.Parsing.Rates.Encoder = 0 }},
		{"adapters of four times the rank", func(r *train.DADPRecipe) { r.Architecture.AdapterRank *= 4 }},
	} {
		b, err := trained(ctx, wnut17.recipe, s.change)
		if err != nil {
			return err
		}
		row(s.name, b.Scores["f1"])
	}
	return nil
}
