package round

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"spanstream/model"
	"spanstream/model/align"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/network"
	"spanstream/model/tensor"
	"spanstream/model/train"
)

// student is the network that becomes the candidate. Its pretrained part stays as it is.
type student struct {
	network.Tagger
	Method
	*material
	parent *bundle.Bundle
	random *rand.Rand
}

// learn trains the candidate and returns it as a bundle.
func (r *round) learn(ctx context.Context, parent, base *bundle.Bundle) (*bundle.Bundle, error) {
	tagger, err := r.Open(ctx, r.thread, parent)
	if err != nil {
		return nil, err
	}
	defer tagger.Free()
	tagger.Tune(r.Method.Dropout)
	st := student{Tagger: tagger, Method: r.Method, material: r.material, parent: parent, random: r.random}
	if err := st.moveTowards(ctx, base); err != nil {
		return nil, err
	}
	if st.Anchor > 0 {
		if st.treebank, err = st.selfLabel(ctx, st.treebank); err != nil {
			return nil, err
		}
	}
	stream := st.stream
	if st.SelfLabels > 0 {
		// The corrections come first, or the stream's labels would repeat the mistakes that they correct.
		if len(st.corrections) > 0 {
			if err := st.fit(ctx, st.Steps/2, stream, 0); err != nil {
				return nil, err
			}
		}
		if stream, err = st.labelStream(ctx); err != nil {
			return nil, err
		}
	}
	if err := st.fit(ctx, st.Steps, stream, st.SelfLabels); err != nil {
		return nil, err
	}
	return st.save(ctx)
}

// moveTowards leaves the weights the share Inherit of the way from base to where they are.
func (st student) moveTowards(ctx context.Context, base *bundle.Bundle) error {
	return st.Thread.Do(ctx, func(s *tensor.Scope) (err error) {
		for _, name := range st.Trainable().Names() {
			s.Briefly(func(s *tensor.Scope) {
				weight := st.Trainable().Get(name)
				anchor, loadErr := s.Load(base.Tensors, name, weight.Shape()...)
				if err = errors.Join(err, loadErr); loadErr == nil {
					s.Assign(weight, s.Add(anchor, s.Scale(s.Sub(weight, anchor), st.Inherit)))
				}
			})
		}
		return err
	})
}

// selfLabel gives examples the network's own probabilities as labels. Training on them holds it where it is.
func (st student) selfLabel(ctx context.Context, examples []corpus.Example) ([]corpus.Example, error) {
	labels, err := train.ModelLabels(ctx, st.Tagger, examples)
	labelled := slices.Clone(examples)
	for i, spans := range labels {
		labelled[i].Spans = spans
	}
	return labelled, err
}

// labelStream self-labels the stream, and then raises the labels of repeated names.
func (st student) labelStream(ctx context.Context) ([]corpus.Example, error) {
	labelled, err := st.selfLabel(ctx, st.stream)
	if err != nil || st.Spread == 0 {
		return labelled, err
	}
	texts, entities := make([]string, len(labelled)), make([][]model.Span, len(labelled))
	for i, example := range labelled {
		texts[i] = example.Text
		entities[i] = slices.DeleteFunc(model.Resolve(example.Spans, false), func(e model.Span) bool { return e.Score < st.Threshold })
	}
	for i, names := range spread(texts, entities, st.Spread) {
		for _, label := range names {
			labelled[i].Spans = overrule(labelled[i].Spans, label, st.SpreadScore)
		}
	}
	return labelled, nil
}

// overrule puts label in place of the spans that it overlaps, no less sure than it was.
func overrule(spans []model.Span, label model.Span, leastScore float32) []model.Span {
	label.Score = leastScore
	for _, span := range spans {
		if span.Start == label.Start && span.End == label.End && span.Type == label.Type {
			label.Score = max(label.Score, span.Score)
		}
	}
	return append(slices.DeleteFunc(spans, func(span model.Span) bool { return span.Start < label.End && label.Start < span.End }), label)
}

// fit minimises DADP's eq. 10, with the stream as MMD's target and L_ner over every kind of label.
func (st student) fit(ctx context.Context, steps int, stream []corpus.Example, selfLabels float64) error {
	const weightDecay, maxGradientNorm = 0, 1
	var optimizer *tensor.AdamW
	err := st.Thread.Do(ctx, func(s *tensor.Scope) error {
		optimizer = tensor.NewAdamW(s, st.Trainable(), weightDecay, maxGradientNorm)
		return nil
	})
	if err != nil {
		return err
	}
	defer optimizer.Moments.Free()

	schedule := train.Schedule{Rates: st.Rates, Warmup: 0.1}
	corrected, treebank := train.Cut(st.Prepare, st.corrections), train.Cut(st.Prepare, st.treebank)
	for i := range corrected {
		corrected[i].HandlesLabelled = true
	}
	streams, replays := train.Cycle(train.Cut(st.Prepare, stream), streamPieces, st.random), train.Cycle(train.Cut(st.Prepare, st.replay), replayPieces, st.random)
	corrections := train.Cycle(corrected, correctionPieces, st.random)
	for step := 0; step < steps && err == nil; step++ {
		b := batch{stream: streams(), replay: replays(), corrections: corrections(), treebank: train.Draw(treebank, treebankPieces, st.random)}
		err = st.Thread.Do(ctx, func(s *tensor.Scope) error {
			s.Backward(st.random.Uint64(), func(s *tensor.Scope) *tensor.Tensor { return st.loss(s, b, selfLabels) })
			return optimizer.Step(step+1, func(name string) float64 { return schedule.Rate(name, (float64(step)+0.5)/float64(steps)) })
		})
	}
	return err
}

type batch struct {
	stream, replay, corrections, treebank []align.Passage
}

func (st student) loss(s *tensor.Scope, b batch, selfLabels float64) *tensor.Tensor {
	loss := s.Zeros(tensor.Float32, 1)
	add := func(weight float64, term func() *tensor.Tensor) {
		if weight > 0 {
			loss = s.Add(loss, s.Scale(term(), weight))
		}
	}
	addLabelled := func(weight float64, labelled []align.Passage) {
		if weight > 0 && len(labelled) > 0 {
			add(weight, st.Study(s, labelled).EntityLoss)
		}
	}
	stream := st.Study(s, b.stream)
	add(selfLabels, stream.EntityLoss)
	addLabelled(st.Replay, b.replay)
	addLabelled(st.Corrections, b.corrections)

	var source network.Features
	if len(b.treebank) > 0 {
		treebank := st.Study(s, b.treebank)
		add(st.Parsing, treebank.SyntaxLoss)
		add(st.Anchor, treebank.EntityLoss)
		source = treebank.Features()
	} else {
		source = network.SavedTreebank(s, st.parent)
	}
	if len(source) > 0 {
		add(st.MMD, func() *tensor.Tensor {
			return network.Discrepancy(s, source, stream.Features(), network.TrainingVectors)
		})
	}
	return loss
}

func (st student) save(ctx context.Context) (*bundle.Bundle, error) {
	manifest := st.parent.Manifest
	manifest.Parent, manifest.Scores = st.parent.Version, nil
	treebank := train.Draw(train.Cut(st.Prepare, st.treebank), measuredPieces, st.random)
	source := func(s *tensor.Scope) network.Features { return readSource(s, st.Network, treebank, st.parent) }
	return train.Seal(ctx, st.Tagger, manifest, st.stream, source, st.random)
}
