package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"spanstream/bench/internal/usage"
	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/dadp"
	"spanstream/model/score"
)

// turn is what a contender did with a workload. A peer may stop early, and then counts what it finished.
type turn struct {
	Words, Seconds float64
	Pieces         int
	Latencies      latencies
	Entities       [][]entity // by text; nil without a trained head
	Setting        string
	peakMB         int
}

func (t turn) rate() float64 { return t.Words / t.Seconds }

type contender struct {
	name string
	run  func(context.Context, workload) (turn, error)
}

// field is the stage's rivals, and our own bare encoder if the model has one.
type field struct {
	rivals  []contender
	encoder *bareEncoder
	closers []func()
}

func (f *field) gather(ctx context.Context, b *bench) error {
	built, err := bundle.OpenFor(b.model, b.tweets.domain)
	if err != nil {
		return err
	}
	add := func(label, python, name string, windowPieces int) error {
		if python == "" {
			return nil
		}
		p, err := startPeer(ctx, python, name, built.Encoder.Name, windowPieces)
		if err == nil {
			f.rivals, f.closers = append(f.rivals, contender{label, p.run}), append(f.closers, p.close)
		}
		return err
	}
	if built.Network != dadp.Name {
		return add("spaCy", *spacyPython, "spacy", 0)
	}
	var architecture dadp.Architecture
	if err := json.Unmarshal(built.Architecture, &architecture); err != nil {
		return err
	}
	if f.encoder, err = openEncoder(ctx, built.Encoder.Name, architecture.WindowPieces, b.tweets); err != nil {
		return err
	}
	f.rivals, f.closers = append(f.rivals, contender{"our encoder", f.encoder.run}), append(f.closers, f.encoder.close)
	return cmp.Or(add("ONNX Runtime int8 encoder", *python, "onnx", architecture.WindowPieces), add("PyTorch bf16 encoder", *python, "pytorch:bf16", architecture.WindowPieces),
		add("transformers pipeline", *python, "pytorch:pipeline", 0))
}

func table(ctx context.Context, b *bench) error {
	f := &field{}
	defer func() {
		for _, closer := range f.closers {
			closer()
		}
	}()
	if err := f.gather(ctx, b); err != nil {
		return err
	}
	for _, w := range []*workload{&b.tweets, &b.abstracts} {
		if err := f.race(ctx, b.rig, w); err != nil {
			return err
		}
	}
	return nil
}

// race has the contenders take turns, and then tries the stage at half of what it served.
func (f *field) race(ctx context.Context, r *rig, w *workload) error {
	var atFull, atHalf cpuTimes
	var fullSeconds, peak float64
	contenders := append([]contender{{"the stage, Kafka to Kafka", func(ctx context.Context, w workload) (t turn, err error) {
		atFull.during(r, func() { t, err = r.run(ctx, w) })
		fullSeconds += t.Seconds
		return t, err
	}}}, f.rivals...)
	runs := make([][]turn, len(contenders))
	for range *turns {
		for i, c := range contenders {
			t, err := c.run(ctx, *w)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			runs[i] = append(runs[i], t)
		}
		if f.encoder != nil {
			measured, err := f.encoder.peak(ctx)
			if peak = max(peak, measured); err != nil {
				return err
			}
		}
	}
	medians := make([]turn, len(runs))
	for i, run := range runs {
		slices.SortFunc(run, func(a, b turn) int { return cmp.Compare(a.rate(), b.rate()) })
		medians[i] = run[len(run)/2]
	}

	stage := &medians[0]
	w.postsPerSecond = float64(len(w.examples)) / stage.Seconds
	var answers []answer
	var err error
	started := time.Now()
	atHalf.during(r, func() {
		answers, err = r.load(ctx, w.postsPerSecond/2, w.until(func(int) bool { return time.Since(started) > 4**turnTime }))
	})
	if err != nil {
		return err
	}
	halfSeconds := time.Since(started).Seconds()
	stage.Latencies, stage.peakMB = latenciesOf(answers, w.domain), usage.MemoryMB(r.stage.Pid, "VmHWM")

	fmt.Printf("\n| %d %s | words/s | slowest and fastest turn | the stage is | p50, ms | p99, ms | peak MB | F1 | of our kernel's best | setting |\n", len(w.examples), w.kind)
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |")
	for i, t := range medians {
		var share, peakMB string
		if t.Pieces > 0 {
			share = fmt.Sprintf("%.0f%%", 100*float64(t.Pieces*f.encoder.Operations())/t.Seconds/peak)
		}
		if t.peakMB > 0 {
			peakMB = fmt.Sprint(t.peakMB)
		}
		fmt.Printf("| %s | %.0f | %.0f, %.0f | %.2f× | %s | %s | %s | %s | %s | %s |\n", contenders[i].name, t.rate(), runs[i][0].rate(), runs[i][*turns-1].rate(),
			stage.rate()/t.rate(), t.Latencies.at(50), t.Latencies.at(99), peakMB, f1(*w, t.Entities), share, t.Setting)
	}
	fmt.Println("\nThe stage's latency is from Kafka to Kafka at half load. The others' is the time of one batch.")
	fmt.Printf("At full load %s.\nAt half load (%d posts) %s, with %d MB resident.\n", atFull.over(fullSeconds), len(answers), atHalf.over(halfSeconds), usage.MemoryMB(r.stage.Pid, "VmRSS"))
	if peak > 0 {
		fmt.Printf("Our int8 kernel alone does %.0f GOP/s, which is not the CPU's limit.\n", peak/1e9)
	}
	return nil
}

func (r *rig) run(ctx context.Context, w workload) (turn, error) {
	started := time.Now()
	answers, err := r.burst(ctx, w)
	t := turn{Seconds: time.Since(started).Seconds(), Words: float64(w.words()), Entities: make([][]entity, len(w.examples))}
	for _, a := range answers {
		t.Entities[a.Meta.Index] = a.Entities
	}
	return t, err
}

// spansOf turns offsets in code points into bytes.
func spansOf(text string, entities []entity) []model.Span {
	characters, spans := []rune(text), make([]model.Span, len(entities))
	for i, e := range entities {
		spans[i] = model.Span{Start: len(string(characters[:e.Start])), End: len(string(characters[:e.End])), Type: e.Type}
	}
	return spans
}

// f1 is empty for a contender that has no trained head, or none for these types.
func f1(w workload, found [][]entity) string {
	var table score.Table
	for i, entities := range found {
		table.Add(w.examples[i].Spans, spansOf(w.examples[i].Text, entities))
	}
	if table.Total().Right == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f", table.Total().F1())
}
