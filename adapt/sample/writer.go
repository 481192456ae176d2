package sample

import (
	"context"
	"encoding/json"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"spanstream/config"
	"spanstream/internal/broker"
	"spanstream/producers"
	"spanstream/wire"
)

// queueLength holds all that the stage delivers while one write is under way.
const queueLength = 8192

// Writer puts posts on the samples topic.
type Writer struct {
	cfg     config.Config
	queue   chan offer
	filters map[string]*filter
	fates   *prometheus.CounterVec
}

// offer is a post, or if flushed is set, a request to be told when all before it are written.
type offer struct {
	domain, text string
	flushed      chan struct{}
}

// NewWriter returns a Writer that queues posts until it is run.
func NewWriter(cfg config.Config, registerer prometheus.Registerer) *Writer {
	return &Writer{
		cfg: cfg, queue: make(chan offer, queueLength), filters: map[string]*filter{},
		fates: promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{
			Name: "spanstream_samples_total", Help: "Posts offered to the sample, by what became of them.",
		}, []string{"domain", "outcome"}),
	}
}

// Offer never waits: if the topic can't keep up, the post is left out and counted.
func (w *Writer) Offer(domain, text string) {
	if !w.cfg.Adapt.Sample.Enabled {
		return
	}
	select {
	case w.queue <- offer{domain: domain, text: cut(text)}:
	default:
		w.fates.WithLabelValues(domain, dropped).Inc()
	}
}

// Flush waits until all posts offered so far are written or left out. It fails only when ctx ends.
func (w *Writer) Flush(ctx context.Context) error {
	flushed := make(chan struct{})
	select {
	case w.queue <- offer{flushed: flushed}:
	case <-ctx.Done():
	}
	select {
	case <-flushed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Run writes until ctx ends. It doesn't linger for a batch, so that a post's
// sample is on its way as early as its event.
func (w *Writer) Run(ctx context.Context, client *broker.Client) {
	for {
		select {
		case first := <-w.queue:
			batch := []offer{first}
			for range len(w.queue) {
				batch = append(batch, <-w.queue)
			}
			if w.write(ctx, client, batch) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (w *Writer) write(ctx context.Context, client *broker.Client, batch []offer) error {
	var messages []producers.Message
	for _, o := range batch {
		if o.flushed != nil {
			continue
		}
		if w.filters[o.domain] == nil {
			w.filters[o.domain] = &filter{size: w.cfg.Adapt.Sample.Size, retention: w.cfg.Adapt.Sample.Retention}
		}
		if fate := w.filters[o.domain].judge(o.text, time.Now()); fate != kept {
			w.fates.WithLabelValues(o.domain, fate).Inc()
			continue
		}
		value, _ := json.Marshal(wire.Sample{Schema: wire.SchemaVersion, Text: o.text}) // any string encodes
		messages = append(messages, producers.Message{Topic: w.cfg.SamplesTopic(), Key: []byte(o.domain), Value: value})
	}
	tooLarge, err := producers.Write(ctx, client, messages)
	if err != nil {
		return err
	}
	for i, message := range messages {
		fate := kept
		if len(tooLarge) > 0 && tooLarge[0] == i {
			fate, tooLarge = dropped, tooLarge[1:]
		}
		w.fates.WithLabelValues(string(message.Key), fate).Inc()
	}
	for _, o := range batch {
		if o.flushed != nil {
			close(o.flushed)
		}
	}
	return nil
}
