package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"spanstream/adapt"
	"spanstream/adapt/round"
	"spanstream/adapt/store"
	"spanstream/model/train"
)

// row is one way to run a round.
type row struct {
	round.Method
	Corrected int // sentences
	name      string
	gated     bool
}

func chooseRows() ([]row, error) {
	if *variants == "" {
		paper := round.Shipped
		paper.SelfLabels, paper.Anchor = 0, 0
		alone := paper
		alone.Parsing, alone.Replay = 0, 0
		return []row{
			{name: "MMD alone", Method: alone},
			{name: "the paper's loss", Method: paper},
			{name: "the shipped round", Method: round.Shipped, gated: true},
			{name: "the shipped round, 200 corrections", Method: round.Shipped, gated: true, Corrected: 200},
		}, nil
	}
	var changes []json.RawMessage
	err := json.Unmarshal([]byte(*variants), &changes)
	rows := make([]row, len(changes))
	for i, change := range changes {
		rows[i] = row{name: string(change), Method: round.Shipped}
		err = errors.Join(err, json.Unmarshal(change, &rows[i]))
	}
	return rows, err
}

// measureShifts prints mean F1 for each shift and row. A rejected candidate scores as the frozen model, which goes on serving.
func (l *lab) measureShifts(ctx context.Context) error {
	rows, err := chooseRows()
	if err != nil {
		return fmt.Errorf("-variants: %w", err)
	}
	for i, opener := range shifts {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), strconv.Itoa(i+1)) {
			continue
		}
		s, err := opener.open(ctx, l)
		if err != nil {
			return err
		}
		frozen, err := l.f1(ctx, s, s.base)
		if err != nil {
			return err
		}
		fmt.Printf("%s\n  %-36s %.2f\n", opener.name, "frozen", frozen)
		for _, r := range rows {
			var mean float64
			var each []string
			for seed := range uint64(*seeds) {
				f1, outcome, err := l.trial(ctx, s, r, seed+1)
				if err != nil {
					return err
				}
				result := fmt.Sprintf("%.2f", f1)
				if r.gated {
					if result += " " + string(outcome); outcome != adapt.Promoted {
						f1 = frozen
					}
				}
				mean, each = mean+f1/float64(*seeds), append(each, result)
			}
			fmt.Printf("  %-36s %.2f (%+.2f)  %s\n", r.name, mean, mean-frozen, strings.Join(each, ", "))
		}
	}
	return nil
}

func (l *lab) trial(ctx context.Context, s shift, r row, seed uint64) (float64, adapt.Outcome, error) {
	stream := train.Shuffled(s.stream, rand.New(rand.NewPCG(seed, 1)))
	job := adapt.Job{Stream: sampleOf(stream), Seed: seed}
	corrections, err := l.correct(ctx, s, stream[:r.Corrected])
	if err != nil {
		return 0, "", err
	}
	for _, correction := range corrections {
		if store.HeldOut(correction.Text) {
			job.HeldOut = append(job.HeldOut, correction)
		} else {
			job.Corrections = append(job.Corrections, correction)
		}
	}
	candidate, measured, err := l.round(ctx, r.Method, s.base, s.base, job)
	if err != nil {
		return 0, "", err
	}
	outcome, reason := adapt.Judge(measured, false)
	log.Printf("    seed %d: %s: %s; MMD %.3f, entity rate %.2f", seed, outcome, reason, measured.MMD, measured.EntityRate)
	f1, err := l.f1(ctx, s, candidate)
	return f1, outcome, err
}
