package broker

import (
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/createtopics"
)

// Topic is how to make a topic. What it leaves out is the broker's default.
type Topic struct {
	Name       string
	Partitions int32
	Configs    map[string]string
}

// Ensure makes those of the topics that are missing, and leaves the others as
// they are. The client must know all topics.
func (c *Client) Ensure(ctx context.Context, topics ...Topic) error {
	known, err := c.Topics(ctx)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(slices.Clone(topics), func(topic Topic) bool { return slices.Contains(known, topic.Name) })
	if len(missing) == 0 {
		return nil
	}
	return c.create(ctx, missing)
}

func (c *Client) create(ctx context.Context, topics []Topic) error {
	const brokerDefault = -1
	request := &createtopics.Request{TimeoutMs: int32(RequestTimeout.Milliseconds() / 2)}
	var names []string
	for _, topic := range topics {
		wanted := createtopics.RequestTopic{Name: topic.Name, NumPartitions: brokerDefault, ReplicationFactor: brokerDefault}
		if topic.Partitions > 0 {
			wanted.NumPartitions = topic.Partitions
		}
		for name, value := range topic.Configs {
			wanted.Configs = append(wanted.Configs, createtopics.RequestConfig{Name: name, Value: value})
		}
		request.Topics, names = append(request.Topics, wanted), append(names, topic.Name)
	}
	response, err := Do[*createtopics.Response](ctx, c, request)
	if err != nil {
		return fmt.Errorf("creating topics: %w", err)
	}
	for _, topic := range response.Topics {
		// Another replica may have been quicker.
		if code := kafka.Error(topic.ErrorCode); code != 0 && code != kafka.TopicAlreadyExists {
			return fmt.Errorf("creating topic %s: %w", topic.Name, code)
		}
		if err := patiently(ctx, func() error { _, err := c.Leaders(ctx, topic.Name); return err }); err != nil {
			return err
		}
	}
	c.log.Info("created topics", "topics", names)
	return nil
}
