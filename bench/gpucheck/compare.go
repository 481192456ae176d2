package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"spanstream/model/align"
	"spanstream/model/network"
	"spanstream/model/tensor"
)

// leastScore lets most spans through, untrained as the networks are.
const leastScore = 1e-4

// observation is what a network did on one device.
type observation struct {
	scores     map[[3]int]float32 // the best of each span, by passage, start and end
	pooled     []float32
	loss, gain float64 // before a training step, and how much lower after it
}

func observe(ctx context.Context, subject subject, options tensor.Options) (o observation, err error) {
	thread, err := tensor.NewThread(options)
	if err != nil {
		return o, err
	}
	defer thread.Close()
	for _, toServe := range []bool{true, false} {
		err = errors.Join(err, thread.Do(ctx, func(s *tensor.Scope) error {
			n, err := subject.build(s, toServe)
			if err != nil {
				return err
			}
			defer n.Free()
			var batch []align.Passage
			for _, example := range tweets(6) {
				batch = append(batch, align.Passages(n.Prepare(example.Text), example)...)
			}
			if toServe {
				return o.infer(s, n, batch)
			}
			return o.learn(s, n, batch)
		}))
	}
	return o, err
}

func (o *observation) infer(s *tensor.Scope, n network.Network, batch []align.Passage) error {
	findings, err := n.Find(s, align.Unlabelled(batch), leastScore)
	o.scores = map[[3]int]float32{}
	for i, finding := range findings {
		o.pooled = append(o.pooled, finding.Pooled...)
		for _, span := range finding.Candidates {
			place := [3]int{i, span.Start, span.End}
			o.scores[place] = max(o.scores[place], span.Score)
		}
	}
	if err == nil && len(o.scores) == 0 {
		return errors.New("it found no span to compare")
	}
	return err
}

// learn takes one step on all the terms that training and rounds use.
func (o *observation) learn(s *tensor.Scope, n network.Network, batch []align.Passage) error {
	const rate = 1e-4
	loss := func(s *tensor.Scope) *tensor.Tensor {
		source, target := n.Study(s, batch[:len(batch)/2]), n.Study(s, batch[len(batch)/2:])
		return s.Add(s.Add(source.SyntaxLoss(), target.EntityLoss()), network.Discrepancy(s, source.Features(), target.Features(), network.TrainingVectors))
	}
	optimizer := tensor.NewAdamW(s, n.Trainable(), 0, 1)
	defer optimizer.Moments.Free()
	o.loss = s.Backward(0, loss)
	if err := optimizer.Step(1, func(string) float64 { return rate }); err != nil {
		return err
	}
	if o.gain = o.loss - s.Backward(0, loss); !(o.gain > 0) {
		return fmt.Errorf("a training step took the loss from %v to %v", o.loss, o.loss-o.gain)
	}
	return nil
}

// gaps are differences between two observations, each as a share of the first's size.
type gaps struct{ scores, vectors, loss, gain float64 }

// A card may compute an fp32 LSTM in TF32, which has 10 bits.
var tolerances = map[tensor.DType]gaps{
	tensor.Float32:  {0.01, 0.005, 0.002, 0.02},
	tensor.BFloat16: {0.1, 0.05, 0.02, 0.25},
}

func compare(want, got observation) gaps {
	var wanted, found []float32
	for place, score := range want.scores {
		wanted, found = append(wanted, score), append(found, got.scores[place])
	}
	for place, score := range got.scores {
		if _, expected := want.scores[place]; !expected {
			wanted, found = append(wanted, 0), append(found, score)
		}
	}
	return gaps{distance(wanted, found), distance(want.pooled, got.pooled), math.Abs(got.loss/want.loss - 1), math.Abs(got.gain/want.gain - 1)}
}

func distance(want, got []float32) float64 {
	if len(want) != len(got) {
		return math.Inf(1)
	}
	var size, gap float64
	for i, value := range want {
		size, gap = size+float64(value*value), gap+float64((value-got[i])*(value-got[i]))
	}
	return math.Sqrt(gap / size)
}

func (g gaps) String() string {
	return fmt.Sprintf("scores %.2g, vectors %.2g, loss %.2g, a step's gain %.2g", g.scores, g.vectors, g.loss, g.gain)
}

func (g gaps) within(most gaps) error {
	if g.scores <= most.scores && g.vectors <= most.vectors && g.loss <= most.loss && g.gain <= most.gain {
		return nil
	}
	return fmt.Errorf("it differs from the CPU by %s, and may by %s", g, most)
}
