package consumers

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	// commitEvery bounds how much a kill makes the next owner do again.
	commitEvery  = 200 * time.Millisecond
	measureEvery = 5 * time.Second
)

// ledger commits one generation's acknowledged offsets, and reports its lag.
type ledger struct {
	group      *Group
	generation *kafka.Generation
	claims     []*Claim
	inFlight   chan error // of a commit whose caller stopped waiting
}

// commit sends the offsets that have moved. Calls must not overlap.
func (l *ledger) commit(ctx context.Context) error {
	// An older commit that landed after this one would rewind it.
	if l.inFlight != nil {
		if _ = l.await(ctx); l.inFlight != nil {
			return ctx.Err()
		}
	}
	moved := map[int]int64{}
	for _, claim := range l.claims {
		if acked := claim.acked.Load(); acked != claim.committed.Load() {
			moved[int(claim.reader.partition)] = acked
		}
	}
	if len(moved) == 0 {
		return nil
	}
	// CommitOffsets takes no context, and a deadline must not wait for it.
	result := make(chan error, 1)
	l.inFlight = result
	go func() {
		err := l.generation.CommitOffsets(map[string]map[int]int64{l.group.cfg.Topics.Input: moved})
		for _, claim := range l.claims {
			if offset, ok := moved[int(claim.reader.partition)]; ok && err == nil {
				claim.committed.Store(offset)
			}
		}
		result <- err
	}()
	return l.await(ctx)
}

func (l *ledger) await(ctx context.Context) error {
	select {
	case err := <-l.inFlight:
		l.inFlight = nil
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *ledger) keepCommitting(ctx context.Context) {
	every(ctx, commitEvery, func() {
		_ = l.group.client.Retry(ctx, "committing offsets", func() error {
			defer l.reportLag()
			return l.commit(ctx)
		})
	})
}

// commitLast retries only what the same coordinator may yet accept. After any
// other error the connection or the membership is gone, and waiting would only
// hold up the rejoin.
func (l *ledger) commitLast(ctx context.Context) error {
	var last error
	_ = l.group.client.Retry(ctx, "committing offsets", func() error {
		last = l.commit(ctx)
		if code, ok := errors.AsType[kafka.Error](last); ok && code.Temporary() && code != kafka.NotCoordinatorForGroup {
			return last
		}
		return nil
	})
	return last
}

// keepMeasuring asks where the partitions end. Fetches say so too, but a stage
// that is stuck doesn't fetch, and that is when lag matters.
func (l *ledger) keepMeasuring(ctx context.Context) {
	every(ctx, measureEvery, func() {
		for _, claim := range l.claims {
			r := claim.reader
			if end, err := listOffset(ctx, r.client, r.topic, r.partition, kafka.LastOffset, readCommitted); err == nil {
				r.end.Store(end)
			}
		}
	})
}

func (l *ledger) reportLag() {
	for _, claim := range l.claims {
		lag := max(claim.reader.end.Load()-claim.committed.Load(), 0)
		l.group.metrics.lag.WithLabelValues(claim.reader.topic, strconv.Itoa(int(claim.reader.partition))).Set(float64(lag))
	}
}

// every runs do now and then at each interval, until ctx ends.
func every(ctx context.Context, interval time.Duration, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		do()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}
