package consumers

import (
	"context"
	"errors"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/segmentio/kafka-go/protocol/offsetfetch"

	"spanstream/internal/broker"
)

// Bounds returns a partition's first offset and the one after its last committed
// record. It fails only when ctx ends.
func Bounds(ctx context.Context, client *broker.Client, topic string, partition int32) (first, end int64, err error) {
	err = client.Retry(ctx, "finding the ends of "+topic, func() (err error) {
		if first, err = listOffset(ctx, client, topic, partition, kafka.FirstOffset, readCommitted); err == nil {
			end, err = listOffset(ctx, client, topic, partition, kafka.LastOffset, readCommitted)
		}
		return err
	})
	return first, end, err
}

// Partitions returns how many partitions a topic has. It fails only when ctx ends.
func Partitions(ctx context.Context, client *broker.Client, topic string) (count int32, err error) {
	err = client.Retry(ctx, "finding the partitions of "+topic, func() error {
		leaders, err := client.Leaders(ctx, topic)
		count = int32(len(leaders))
		return err
	})
	return count, err
}

// ClientIDs returns the client id of each of the group's members. It needn't have joined.
func (g *Group) ClientIDs(ctx context.Context) ([]string, error) {
	response, err := broker.Do[*describegroups.Response](ctx, g.client, &describegroups.Request{Groups: []string{g.cfg.Group}})
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, group := range response.Groups {
		if err := groupError(group.ErrorCode); err != nil {
			return nil, err
		}
		for _, member := range group.Members {
			ids = append(ids, member.ClientID)
		}
	}
	return ids, nil
}

// CatchUp waits until the group's members have, between them, committed all that
// its topic holds now. It fails only when ctx ends.
func (g *Group) CatchUp(ctx context.Context) error {
	count, err := Partitions(ctx, g.client, g.cfg.Topics.Input)
	if err != nil {
		return err
	}
	for partition := range count {
		first, end, err := Bounds(ctx, g.client, g.cfg.Topics.Input, partition)
		for err == nil && first < end {
			err = g.client.Retry(ctx, "reading the commits of "+g.cfg.Group, func() (err error) {
				first, err = g.committed(ctx, partition)
				return err
			})
			if first < end {
				select {
				case <-time.After(commitEvery):
				case <-ctx.Done():
					err = ctx.Err()
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// committed is negative if there is no commit.
func (g *Group) committed(ctx context.Context, partition int32) (int64, error) {
	response, err := broker.Do[*offsetfetch.Response](ctx, g.client, &offsetfetch.Request{
		GroupID: g.cfg.Group,
		Topics:  []offsetfetch.RequestTopic{{Name: g.cfg.Topics.Input, PartitionIndexes: []int32{partition}}},
	})
	if err != nil {
		return -1, err
	}
	if response.ErrorCode != 0 || len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return -1, groupError(response.ErrorCode)
	}
	answer := response.Topics[0].Partitions[0]
	return answer.CommittedOffset, groupError(answer.ErrorCode)
}

// groupError takes a group that doesn't exist yet for an empty one.
func groupError(code int16) error {
	if err := kafka.Error(code); code != 0 && !errors.Is(err, kafka.GroupIdNotFound) {
		return err
	}
	return nil
}
