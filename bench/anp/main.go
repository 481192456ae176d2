// Anp trains the runs behind the ANP paper's Tables II and III, and prints ours
// beside the paper's. Finished runs are kept as checkpoints, so it can be stopped and started.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"spanstream/bench/internal/trial"
	"spanstream/model"
	"spanstream/model/anp"
	"spanstream/model/corpus"
	"spanstream/model/tensor"
	"spanstream/model/train"
)

var (
	corpora  = flag.String("corpora", "twitter,weibo", "the recipes under anp-paper to run")
	variants = flag.String("variants", "", "the rows to run, joined by commas; empty for all")
	cores    = flag.Int("cores", 0, "cores to compute on; 0 for all")
)

type variant struct {
	name   string
	paper  map[string]float64 // its F1 by corpus; we run a row where it is given here
	change func(*train.ANPRecipe)
}

var rows = []variant{
	{"ANP", map[string]float64{"twitter": 83.92, "weibo": 54.98}, func(*train.ANPRecipe) {}},
	{"BiLSTM-CRF", map[string]float64{"twitter": 80.27, "weibo": 50.31}, func(r *train.ANPRecipe) { r.Architecture.POSTask = false }},
	{"No Frob", map[string]float64{"twitter": 81.53}, func(r *train.ANPRecipe) { r.Training.Orthogonality = 0 }},
	{"No Adv", map[string]float64{"twitter": 81.48}, func(r *train.ANPRecipe) { r.Training.Adversarial = 0 }},
	{"No pos label", map[string]float64{"twitter": 80.84}, func(r *train.ANPRecipe) { r.Architecture.POSLabels = anp.Unseen }},
	{"Concat directly", map[string]float64{"twitter": 80.52}, func(r *train.ANPRecipe) { r.Architecture.POSLabels = anp.Concatenated }},
	{"No noun constraint", map[string]float64{"twitter": 80.89}, func(r *train.ANPRecipe) { r.Architecture.NonNounWeight = 1 }},
	// The paper's "hidden dimension of 256" may also be that of each direction.
	{"ANP" + wide, map[string]float64{"twitter": 83.92, "weibo": 54.98}, func(r *train.ANPRecipe) { r.Architecture.LSTMSize = 256 }},
	{"BiLSTM-CRF" + wide, map[string]float64{"twitter": 80.27, "weibo": 50.31}, func(r *train.ANPRecipe) {
		r.Architecture.LSTMSize, r.Architecture.POSTask = 256, false
	}},
}

// wide marks the rows that cost three times as much, and so get one seed.
const wide = " at 2×256"

var (
	tests = map[string]string{"twitter": "ritter/ner[2140:]", "weibo": "weibo/test"}
	seeds = map[string]int{"twitter": 3, "weibo": 1}
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Println("| corpus | model | paper | dev | test, by entity | test, by token |\n| --- | --- | --- | --- | --- | --- |")
	for name := range strings.SplitSeq(*corpora, ",") {
		ran := false
		for _, row := range rows {
			if row.paper[name] == 0 || *variants != "" && !slices.Contains(strings.Split(*variants, ","), row.name) {
				continue
			}
			var dev, byEntity, byToken trial.Sample
			for seed := range seeds[name] {
				f, err := run(ctx, name, row, uint64(1+seed))
				if err != nil {
					log.Fatal(err)
				}
				dev, byEntity, byToken = append(dev, f.dev), append(byEntity, f.byEntity), append(byToken, f.byToken)
				if strings.HasSuffix(row.name, wide) {
					break
				}
			}
			fmt.Printf("| %s | %s | %.2f | %s | %s | %s |\n", name, row.name, row.paper[name], dev, byEntity, byToken)
			ran = true
		}
		if !ran {
			log.Fatalf("-corpora %q has no row that -variants allows", name)
		}
	}
}

type figures struct{ dev, byEntity, byToken float64 }

func run(ctx context.Context, name string, row variant, seed uint64) (f figures, err error) {
	loaded, err := train.LoadRecipe("anp-paper/" + name)
	if err != nil {
		return f, err
	}
	recipe := loaded.(*train.ANPRecipe)
	row.change(recipe)
	recipe.Training.Seed = seed
	options := tensor.Options{Device: tensor.CPU, Precision: tensor.Float32, Cores: *cores}
	trained, err := train.Run(ctx, recipe, options, os.Stderr)
	if err != nil {
		return f, err
	}
	test, err := corpus.Load(ctx, tests[name], os.Stderr)
	if err != nil {
		return f, err
	}
	f.dev = trained.Scores["f1"]
	err = trial.With(ctx, trained, options, func(tagger model.Tagger) error {
		found, err := train.FindEntities(ctx, tagger, test)
		if err == nil {
			f.byEntity, f.byToken = scoreBothWays(test, found)
		}
		return err
	})
	return f, err
}
