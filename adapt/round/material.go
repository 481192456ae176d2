package round

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"

	"spanstream/adapt"
	"spanstream/model/align"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/tokenize"
	"spanstream/model/train"
)

// material is the text of one round. Any part but the stream may be empty.
type material struct {
	stream, heldBack           []corpus.Example // unlabelled; heldBack is only measured on
	corrections, heldOut       []corpus.Example
	replay, dev                []corpus.Example
	treebank, treebankHeldBack []corpus.Example
	notes                      []string
}

// gather divides the job's text and loads the corpora that the base model was trained on.
func gather(ctx context.Context, job adapt.Job, base *bundle.Bundle, random *rand.Rand, progress io.Writer) (*material, error) {
	var posts []corpus.Example
	for _, text := range slices.Compact(slices.Sorted(slices.Values(job.Stream))) {
		if len(tokenize.Words(text)) > 0 {
			posts = append(posts, corpus.Example{Text: text})
		}
	}
	if len(posts) < 2 {
		return nil, fmt.Errorf("only %d of the %d sampled posts are distinct and hold words", len(posts), len(job.Stream))
	}
	m := &material{}
	m.heldBack, m.stream = holdBack(train.Shuffled(posts, random), heldBackWords, streamWords)
	m.corrections = first(train.Shuffled(job.Corrections, random), correctionWords)
	for _, example := range first(job.HeldOut, devWords) {
		example.Spans = align.Reportable(tokenize.Words(example.Text), example.Spans)
		m.heldOut = append(m.heldOut, example)
	}

	corpora := m.load(ctx, base.Data, progress)
	m.replay = first(train.Shuffled(corpora[bundle.Train], random), replayWords)
	m.treebankHeldBack, m.treebank = holdBack(train.Shuffled(corpora[bundle.Treebank], random), heldBackWords, treebankWords)
	// Every round is scored on the same part of dev, so that reports can be compared.
	m.dev = first(train.Shuffled(corpora[bundle.Dev], rand.New(rand.NewPCG(0, 0))), devWords)
	return m, ctx.Err()
}

// pullPatience bounds the wait for corpora behind a firewall that drops connections.
const pullPatience = time.Minute

// without says what a round does when it lacks a corpus.
var without = map[bundle.Role]string{
	bundle.Train:    "nothing of it was replayed, and distillation on the stream took its place",
	bundle.Treebank: "MMD used the bundle's reference vectors",
	bundle.Dev:      "the gate had no dev labels",
}

func (m *material) load(ctx context.Context, sources []bundle.Source, progress io.Writer) map[bundle.Role][]corpus.Example {
	ctx, cancel := context.WithTimeoutCause(ctx, pullPatience, errors.New("it took too long; fetch it with spanstream data pull"))
	defer cancel()
	corpora := map[bundle.Role][]corpus.Example{}
	for _, source := range sources {
		instead, needed := without[source.Role]
		if !needed {
			continue
		}
		examples, err := corpus.Load(ctx, source.Corpus, progress)
		if err != nil {
			m.notes = append(m.notes, fmt.Sprintf("%s could not be loaded, so %s (%v)", source.Corpus, instead, cmp.Or(context.Cause(ctx), err)))
		}
		corpora[source.Role] = append(corpora[source.Role], examples...)
	}
	return corpora
}

// holdBack sets up to a fifth of the examples aside, and caps both parts in words.
func holdBack(examples []corpus.Example, heldWords, restWords int) (held, rest []corpus.Example) {
	held = first(examples[:(len(examples)+4)/5], heldWords)
	return held, first(examples[len(held):], restWords)
}

// first returns as many examples from the start as it takes to reach a number of words.
func first(examples []corpus.Example, words int) []corpus.Example {
	for i, example := range examples {
		if words <= 0 {
			return examples[:i]
		}
		words -= len(tokenize.Words(example.Text))
	}
	return examples
}
