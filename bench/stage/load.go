package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

type latencies []time.Duration

func (l latencies) String() string {
	slices.Sort(l)
	return fmt.Sprintf("p50 %.1f ms, p99 %.1f ms over %d posts", l[len(l)/2].Seconds()*1000, l[len(l)*99/100].Seconds()*1000, len(l))
}

// stamp travels in a post's meta. Latency counts from when the post was due,
// so a generator that falls behind hides nothing.
type stamp struct {
	Due  time.Time `json:"due"`
	Last bool      `json:"last,omitempty"`
}

func (r *rig) load(ctx context.Context, posts int, rate float64) (latencies, error) {
	return r.loadUntil(ctx, rate, func(sent int) bool { return sent >= posts })
}

// loadUntil sends posts at random moments, rate a second on average or all at
// once if rate is 0, and waits for every one's event.
func (r *rig) loadUntil(ctx context.Context, rate float64, enough func(sent int) bool) (latencies, error) {
	group, ctx := errgroup.WithContext(ctx)
	total := make(chan int, 1)
	group.Go(func() error {
		random, due := rand.New(rand.NewPCG(1, 1)), time.Now()
		for sent := 1; ctx.Err() == nil; sent++ {
			if rate > 0 {
				due = due.Add(time.Duration(random.ExpFloat64() / rate * float64(time.Second)))
				time.Sleep(time.Until(due))
			}
			last := enough(sent)
			value, err := json.Marshal(map[string]any{"text": r.nextText(), "meta": stamp{due, last}})
			if err != nil {
				return err
			}
			if last {
				total <- sent
				return r.client.ProduceSync(ctx, &kgo.Record{Value: value}).FirstErr()
			}
			r.client.Produce(ctx, &kgo.Record{Value: value}, nil)
		}
		return ctx.Err()
	})
	var seen latencies
	group.Go(func() error {
		for expected := -1; expected < 0 || len(seen) < expected; {
			patience, cancel := context.WithTimeout(ctx, time.Minute)
			fetches := r.client.PollFetches(patience)
			cancel()
			if err := fetches.Err(); err != nil {
				return fmt.Errorf("after %d events: %w", len(seen), err)
			}
			for record := range fetches.RecordsAll() {
				var event struct{ Meta stamp }
				if err := json.Unmarshal(record.Value, &event); err != nil {
					return err
				}
				if seen = append(seen, time.Since(event.Meta.Due)); event.Meta.Last {
					expected = <-total
				}
			}
		}
		return nil
	})
	err := group.Wait()
	return seen, err
}

func (r *rig) nextText() string {
	r.sent++
	text := r.texts[r.sent%len(r.texts)]
	if r.novel && r.sent%4 == 0 {
		return fmt.Sprintf("%s #n%d", text, r.sent)
	}
	return text
}
