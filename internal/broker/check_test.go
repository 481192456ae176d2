package broker

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"spanstream/config"
)

var quiet = slog.New(slog.DiscardHandler)

func TestMissingTopicsAreNamedOrMade(t *testing.T) {
	cluster := kfake.MustCluster(kfake.SeedTopics(1, "a"), kfake.AllowAutoTopicCreation(), kfake.DefaultNumPartitions(4))
	defer cluster.Close()
	cfg := config.Default()
	cfg.Brokers = cluster.ListenAddrs()

	_, err := Connect(t.Context(), cfg, quiet, "a", "b", "c")
	if err == nil || !strings.Contains(err.Error(), ": b, c\n") || cluster.TopicInfo("b") != nil {
		t.Fatalf("got %v, and the topic %v", err, cluster.TopicInfo("b"))
	}
	cfg.Topics.Create = true
	client, err := Connect(t.Context(), cfg, quiet, "a", "b", "c")
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if leaders, err := client.Leaders(t.Context(), "c"); len(leaders) != 4 {
		t.Errorf("got %v, %v", leaders, err)
	}
}

func TestWhatIsNoBrokerIsNamed(t *testing.T) {
	defer func(usual time.Duration) { startPatience = usual }(startPatience)
	startPatience = time.Millisecond
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	cfg := config.Default()
	cfg.Brokers = []string{listener.Addr().String()}
	if _, err := Connect(t.Context(), cfg, quiet); err == nil || !strings.Contains(err.Error(), "no Kafka broker answers at "+cfg.Brokers[0]) {
		t.Errorf("got %v", err)
	}
}

func TestRetryOutlastsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged strings.Builder
		client := &Client{log: slog.New(slog.NewTextHandler(&logged, nil))}
		down, back := errors.New("down"), time.Now().Add(time.Hour)
		var trouble error
		err := client.Retry(context.Background(), "writing", func() error {
			if trouble = client.Trouble(); time.Now().Before(back) {
				return down
			}
			return nil
		})
		if err != nil || !errors.Is(trouble, down) || client.Trouble() != nil {
			t.Errorf("got %v; trouble was %v and is %v", err, trouble, client.Trouble())
		}
		if lines := strings.Count(logged.String(), "\n"); lines < 2 || lines > int(time.Hour/logEvery)+2 {
			t.Errorf("logged %d lines", lines)
		}
	})
}
