package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"

	"spanstream/bench/internal/firehose"
	"spanstream/internal/refine"
	"spanstream/model"
)

// timeStage sends tweets from Kafka to Kafka through a stage on the models, and returns them.
func timeStage(ctx context.Context, models *model.Registry, posts int, label string, out io.Writer) ([]string, error) {
	hose, err := firehose.Open()
	if err != nil {
		return nil, err
	}
	defer hose.Close()
	var texts []string
	for _, example := range tweets(min(posts, 8192)) {
		texts = append(texts, example.Text)
	}
	if err := hose.Fill(ctx, texts, posts); err != nil {
		return nil, err
	}
	rates, err := hose.Drain(ctx, models, refine.Live{}, posts, nil)
	if err == nil {
		_, _ = fmt.Fprintf(out, "%s, Kafka to Kafka: %6.0f tweets/s\n", label, rates.Wall)
	}
	return texts, err
}

//go:embed bare_encoder.py
var bareEncoder string

// timePyTorch gives the same tweets' lengths to an encoder of the full size, without a tokenizer, a head or Kafka.
func timePyTorch(ctx context.Context, s settings, tagger model.Tagger, texts []string, out io.Writer) error {
	lengths := make([]int, len(texts))
	for i, text := range texts {
		lengths[i] = len(tagger.Prepare(text).Pieces) + 2
	}
	sizes := dadpSizes[s.size].encoder
	request, err := json.Marshal(map[string]any{
		"device": s.device, "layers": sizes.Layers, "width": sizes.Width, "heads": sizes.Heads, "inner": sizes.Inner, "lengths": lengths,
	})
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, s.python, "-c", bareEncoder)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), os.Stderr
	rate, err := cmd.Output()
	if err != nil {
		return fmt.Errorf(`running PyTorch with %s (-python "" leaves it out): %w`, s.python, err)
	}
	_, _ = fmt.Fprintf(out, "PyTorch on %s, the bare encoder: %6s tweets/s\n", s.device, bytes.TrimSpace(rate))
	return nil
}
