// Package pipeline is the stage. It batches posts for the model, keeps each
// partition's order, holds the input back when the model or the output is slow,
// and drains. TagLines runs the same code on a file.
//
// It imports consumers, producers, model, wire, config and internal/broker.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"spanstream/config"
	"spanstream/consumers"
	"spanstream/internal/broker"
	"spanstream/model"
	"spanstream/producers"
	"spanstream/wire"
)

// Stage reads posts from Kafka and writes their events and dead letters.
type Stage struct {
	// Observe, if set before Run, is shown each tagged post before its event is
	// written. Partitions call it at once, and it must not block. pooled is the
	// first passage's vector, or nil; it must be copied to be kept.
	Observe func(domain, version, text string, pooled []float32)

	engine   *engine
	client   *broker.Client
	group    *consumers.Group
	stopping atomic.Bool
	warnedAt atomic.Int64 // when a dead letter was last logged, in Unix seconds
}

// Connect checks the brokers and topics, and returns a stage for the registry's domains.
func Connect(ctx context.Context, cfg config.Config, models *model.Registry, log *slog.Logger, registerer prometheus.Registerer) (*Stage, error) {
	engine, err := newEngine(cfg, models, log, registerer)
	if err != nil {
		return nil, err
	}
	topics := []string{cfg.Topics.Input, cfg.Topics.Dead}
	for _, domain := range models.Domains() {
		topic := cfg.Topics.For(domain)
		if slices.Contains(topics[:2], topic) {
			return nil, fmt.Errorf("topics.entities would send the events of %s to %s, which is the input or dead-letter topic", domain, topic)
		}
		if !slices.Contains(topics, topic) {
			topics = append(topics, topic)
		}
	}
	client, err := broker.Connect(ctx, cfg, log, topics...)
	if err != nil {
		return nil, err
	}
	return &Stage{engine: engine, client: client, group: consumers.NewGroup(cfg, client, log, registerer)}, nil
}

// Run serves until ctx ends, then drains and disconnects. It fails if the model
// breaks, or if the drain couldn't settle all that it had begun to write. No
// post is lost either way. A stage runs once.
func (s *Stage) Run(ctx context.Context) error {
	defer s.client.Close()
	defer context.AfterFunc(ctx, func() {
		s.stopping.Store(true)
		s.engine.log.Info("draining", "deadline", s.engine.cfg.DrainTimeout)
	})()
	return s.engine.during(ctx, func(ctx context.Context) error {
		return s.group.Run(ctx, func(claim *consumers.Claim) error {
			return s.engine.serve(lane{
				intake:  claim.Fetching,
				wanted:  claim.Tagging,
				records: claim.Records,
				deliver: func(jobs []*job) error { return s.deliver(claim, jobs) },
			})
		})
	})
}

// Ready returns nil while the stage is serving, and otherwise why it isn't.
func (s *Stage) Ready() error {
	if s.stopping.Load() {
		return errors.New("draining")
	}
	if err := s.client.Trouble(); err != nil {
		return err
	}
	if !s.group.Reading() {
		return errors.New("joining the consumer group")
	}
	return nil
}

// deliver writes a run of one partition's jobs, and only then acknowledges them.
// Events go first, because one that is too large becomes a dead letter.
func (s *Stage) deliver(claim *consumers.Claim, jobs []*job) error {
	topics := s.engine.cfg.Topics
	var events, letters []producers.Message
	var tagged []*job
	for _, j := range jobs {
		if j.record.Gap || j.fault != nil {
			continue
		}
		event, err := s.engine.event(j)
		if err != nil {
			return fmt.Errorf("encoding the event of %s: %w", j.record.Source, err)
		}
		events, tagged = append(events, j.message(topics.For(j.post.Domain), event)), append(tagged, j)
		if s.Observe != nil {
			s.Observe(j.post.Domain, j.model.Version, j.post.Text, j.pooled)
		}
	}
	tooLarge, err := producers.Write(claim.Writing, s.client, events)
	if err != nil {
		return err
	}
	for _, i := range tooLarge {
		tagged[i].fault = wire.Faultf(wire.EventTooLarge, "%s refuses the event of %d bytes; raise its max.message.bytes",
			events[i].Topic, len(events[i].Value))
	}
	for _, j := range jobs {
		if j.fault != nil {
			letters = append(letters, producers.DeadLetter(j.message(topics.Dead, j.record.Value), j.record.Source, j.fault, j.record.Cut))
			s.noteDeadLetter(j)
		}
	}
	if _, err := producers.Write(claim.Writing, s.client, letters); err != nil {
		return err
	}
	s.engine.metrics.observeDelivery(jobs)
	claim.Ack(jobs[len(jobs)-1].record)
	return nil
}

// message builds a new record: the post's own topic and time must not carry over.
func (j *job) message(topic string, value []byte) producers.Message {
	return producers.Message{Topic: topic, Key: j.record.Key, Value: value, Headers: j.record.Headers, Spread: j.record.Source.Partition}
}

// noteDeadLetter logs one a second at most; the metric and the topic have them all.
func (s *Stage) noteDeadLetter(j *job) {
	if now := time.Now().Unix(); s.warnedAt.Swap(now) != now {
		s.engine.log.Warn("dead letter", "reason", j.fault.Reason, "source", j.record.Source.String())
	}
}
