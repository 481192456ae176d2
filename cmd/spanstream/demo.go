package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"

	"spanstream/config"
	"spanstream/internal/broker"
	"spanstream/producers"
	"spanstream/wire"
)

// demoPatience is far more than a loaded machine needs; it only keeps a fault from hanging the demo.
const demoPatience = 2 * time.Minute

var demoPosts = []wire.Post{
	{Domain: "social", Text: "Just landed in Lisbon and it is already warmer than London 🌞"},
	{Domain: "social", Text: "Google is opening another office in Toronto, rents will love that"},
	{Domain: "social", Text: "my iPhone died halfway through the Arsenal match, of course"},
	{Domain: "social", Text: "Rewatching Star Wars on the night train to Vienna"},
	{Domain: "social", Text: "snow day in #Chicago so it's Netflix and soup until Monday"},
	{Domain: "social", Text: "Found an old David Bowie record at a flea market in Berlin!"},
	{Domain: "biomedical", Text: "Metformin remains the first choice for type 2 diabetes."},
	{Domain: "biomedical", Text: "Cisplatin caused acute renal failure in three of the treated rats."},
	{Domain: "biomedical", Text: "Warfarin was stopped after a gastrointestinal hemorrhage, and heparin was withheld."},
	{Domain: "biomedical", Text: "Long-term levodopa for Parkinson's disease often leads to dyskinesia."},
	{Domain: "biomedical", Text: "Doxorubicin-induced cardiomyopathy was less frequent with dexrazoxane."},
	{Domain: "biomedical", Text: "An overdose of acetaminophen can end in liver failure."},
}

func newDemoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a few posts go through Kafka and the model",
		Long: "Start a broker and the stage on free loopback ports, send a dozen posts through them and\n" +
			"print the entities that come back. Only the model's settings apply, and nothing is kept.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			return demo(cmd.Context(), cfg, openModels, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	addSettingFlags(cmd, "model", "device", "precision")
	return cmd
}

func demo(ctx context.Context, given config.Config, open modelOpener, out, progress io.Writer) (err error) {
	cfg := config.Default()
	cfg.Model, cfg.Device, cfg.Precision, cfg.Threads = given.Model, given.Device, given.Precision, given.Threads
	cfg.Brokers, cfg.Listen, cfg.Log.Level = []string{"127.0.0.1:0"}, "127.0.0.1:0", "warn"
	if cfg.State, err = os.MkdirTemp("", "spanstream-demo-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(cfg.State) }()

	_, _ = fmt.Fprintf(out, "Starting a Kafka broker and the stage, with the model %s.\n", cfg.Model)
	log := newLogger(cfg.Log, progress)
	s, err := openService(ctx, cfg, true, open, log, progress)
	if err != nil {
		return err
	}
	defer s.close()

	running, stop := context.WithTimeoutCause(ctx, demoPatience, errors.New("the events did not come back in time"))
	defer stop()
	stopped := make(chan error, 1)
	go func() {
		defer stop()
		stopped <- s.stage.Run(running)
	}()
	err = showDemoPosts(running, s, log, out)
	stop()
	if failure := <-stopped; failure != nil {
		return failure
	}
	return err
}

func showDemoPosts(ctx context.Context, s *service, log *slog.Logger, out io.Writer) error {
	client, err := broker.Connect(ctx, s.cfg, log)
	if err != nil {
		return err
	}
	defer client.Close()
	messages, err := demoMessages(s.cfg.Topics.Input, s.domains)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(out, "Sending %d posts to the topic %s at %s.\n\n", len(messages), s.cfg.Topics.Input, s.cfg.Brokers[0])
	if _, err := producers.Write(ctx, client, messages); err != nil {
		return err
	}
	for _, domain := range s.domains {
		if err := showDemoDomain(ctx, client, s.cfg.Topics.For(domain), domain, out); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintln(out, "To try your own: spanstream serve --embedded, then spanstream tail, and spanstream send 'a post'.")
	return err
}

func demoMessages(topic string, domains []string) ([]producers.Message, error) {
	var messages []producers.Message
	for i, post := range demoPosts {
		if !slices.Contains(domains, post.Domain) {
			continue
		}
		post.ID = fmt.Sprintf("p%02d", i+1)
		value, err := json.Marshal(post)
		if err != nil {
			return nil, err
		}
		messages = append(messages, producers.Message{Topic: topic, Value: value})
	}
	return messages, nil
}

// showDemoDomain prints a domain's events as they come back from its topic.
func showDemoDomain(ctx context.Context, client *broker.Client, topic, domain string, out io.Writer) error {
	awaited := len(slices.DeleteFunc(slices.Clone(demoPosts), func(post wire.Post) bool { return post.Domain != domain }))
	if awaited == 0 {
		return fmt.Errorf("the demo has no posts for the domain %s; try this model with spanstream tag", domain)
	}
	readers, err := openReaders(ctx, client, []string{topic}, kafka.FirstOffset)
	if err != nil {
		return err
	}
	style, events, entities := styleFor(out), 0, 0
	for seen := range watch(ctx, client, readers, true) {
		_, _ = fmt.Fprintln(out, style.line(seen.event, seen.post))
		if events, entities = events+1, entities+len(seen.event.Entities); events < awaited {
			continue
		}
		if entities == 0 {
			return fmt.Errorf("the %s model found no entities in %d posts", domain, events)
		}
		_, err := fmt.Fprintf(out, "%d entities in %d events on %s, by %s %s.\n\n",
			entities, events, topic, seen.event.Model.Name, seen.event.Model.Version)
		return err
	}
	return context.Cause(ctx)
}
