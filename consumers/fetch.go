package consumers

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
	"github.com/twmb/franz-go/pkg/kmsg"

	"spanstream/internal/broker"
)

const (
	// A broker answers as soon as it has a record, so this only paces an idle partition.
	fetchWait = time.Second
	// A broker sends at least one whole batch, however large.
	fetchBytes       = 256 << 10
	maxResponseBytes = 256 << 20
)

// The isolation levels.
const (
	readUncommitted int8 = iota
	readCommitted
)

// fetched is a broker's answer for one partition, its batches still encoded.
type fetched = kmsg.FetchResponseTopicPartition

// fetchOnce asks for the committed records from offset on.
func fetchOnce(ctx context.Context, client *broker.Client, topic string, partition int32, offset int64, wait time.Duration) (*fetched, error) {
	response, err := broker.Do[*rawResponse](ctx, client, &rawFetch{Request: &fetch.Request{
		ReplicaID:      -1,
		MaxWaitTime:    int32(wait.Milliseconds()),
		MinBytes:       1,
		MaxBytes:       math.MaxInt32, // kfake forgets aborted transactions when this limit is the one reached
		IsolationLevel: readCommitted,
		SessionEpoch:   -1,
		Topics: []fetch.RequestTopic{{Topic: topic, Partitions: []fetch.RequestPartition{{
			Partition: partition, CurrentLeaderEpoch: -1, FetchOffset: offset, LogStartOffset: -1, PartitionMaxBytes: fetchBytes,
		}}}},
	}})
	switch {
	case err != nil:
		return nil, err
	case response.ErrorCode != 0:
		return nil, kafka.Error(response.ErrorCode)
	case len(response.Topics) == 0 && response.ThrottleMillis > 0:
		return nil, fmt.Errorf("a quota holds fetches back for %d ms", response.ThrottleMillis)
	case len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1:
		return nil, errors.New("the broker's answer is not for the partition that was fetched")
	}
	answer := &response.Topics[0].Partitions[0]
	if answer.ErrorCode != 0 {
		return nil, kafka.Error(answer.ErrorCode)
	}
	return answer, nil
}

// rawFetch is routed like a fetch but reads its own response, which keeps
// kafka-go from decoding the batches.
type rawFetch struct {
	*fetch.Request
	version int16
}

type rawResponse struct{ kmsg.FetchResponse }

func (*rawResponse) ApiKey() protocol.ApiKey { return protocol.Fetch }

// Prepare is how the transport tells the version that it agreed with the broker.
func (r *rawFetch) Prepare(version int16) { r.version = version }

func (*rawFetch) Required(map[protocol.ApiKey]int16) bool { return true }

func (r *rawFetch) RawExchange(conn io.ReadWriter) (protocol.Message, error) {
	// The connection carries one request at a time, and the transport's own ids count up from 1.
	const correlationID = 0
	if err := protocol.WriteRequest(conn, r.version, correlationID, broker.ClientID, r.Request); err != nil {
		return nil, err
	}
	var head [8]byte
	if _, err := io.ReadFull(conn, head[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(head[:])
	if size < 4 || size > maxResponseBytes || binary.BigEndian.Uint32(head[4:]) != correlationID {
		return nil, fmt.Errorf("a fetch response of %d bytes is malformed or over the limit of %d", size, maxResponseBytes)
	}
	body := make([]byte, size-4)
	if _, err := io.ReadFull(conn, body); err != nil {
		return nil, err
	}
	response := &rawResponse{kmsg.FetchResponse{Version: r.version}}
	return response, response.ReadFrom(body)
}

// listOffset resolves kafka.FirstOffset or kafka.LastOffset to a number.
func listOffset(ctx context.Context, client *broker.Client, topic string, partition int32, which int64, isolation int8) (int64, error) {
	response, err := broker.Do[*listoffsets.Response](ctx, client, &listoffsets.Request{
		ReplicaID:      -1,
		IsolationLevel: isolation,
		Topics: []listoffsets.RequestTopic{{Topic: topic, Partitions: []listoffsets.RequestPartition{{
			Partition: partition, CurrentLeaderEpoch: -1, Timestamp: which,
		}}}},
	})
	if err != nil {
		return 0, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return 0, errors.New("the broker's answer is not for the partition that was asked about")
	}
	answer := response.Topics[0].Partitions[0]
	if answer.ErrorCode != 0 {
		return 0, kafka.Error(answer.ErrorCode)
	}
	return answer.Offset, nil
}
