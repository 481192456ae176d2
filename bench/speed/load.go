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

// latencies are in seconds.
type latencies []float64

// at returns a percentile in milliseconds.
func (l latencies) at(percent int) string {
	if len(l) == 0 {
		return ""
	}
	slices.Sort(l)
	return fmt.Sprintf("%.0f", 1000*l[min(len(l)*percent/100, len(l)-1)])
}

func (l latencies) String() string {
	return fmt.Sprintf("p50 %s ms, p99 %s ms, the longest %s ms, over %d posts", l.at(50), l.at(99), l.at(100), len(l))
}

// stamp travels in a post's meta. Latency counts from when the post was due,
// so a generator that falls behind hides nothing.
type stamp struct {
	Due   time.Time `json:"due"`
	Index int       `json:"index"`
	Last  bool      `json:"last,omitempty"`
}

type entity struct {
	Start, End int // in code points
	Type       string
}

// answer is a post's event.
type answer struct {
	Meta     stamp
	Domain   string
	Entities []entity
	latency  float64
}

// source gives the post of each index, and says which is the last.
type source func(index int) (domain, text string, last bool)

// until goes through the workload again and again.
func (w workload) until(last func(index int) bool) source {
	return func(i int) (string, string, bool) { return w.domain, w.examples[i%len(w.examples)].Text, last(i) }
}

func (r *rig) burst(ctx context.Context, w workload) ([]answer, error) {
	return r.load(ctx, 0, w.until(func(i int) bool { return i == len(w.examples)-1 }))
}

// load sends posts at random moments, rate a second on average or all at once if
// rate is 0, and returns every one's event.
func (r *rig) load(ctx context.Context, rate float64, posts source) ([]answer, error) {
	return r.loadSeeded(ctx, rate, 1, posts)
}

// loadSeeded is load with the moments that a seed gives. At another rate they are the same, only stretched.
func (r *rig) loadSeeded(ctx context.Context, rate float64, seed uint64, posts source) ([]answer, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		random, due := rand.New(rand.NewPCG(seed, 1)), time.Now()
		for i := 0; ctx.Err() == nil; i++ {
			if rate > 0 {
				due = due.Add(time.Duration(random.ExpFloat64() / rate * float64(time.Second)))
				time.Sleep(time.Until(due))
			}
			domain, text, last := posts(i)
			value, err := json.Marshal(map[string]any{"domain": domain, "text": text, "meta": stamp{due, i, last}})
			if err != nil {
				return err
			}
			if last {
				return r.client.ProduceSync(ctx, &kgo.Record{Value: value}).FirstErr()
			}
			r.client.Produce(ctx, &kgo.Record{Value: value}, nil)
		}
		return ctx.Err()
	})
	var answers []answer
	group.Go(func() error {
		for expected := -1; expected < 0 || len(answers) < expected; {
			patience, cancel := context.WithTimeout(ctx, 2*time.Minute)
			fetches := r.client.PollFetches(patience)
			cancel()
			if err := fetches.Err(); err != nil {
				return fmt.Errorf("after %d events: %w; the stage's log ends:\n%s", len(answers), err, r.stage.LogTail())
			}
			for record := range fetches.RecordsAll() {
				var a answer
				if err := json.Unmarshal(record.Value, &a); err != nil {
					return err
				}
				a.latency = time.Since(a.Meta.Due).Seconds()
				if answers = append(answers, a); a.Meta.Last {
					expected = a.Meta.Index + 1
				}
			}
		}
		return nil
	})
	err := group.Wait()
	return answers, err
}

func latenciesOf(answers []answer, domain string) (l latencies) {
	for _, a := range answers {
		if a.Domain == domain {
			l = append(l, a.latency)
		}
	}
	return l
}
