// Dadp prints the accuracy tables: the built-in models' cards, and ours beside the DADP paper's. It trains
// what they need. Finished runs are kept as checkpoints, so it can be stopped and started.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"spanstream/bench/internal/trial"
	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/score"
	"spanstream/model/tensor"
	"spanstream/model/train"
)

const allTables = "cards,precision,table2,table4-wnut17,table4-ncbi,table4-base,causes,figure3,parser"

var (
	wanted = flag.String("tables", allTables, "the tables to print")
	models = flag.String("models", "dadp-base,dadp-fast,anp", "the models in cards and precision")
	plot   = flag.String("plot", "docs/training-size.svg", "where figure3 is drawn")
	cores  = flag.Int("cores", 0, "cores to compute on; 0 for all")
)

var tables = map[string]func(context.Context) error{
	"cards":         cards,
	"precision":     precision,
	"table2":        table2,
	"table4-wnut17": func(ctx context.Context) error { return table4(ctx, wnut17) },
	"table4-ncbi":   func(ctx context.Context) error { return table4(ctx, ncbi) },
	"table4-base":   func(ctx context.Context) error { return table4(ctx, wnut17OnBase) },
	"causes":        causes,
	"figure3":       figure3,
	"parser":        parser,
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for name := range strings.SplitSeq(*wanted, ",") {
		if tables[name] == nil {
			log.Fatalf("-tables has %q; there are %s", name, allTables)
		}
		if err := tables[name](ctx); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		fmt.Println()
	}
}

func heading(names ...any) {
	row(names...)
	fmt.Println(strings.Repeat("| --- ", len(names)) + "|")
}

// row prints numbers to one decimal.
func row(cells ...any) {
	for _, cell := range cells {
		if number, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.1f", number)
		}
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}

// trained runs a built-in recipe after changing it.
func trained(ctx context.Context, name string, changes ...func(*train.DADPRecipe)) (*bundle.Bundle, error) {
	recipe, err := train.LoadRecipe(name)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		change(recipe.(*train.DADPRecipe))
	}
	options, err := tensor.ParseOptions("auto", "auto", *cores)
	if err != nil {
		return nil, err
	}
	return train.Run(ctx, recipe, options.ForTraining(), os.Stderr)
}

// exam is a corpus, a change to its texts, and the types that count if not all do.
type exam struct {
	corpus, perturbation string
	types                []string
}

// sit scores a model on each exam.
func sit(ctx context.Context, b *bundle.Bundle, precision string, exams ...exam) (results []*score.Table, err error) {
	options, err := tensor.ParseOptions("auto", precision, *cores)
	if err != nil {
		return nil, err
	}
	err = trial.With(ctx, b, options, func(tagger model.Tagger) error {
		for _, e := range exams {
			examples, err := corpus.Load(ctx, e.corpus, os.Stderr)
			if err != nil {
				return err
			}
			perturb, err := corpus.ParsePerturbation(e.perturbation)
			if err != nil {
				return err
			}
			result, err := train.Evaluate(ctx, tagger, perturb(examples), e.types...)
			if err != nil {
				return err
			}
			results = append(results, result)
		}
		return nil
	})
	return results, err
}
