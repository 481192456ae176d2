package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"spanstream/model/bundle"
	"spanstream/model/score"
)

var (
	diseases = []string{"disease"}
	domains  = []string{"social", "biomedical"}
	// cardExams are by domain.
	cardExams = map[string][]exam{
		"social": {
			{corpus: "wnut17/test"}, {corpus: "wnut17/test", perturbation: "lower"}, {corpus: "wnut17/test", perturbation: "upper"},
			{corpus: "wnut17/test", perturbation: "symbols:1"}, {corpus: "wnut17/test", perturbation: "symbols:4"},
		},
		"biomedical": {{corpus: "bc5cdr-pubtator/dev"}, {corpus: "ncbi-disease-pubtator/test", types: diseases}},
	}
	precisionExams = map[string]exam{"social": {corpus: "wnut17/dev"}, "biomedical": {corpus: "bc5cdr-pubtator/dev[:100]"}}
)

func eachBuiltin(use func(*bundle.Bundle) error) error {
	for _, domain := range domains {
		for name := range strings.SplitSeq(*models, ",") {
			b, err := bundle.OpenFor(name, domain)
			if err == nil {
				err = use(b)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func cards(ctx context.Context) error {
	heading("model", "version", "scored on", "precision", "recall", "F1", "F1 by type", "right of those scored 0.85 to 0.95")
	return eachBuiltin(func(b *bundle.Bundle) error {
		results, err := sit(ctx, b, "auto", cardExams[b.Domain]...)
		for i, result := range results {
			var byType []string
			for _, name := range slices.Sorted(maps.Keys(result.ByType())) {
				byType = append(byType, fmt.Sprintf("%s %.0f", name, result.ByType()[name].F1()))
			}
			e, total := cardExams[b.Domain][i], result.Total()
			row(b.Name, b.Version, e.corpus+" "+e.perturbation, total.Precision(), total.Recall(), total.F1(), strings.Join(byType, ", "), aroundNineTenths(result))
		}
		return err
	})
}

func aroundNineTenths(result *score.Table) string {
	for _, band := range result.Reliability() {
		if band.From < 0.9 && 0.9 < band.To {
			return fmt.Sprintf("%.0f%% of %d", 100*float64(band.Right)/float64(band.Found), band.Found)
		}
	}
	return "none scored so"
}

func precision(ctx context.Context) error {
	heading("model", "scored on", "fp32", "bf16", "int8")
	return eachBuiltin(func(b *bundle.Bundle) error {
		cells := []any{b.Name, precisionExams[b.Domain].corpus}
		for _, precision := range []string{"fp32", "bf16", "int8"} {
			results, err := sit(ctx, b, precision, precisionExams[b.Domain])
			if err != nil {
				return err
			}
			cells = append(cells, results[0].Total().F1())
		}
		row(cells...)
		return nil
	})
}
