package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// against has two builds of the stage take turns. The machine's speed wanders,
// so each turn is compared with its neighbour, and who goes first alternates.
func against(ctx context.Context, b *bench) error {
	if *other == "" {
		return errors.New("name the other build with -against")
	}
	if err := compareStarts(ctx, b.model); err != nil {
		return err
	}
	rival, err := startRig(ctx, *other, b.model, noRepeats)
	if err != nil { // a build without the cache refuses its setting
		rival, err = startRig(ctx, *other, b.model)
	}
	if err != nil {
		return err
	}
	defer rival.close()
	for _, w := range []workload{b.tweets, b.abstracts} {
		if _, err := rival.burst(ctx, w); err != nil {
			return err
		}
		rigs := [2]*rig{b.rig, rival}
		rates, err := compareSpeeds(ctx, rigs, "the other build's speed", func() workload { return w })
		if err == nil {
			err = compareLatencies(ctx, rigs, w, rates)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inTurns calls work for each of so many contenders in each turn, every other time backwards.
func inTurns(contenders int, work func(contender int) error) error {
	for n := range *turns {
		for i := range contenders {
			if n%2 == 1 {
				i = contenders - 1 - i
			}
			if err := work(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func compareStarts(ctx context.Context, model string) error {
	var seconds [2][]float64
	err := inTurns(2, func(i int) error {
		r, err := startRig(ctx, [2]string{*binary, *other}[i], model)
		if err == nil {
			seconds[i] = append(seconds[i], r.readyIn.Seconds())
			r.close()
		}
		return err
	})
	if err == nil {
		fmt.Printf("It is ready in %.2f s, and the other build in %.2f s (medians of %d starts).\n", median(seconds[0]), median(seconds[1]), *turns)
	}
	return err
}

// compareSpeeds returns each stage's posts a second. next gives each turn's posts.
func compareSpeeds(ctx context.Context, rigs [2]*rig, yardstick string, next func() workload) ([2]float64, error) {
	var rates [2][]float64
	var w workload
	err := inTurns(2, func(i int) error {
		if len(rates[0]) == len(rates[1]) {
			w = next()
		}
		took, err := rigs[i].run(ctx, w)
		rates[i] = append(rates[i], float64(len(w.examples))/took.Seconds)
		return err
	})
	if err != nil {
		return [2]float64{}, err
	}
	ratios := make([]float64, *turns)
	for n := range ratios {
		ratios[n] = rates[0][n] / rates[1][n]
	}
	fmt.Printf("\nOn %s it has %.3f times %s (the median of %d pairs of turns; %.2f to %.2f).\n",
		w.kind, median(ratios), yardstick, len(ratios), slices.Min(ratios), slices.Max(ratios))
	return [2]float64{median(rates[0]), median(rates[1])}, nil
}

// compareLatencies gives each build half of what it can serve, and this build also the other's load.
// Bursts decide a p99, so within a turn all get the same posts in the same bursts, and each turn has other bursts.
func compareLatencies(ctx context.Context, rigs [2]*rig, w workload, rates [2]float64) error {
	loads := []struct {
		name string
		rig  *rig
		rate float64
		turn uint64
		all  latencies
	}{
		{name: "This build at half load", rig: rigs[0], rate: rates[0] / 2},
		{name: "The other build at half load", rig: rigs[1], rate: rates[1] / 2},
		{name: "This build at the other's load", rig: rigs[0], rate: rates[1] / 2},
	}
	posts := int(rates[1] * turnTime.Seconds())
	err := inTurns(len(loads), func(i int) error {
		load := &loads[i]
		load.turn++
		answers, err := load.rig.loadSeeded(ctx, load.rate, load.turn, w.until(func(index int) bool { return index >= posts }))
		load.all = append(load.all, latenciesOf(answers, w.domain)...)
		return err
	})
	for i := 0; i < len(loads) && err == nil; i++ {
		fmt.Printf("%s, %.1f posts a second: %s.\n", loads[i].name, loads[i].rate, loads[i].all)
	}
	return err
}
