package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// startPatience is how long start-up waits for a broker that is starting too.
var startPatience = 5 * time.Second

// check fails at start-up for what would otherwise show as a stage that sits
// idle: kafka-go gives a group no partitions and no error if a topic is missing.
func (c *Client) check(ctx context.Context, topics []string, create bool) error {
	var cluster *metadata.Response
	err := patiently(ctx, func() (err error) {
		cluster, err = Do[*metadata.Response](ctx, c, &metadata.Request{TopicNames: topics})
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("no Kafka broker answers at %s: %w\nSet --brokers, or run a broker with: spanstream serve --embedded",
			strings.Join(c.brokers, ","), err)
	}
	if err := c.checkAdvertised(ctx, cluster.Brokers); err != nil || len(topics) == 0 {
		return err
	}
	var missing []string
	var wanted []Topic
	for _, topic := range cluster.Topics {
		switch code := kafka.Error(topic.ErrorCode); code {
		case 0, kafka.LeaderNotAvailable:
		case kafka.UnknownTopicOrPartition:
			missing, wanted = append(missing, topic.Name), append(wanted, Topic{Name: topic.Name})
		default:
			return fmt.Errorf("topic %s can't be used: %w", topic.Name, code)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if !create {
		return fmt.Errorf("missing topics at %s: %s\nCreate them, or set topics.create (SPANSTREAM_TOPICS_CREATE=true) to have them made with the broker's defaults",
			strings.Join(c.brokers, ","), strings.Join(missing, ", "))
	}
	return c.create(ctx, wanted)
}

// checkAdvertised catches the usual fault of Kafka in a container: the first
// address answers, but the ones that it hands out can't be reached from here.
func (c *Client) checkAdvertised(ctx context.Context, brokers []metadata.ResponseBroker) error {
	err := errors.New("it lists no brokers")
	for _, broker := range brokers {
		var conn net.Conn
		address := net.JoinHostPort(broker.Host, strconv.Itoa(int(broker.Port)))
		if conn, err = (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("%s answers, but no broker that it advertises does: %w\nCheck the brokers' advertised.listeners",
		strings.Join(c.brokers, ","), err)
}

func patiently(ctx context.Context, attempt func() error) error {
	return backoff.Retry(attempt, policy(ctx, startPatience))
}
