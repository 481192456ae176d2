package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"spanstream/internal/textfile"
)

// input is a file of posts, or standard input.
type input struct {
	path string // as the user gave it, for messages
	raw  io.ReadCloser
}

// openInput takes "" and "-" for standard input.
func openInput(cmd *cobra.Command, path string) (input, error) {
	if path == "" || path == "-" {
		return input{"stdin", io.NopCloser(cmd.InOrStdin())}, nil
	}
	file, err := os.Open(path)
	return input{path, file}, err
}

// name stands for the topic in an event's source.
func (in input) name() string { return filepath.Base(in.path) }

func (in input) close() { _ = in.raw.Close() }

// text returns the input as UTF-8. That takes its first byte, for which a terminal may wait for ever.
func (in input) text(ctx context.Context) (io.Reader, error) {
	var text io.Reader
	opened := make(chan error, 1)
	go func() {
		var err error
		text, err = textfile.NewReader(in.raw)
		opened <- err
	}()
	select {
	case err := <-opened:
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.path, err)
		}
		return text, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
