package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"spanstream/model/corpus"
)

// precision times `tag` on all of WNUT17 test.
func precision(ctx context.Context, b *bench) error {
	examples, err := corpus.Load(ctx, "wnut17/test", os.Stderr)
	if err != nil {
		return err
	}
	w := workload{domain: b.tweets.domain, examples: examples}
	exact, err := timeTag(ctx, b.model, "fp32", w)
	if err != nil {
		return err
	}
	rounded, err := timeTag(ctx, b.model, "int8", w)
	if err != nil {
		return err
	}
	fmt.Printf("\n`tag` on WNUT17 test, start-up aside: %.0f words/s and F1 %s in int8, %.0f and %s in fp32; %.2f times as fast.\n",
		rounded.rate(), f1(w, rounded.Entities), exact.rate(), f1(w, exact.Entities), rounded.rate()/exact.rate())
	return nil
}

// timeTag starts its clock once a first post has come back.
func timeTag(ctx context.Context, model, precision string, w workload) (t turn, err error) {
	tag := exec.CommandContext(ctx, *binary, "tag", "--model", model, "--precision", precision, "--domain", w.domain)
	tag.Stderr = os.Stderr
	in, inErr := tag.StdinPipe()
	out, outErr := tag.StdoutPipe()
	if err := errors.Join(inErr, outErr, tag.Start()); err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, tag.Wait()) }()
	send := func(text string) { _ = json.NewEncoder(in).Encode(map[string]string{"text": text}) } // a failure shows as a missing event
	events := json.NewDecoder(bufio.NewReader(out))
	send("A post to wait for.")
	if err := events.Decode(&answer{}); err != nil {
		return t, errors.Join(err, in.Close())
	}
	started := time.Now()
	go func() {
		for _, text := range w.texts() {
			send(text)
		}
		_ = in.Close()
	}()
	for range w.examples {
		var a answer
		if err := events.Decode(&a); err != nil {
			return t, err
		}
		t.Entities = append(t.Entities, a.Entities)
	}
	t.Words, t.Seconds = float64(w.words()), time.Since(started).Seconds()
	return t, nil
}
