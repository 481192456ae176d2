package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"

	"spanstream/adapt"
	"spanstream/adapt/round"
	"spanstream/adapt/store"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/train"
)

// row is one way to run a round.
type row struct {
	round.Method
	Model      string
	Corrected  int // posts
	Wrong      int // percent of those
	Seeds      int
	Teacher    string // as adapt.teacher
	Queue      bool   // the review queue chooses the corrected posts
	name       string
	laterSeeds uint64 // than -seed
}

const table = `[
	{"Corrected": 200}, {"Corrected": 50}, {"Corrected": 200, "Wrong": 10}, {},
	{"Model": "anp", "Corrected": 200}, {"Model": "anp"},
	{"Model": "dadp-base", "Corrected": 200}, {"Model": "dadp-base"}]`

func parseRows(text string) ([]row, error) {
	var changes []json.RawMessage
	err := json.Unmarshal([]byte(text), &changes)
	rows := make([]row, len(changes))
	for i, change := range changes {
		rows[i] = row{name: string(change), Method: round.Shipped, Model: *modelName, Seeds: 1}
		err = errors.Join(err, json.Unmarshal(change, &rows[i]))
	}
	return rows, err
}

// measureStreams prints each row's gain on each stream. A round that isn't promoted gains nothing.
func (l *lab) measureStreams(ctx context.Context) error {
	rows, err := parseRows(*variants)
	if err != nil {
		return fmt.Errorf("-variants: %w", err)
	}
	chosen := chosenStreams()
	for _, r := range rows {
		var cells []string
		var mean float64
		for _, s := range chosen {
			before, gain, err := l.measureCell(ctx, s, r)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			cells, mean = append(cells, fmt.Sprintf("%s %.1f %+.1f", s.name, before, gain)), mean+gain/float64(len(chosen))
		}
		fmt.Printf("%s %s: %s; mean %+.1f\n", r.Model, r.name, strings.Join(cells, ", "), mean)
	}
	return nil
}

func (l *lab) measureCell(ctx context.Context, s stream, r row) (before, gain float64, err error) {
	base, baseErr := bundle.OpenFor(r.Model, s.domain)
	scored, scoredErr := s.split(scoredSplit())
	if err := errors.Join(baseErr, scoredErr); err != nil {
		return 0, 0, err
	}
	if before, err = l.remembered(fmt.Sprint(base.Version, " ", s.name, " ", scoredSplit()), func() (float64, error) { return l.f1(ctx, base, scored, s.scored) }); err != nil {
		return 0, 0, err
	}
	for seed := range uint64(r.Seeds) {
		seed += *firstSeed + r.laterSeeds
		key := fmt.Sprintf("%s %s %s %d %d %q %+v seed %d", base.Version, s.name, scoredSplit(), r.Corrected, r.Wrong, r.Teacher, r.Method, seed)
		if r.Queue {
			key += " from the queue"
		}
		after, err := l.remembered(key, func() (float64, error) {
			job, err := s.job(r, base.Types, seed)
			if err == nil && r.Queue {
				job, err = l.fromQueue(ctx, s, base, job)
			}
			if err != nil {
				return 0, err
			}
			candidate, promoted, err := l.round(ctx, r.Method, base, base, job)
			if err != nil {
				return 0, err
			}
			after, err := l.f1(ctx, candidate, scored, s.scored)
			if log.Printf("  %s, seed %d: the candidate scores %.1f at a threshold of %.2f", s.name, seed, after, candidate.Threshold); !promoted {
				after = before
			}
			return after, err
		})
		if err != nil {
			return 0, 0, err
		}
		gain += (after - before) / float64(r.Seeds)
	}
	return before, gain, nil
}

// streamPosts is the most that a sample holds here. The corrected posts are among them.
const streamPosts = 1500

// job is what the stage would make of the stream's train split.
func (s stream) job(r row, types []string, seed uint64) (adapt.Job, error) {
	posts, err := s.split("train")
	if err != nil {
		return adapt.Job{}, err
	}
	random := rand.New(rand.NewPCG(seed, 1))
	posts = train.Shuffled(posts, random)
	job := adapt.Job{Stream: sampleOf(posts), Teacher: adapt.TeacherFor(r.Teacher, r.Model), Seed: seed}
	for i, post := range posts[:r.Corrected] {
		correction := s.correct(post)
		if i < r.Corrected*r.Wrong/100 {
			correction = spoil(correction, types, random)
		}
		if store.HeldOut(correction.Text) {
			job.HeldOut = append(job.HeldOut, correction)
		} else {
			job.Corrections = append(job.Corrections, correction)
		}
	}
	return job, nil
}

// sampleOf is the stream as the stage would hold it: some of the texts, and no labels.
func sampleOf(shuffled []corpus.Example) (texts []string) {
	for _, example := range shuffled[:min(len(shuffled), streamPosts)] {
		texts = append(texts, example.Text)
	}
	return texts
}

// measureNewType has corrections add the type brand, and scores it and the old types.
func (l *lab) measureNewType(ctx context.Context) error {
	brands := stream{name: "brands"}
	base, baseErr := bundle.OpenFor(*modelName, "social")
	job, jobErr := brands.job(row{Model: *modelName, Corrected: 300}, nil, *firstSeed)
	scored, scoredErr := brands.split(scoredSplit())
	old, oldErr := load(ctx, "wnut17/dev")
	if err := errors.Join(baseErr, jobErr, scoredErr, oldErr); err != nil {
		return err
	}
	job.NewTypes = []string{"brand"}
	candidate, promoted, err := l.round(ctx, round.Shipped, base, base, job)
	if err != nil {
		return err
	}
	brand, brandErr := l.f1(ctx, candidate, scored, nil)
	before, beforeErr := l.f1(ctx, base, old, nil)
	after, afterErr := l.f1(ctx, candidate, old, nil)
	fmt.Printf("%s with the new type brand (promoted: %v): %.1f on it; the old types went from %.1f to %.1f on WNUT17 dev\n", *modelName, promoted, brand, before, after)
	return errors.Join(brandErr, beforeErr, afterErr)
}
