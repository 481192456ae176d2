// Stage measures bin/spanstream from Kafka to Kafka, beside the transformers
// pipeline. The stage, the broker and this load generator are separate processes
// on the same cores. Run it on a quiet machine, through `make bench`.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"spanstream/model/bundle"
	"spanstream/model/corpus"
)

var (
	binary    = flag.String("binary", "bin/spanstream", "the stage to measure")
	python    = flag.String("python", "", "a Python with torch and transformers; without it the peer is left out")
	modelName = flag.String("model", "dadp-fast", "the model to serve")
	corpusRef = flag.String("corpus", "wnut17/train", "the posts to send: the first 1,500 of this corpus")
	parts     = flag.String("parts", "speed,round,memory", "what to measure")
	soakPosts = flag.Int("posts", 200_000, "posts in the memory run")
	brokerDir = flag.String("be-broker", "", "run only the broker, with its log in this folder")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	run := measure
	if *brokerDir != "" {
		run = beBroker
	}
	if err := run(ctx); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context) error {
	examples, err := corpus.Load(ctx, *corpusRef, os.Stderr)
	if err != nil {
		return err
	}
	var tweets []string
	for _, example := range examples[:min(len(examples), 1500)] {
		tweets = append(tweets, example.Text)
	}
	rig, err := startRig(ctx, tweets)
	if err != nil {
		return err
	}
	defer rig.close()
	if _, err := rig.load(ctx, len(tweets), 0); err != nil { // to warm up
		return err
	}
	wanted := strings.Split(*parts, ",")
	if slices.Contains(wanted, "speed") {
		if err := measureSpeed(ctx, rig, slices.Contains(wanted, "round")); err != nil {
			return err
		}
	}
	if slices.Contains(wanted, "memory") {
		return measureMemory(ctx, rig)
	}
	return nil
}

func measureSpeed(ctx context.Context, rig *rig, withRound bool) error {
	const passes, halfLoadSeconds = 3, 30
	words := float64(len(strings.Fields(strings.Join(rig.texts, " "))))
	started := time.Now()
	if _, err := rig.load(ctx, passes*len(rig.texts), 0); err != nil {
		return err
	}
	seconds := time.Since(started).Seconds() / passes
	postsPerSecond := float64(len(rig.texts)) / seconds
	fmt.Printf("spanstream, Kafka to Kafka: %.0f words/s, %.0f posts/s\n", words/seconds, postsPerSecond)

	if *python != "" {
		peer, err := timePeer(ctx, rig.texts)
		if err != nil {
			return err
		}
		for _, setting := range slices.Sorted(maps.Keys(peer)) {
			fmt.Printf("transformers pipeline, %s: %.0f words/s; spanstream is %.2f times that\n", setting, words/peer[setting], peer[setting]/seconds)
		}
	}

	rate := postsPerSecond / 2
	usual, err := rig.load(ctx, int(halfLoadSeconds*rate), rate)
	if err != nil {
		return err
	}
	fmt.Printf("at half load: %s, %d MB resident\n", usual, rig.residentMB("VmRSS"))
	if withRound {
		return measureRound(ctx, rig, rate)
	}
	return nil
}

func timePeer(ctx context.Context, texts []string) (seconds map[string]float64, err error) {
	b, err := bundle.OpenFor(*modelName, "social")
	if err != nil {
		return nil, err
	}
	input, err := json.Marshal(texts)
	if err != nil {
		return nil, err
	}
	peer := exec.CommandContext(ctx, *python, "bench/peer.py", b.Encoder.Name)
	peer.Stdin, peer.Stderr = bytes.NewReader(input), os.Stderr
	output, err := peer.Output()
	if err != nil {
		return nil, fmt.Errorf("the peer: %w", err)
	}
	return seconds, json.Unmarshal(output, &seconds)
}

// measureRound keeps the load on through a round and a few seconds past its swap.
func measureRound(ctx context.Context, rig *rig, rate float64) error {
	var report struct{ Outcome string }
	var roundErr error
	started, over := time.Now(), make(chan struct{})
	go func() {
		defer close(over)
		var output []byte
		output, roundErr = exec.CommandContext(ctx, *binary, "adapt", "run", "--wait", "--json", "--domain", "social", "--admin", rig.admin).Output()
		if roundErr == nil {
			roundErr = json.Unmarshal(output, &report)
		}
		time.Sleep(5 * time.Second)
	}()
	during, err := rig.loadUntil(ctx, rate, func(int) bool {
		select {
		case <-over:
			return true
		default:
			return false
		}
	})
	if <-over; err != nil || roundErr != nil {
		return fmt.Errorf("load: %v; round: %v", err, roundErr)
	}
	fmt.Printf("through a round (%s, %s): %s, %d MB resident afterwards\n",
		report.Outcome, time.Since(started).Round(time.Second), during, rig.residentMB("VmRSS"))
	return nil
}

func measureMemory(ctx context.Context, rig *rig) error {
	const readings = 10
	rig.novel = true
	for i := range readings {
		if _, err := rig.load(ctx, *soakPosts/readings, 0); err != nil {
			return err
		}
		fmt.Printf("after %d posts: %d MB resident, %d MB at the peak\n", (i+1)**soakPosts/readings, rig.residentMB("VmRSS"), rig.residentMB("VmHWM"))
	}
	return nil
}
