package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"spanstream/model"
	"spanstream/model/corpus"
	"spanstream/model/score"
	"spanstream/model/train"
)

// entrant is a contender in the chart.
type entrant struct {
	point
	run func(context.Context, workload) (turn, error)
	// tagAll is run without a limit of time. It is nil for a bare encoder, which finds nothing.
	tagAll func(context.Context, workload) (turn, error)
}

var chartPeers = []struct {
	label, module, model string
	python               *string
	windowPieces         int
}{
	{"spaCy, small", "spacy", "", spacyPython, 0},
	{"transformers, bert-base-NER", "trained", "dslim/bert-base-NER", python, 0},
	{"RoBERTa in ONNX Runtime", "onnx", "FacebookAI/roberta-base", python, 128},
	{"MiniLM in ONNX Runtime", "onnx", "sentence-transformers/all-MiniLM-L6-v2", python, 96},
}

// chart has our models and the peers take turns at the tweets of WNUT17 test, and draws F1 against speed.
func chart(ctx context.Context) error {
	if *python == "" || *spacyPython == "" {
		return errors.New("-chart needs the peers; run it through bench/run.sh")
	}
	examples, err := corpus.Load(ctx, "wnut17/test", os.Stderr)
	if err != nil {
		return err
	}
	whole := workload{kind: "tweets", domain: "social", examples: train.Shuffled(examples, rand.New(rand.NewPCG(1, 1)))}
	var entrants []entrant
	for name := range strings.SplitSeq(*models, ",") {
		r, err := startRig(ctx, *binary, name, noRepeats)
		if err != nil {
			return err
		}
		defer r.close()
		sized, err := r.sized(ctx, whole.kind, whole.domain, "wnut17/test")
		if err != nil {
			return err
		}
		entrants = append(entrants, entrant{point{name: name, ours: true}, func(ctx context.Context, _ workload) (turn, error) { return r.run(ctx, sized) }, r.run})
	}
	for _, c := range chartPeers {
		p, err := startPeer(ctx, *c.python, c.module, c.model, c.windowPieces)
		if err != nil {
			return err
		}
		defer p.close()
		e := entrant{point: point{name: c.label}, run: p.run}
		if !p.bare {
			e.tagAll = func(_ context.Context, w workload) (turn, error) { return p.runFor(w, time.Hour) }
		}
		entrants = append(entrants, e)
	}
	// spaCy starts its processes in each turn, so a short one would be unfair to it.
	points, err := place(ctx, entrants, whole, whole.repeated(4*len(examples)))
	if err != nil {
		return err
	}
	return os.WriteFile(*chartFile, draw(points), 0o644)
}

func place(ctx context.Context, entrants []entrant, scored, timed workload) (points []point, _ error) {
	rates := make([][]float64, len(entrants))
	err := inTurns(len(entrants), func(i int) error {
		t, err := entrants[i].run(ctx, timed)
		rates[i] = append(rates[i], t.rate())
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, e := range entrants {
		if e.wordsPerSecond = median(rates[i]); e.tagAll != nil {
			t, err := e.tagAll(ctx, scored)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
			e.f1 = commonF1(scored, t.Entities)
		}
		fmt.Printf("%s: %.0f words a second, F1 %.1f\n", e.name, e.wordsPerSecond, e.f1)
		points = append(points, e.point)
	}
	return points, nil
}

// commonTypes are those that every entrant knows.
var commonTypes = map[string]string{"person": "person", "location": "location", "corporation": "organization", "group": "organization"}

// commonF1 leaves handles out, since the entrants learnt different rules for them.
func commonF1(w workload, found [][]entity) float64 {
	var table score.Table
	for i, example := range w.examples {
		common := func(spans []model.Span) (kept []model.Span) {
			for _, span := range spans {
				isHandle := example.Text[span.Start] == '@' || strings.HasSuffix(strings.TrimSpace(example.Text[:span.Start]), "@")
				if span.Type = commonTypes[span.Type]; span.Type != "" && !isHandle {
					kept = append(kept, span)
				}
			}
			return kept
		}
		table.Add(common(example.Spans), common(spansOf(example.Text, found[i])))
	}
	return table.Total().F1()
}
