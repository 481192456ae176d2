package main

import (
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"spanstream/model/corpus"
	"spanstream/model/train"
)

// workload is labelled texts of one domain.
type workload struct {
	kind, domain string
	examples     []corpus.Example
	// postsPerSecond is the most that the stage has been seen to serve of them.
	postsPerSecond float64
}

func (w workload) texts() []string {
	texts := make([]string, len(w.examples))
	for i, example := range w.examples {
		texts[i] = example.Text
	}
	return texts
}

// words counts what lies between spaces.
func (w workload) words() (count int) {
	for _, example := range w.examples {
		count += len(strings.Fields(example.Text))
	}
	return count
}

// repeated returns so many posts, from the start again if need be.
func (w workload) repeated(posts int) workload {
	all := w.examples
	w.examples = make([]corpus.Example, posts)
	for i := range w.examples {
		w.examples[i] = all[i%len(all)]
	}
	return w
}

// sized warms the stage up, and returns as much of a corpus, in random order, as it serves in a turn.
func (r *rig) sized(ctx context.Context, kind, domain, ref string) (workload, error) {
	examples, err := corpus.Load(ctx, ref, os.Stderr)
	if err != nil {
		return workload{}, err
	}
	whole := workload{kind: kind, domain: domain, examples: train.Shuffled(examples, rand.New(rand.NewPCG(1, 1)))}
	for posts := 2; ; posts *= 3 {
		started := time.Now()
		if _, err := r.burst(ctx, whole.repeated(posts)); err != nil {
			return workload{}, err
		}
		if took := time.Since(started); took > *turnTime/8 && posts > 2 {
			whole.postsPerSecond = float64(posts) / took.Seconds()
			return whole.repeated(max(int(whole.postsPerSecond*turnTime.Seconds()), 1)), nil
		}
	}
}
