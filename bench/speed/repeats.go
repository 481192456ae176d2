package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"spanstream/model/corpus"
)

// repeats has a stage with the cache of repeats and one without take turns, on tweets of which every third is a retweet.
func repeats(ctx context.Context, b *bench) error {
	const recent = 2000
	cached, err := startRig(ctx, *binary, b.model)
	if err != nil {
		return err
	}
	defer cached.close()
	random, sent := rand.New(rand.NewPCG(1, 1)), []corpus.Example(nil)
	next := func() workload {
		w := b.tweets
		w.kind, w.examples = "tweets, a third of them repeated,", slices.Clone(w.examples)
		for i := range w.examples {
			if i%3 == 2 {
				w.examples[i] = sent[len(sent)-1-random.IntN(min(len(sent), recent))]
			} else {
				w.examples[i].Text += fmt.Sprint(" ", len(sent)) // or the next turn would be all repeats
			}
			sent = append(sent, w.examples[i])
		}
		return w
	}
	if _, err := cached.burst(ctx, next()); err != nil {
		return err
	}
	_, err = compareSpeeds(ctx, [2]*rig{cached, b.rig}, "the speed without the cache", next)
	return err
}
