package consumers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/segmentio/kafka-go"

	"spanstream/config"
	"spanstream/internal/broker"
)

// leaveWait bounds saying goodbye. kafka-go can't be interrupted while it joins
// or dials, and a member that just goes only delays the next rebalance.
const leaveWait = 2 * time.Second

// Group is this process's membership of the consumer group on the input topic.
type Group struct {
	// ClientID, if set before Run, is what [Group.ClientIDs] shows other members of this one.
	ClientID string

	cfg     config.Config
	client  *broker.Client
	log     *slog.Logger
	metrics metrics
	reading atomic.Bool
	// original is how many partitions the topic had when Run began, if it starts from the latest.
	original int32
}

// NewGroup returns a member that joins when it is run.
func NewGroup(cfg config.Config, client *broker.Client, log *slog.Logger, registerer prometheus.Registerer) *Group {
	return &Group{cfg: cfg, client: client, log: log, metrics: newMetrics(registerer)}
}

// Reading reports whether the member has joined and knows where to read each
// of its partitions. It may have been given none.
func (g *Group) Reading() bool { return g.reading.Load() }

// Run calls serve for each partition that it is given, each on its own
// goroutine, and commits what they acknowledge. One generation's calls all
// return before the next one's start. Run ends with the first error from serve,
// or once ctx has ended and the partitions have drained.
func (g *Group) Run(ctx context.Context, serve func(*Claim) error) error {
	start := kafka.FirstOffset
	if g.cfg.StartFrom == "latest" {
		var err error
		if g.original, err = Partitions(ctx, g.client, g.cfg.Topics.Input); err != nil {
			return nil // only ctx ends the attempts
		}
		start = kafka.LastOffset
	}
	dialer := g.client.Dialer()
	dialer.ClientID = cmp.Or(g.ClientID, dialer.ClientID)
	member, err := kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID:                    g.cfg.Group,
		Brokers:               g.cfg.Brokers,
		Dialer:                dialer,
		Topics:                []string{g.cfg.Topics.Input},
		StartOffset:           start,
		SessionTimeout:        g.cfg.SessionTimeout,
		HeartbeatInterval:     g.cfg.SessionTimeout / 10,
		JoinGroupBackoff:      time.Second,
		WatchPartitionChanges: true,
		ErrorLogger: kafka.LoggerFunc(func(format string, args ...any) {
			g.log.Debug("consumer group", "detail", fmt.Sprintf(format, args...))
		}),
	})
	if err != nil {
		return err
	}
	defer leave(member)

	for {
		generation, err := g.join(ctx, member)
		if err != nil {
			return nil // only ctx ends the attempts, and nothing is in flight
		}
		done := make(chan error, 1)
		generation.Start(func(current context.Context) { done <- g.serveGeneration(ctx, current, generation, serve) })
		switch err := <-done; {
		case ctx.Err() != nil:
			return err
		case errors.Is(err, errUnsettled):
			g.log.Warn("gave up partitions", "error", err)
		case err != nil:
			return err
		}
	}
}

// startOf returns where to read a partition from. One that was added while this member ran
// holds only later posts, so none is to be skipped. Commits on other partitions are no
// such proof: at a group's first start, another member may just have been quicker.
func (g *Group) startOf(assigned kafka.PartitionAssignment) int64 {
	if assigned.Offset == kafka.LastOffset && int32(assigned.ID) >= g.original {
		return kafka.FirstOffset
	}
	return assigned.Offset
}

func (g *Group) join(ctx context.Context, member *kafka.ConsumerGroup) (generation *kafka.Generation, err error) {
	err = g.client.Retry(ctx, "joining group "+g.cfg.Group, func() error {
		if generation, err = member.Next(ctx); err != nil {
			return err
		}
		// Without its topic, kafka-go ends each generation at once and rejoins with no pause.
		if _, err = g.client.Leaders(ctx, g.cfg.Topics.Input); err != nil {
			generation.Start(func(context.Context) {}) // returning ends it, so that Next has another to give
		}
		return err
	})
	return generation, err
}

func leave(member *kafka.ConsumerGroup) {
	left := make(chan struct{})
	go func() {
		_ = member.Close()
		close(left)
	}()
	select {
	case <-left:
	case <-time.After(leaveWait):
	}
}
