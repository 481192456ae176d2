package pipeline

import (
	"bytes"
	"context"
	"io"
	"iter"
	"log/slog"
	"regexp"

	"spanstream/config"
	"spanstream/consumers"
	"spanstream/model"
	"spanstream/wire"
)

// Line is what became of one line of a file: an event or a fault.
type Line struct {
	Number int64 // from 1
	Event  []byte
	Fault  *wire.Fault
}

// TagLines tags a post a line, as the stage would. emit gets every line in
// order, as soon as it is ready. name stands for the topic in events' sources.
// Lines before a read error are still served.
func TagLines(ctx context.Context, cfg config.Config, models *model.Registry, log *slog.Logger,
	name string, text io.Reader, emit func([]Line) error,
) error {
	e, err := newEngine(cfg, models, log, nil)
	if err != nil {
		return err
	}
	unreadable := make(chan error, 1)
	records := func(context.Context) iter.Seq[consumers.Record] {
		return func(yield func(consumers.Record) bool) {
			for record, err := range consumers.Lines(name, text) {
				if err != nil {
					unreadable <- err
					return
				}
				if record.Source.Offset == 0 {
					warnOfOtherFormats(log, record.Value)
				}
				if !yield(record) {
					return
				}
			}
		}
	}
	deliver := func(jobs []*job) (err error) {
		lines := make([]Line, len(jobs))
		for i, j := range jobs {
			if lines[i] = (Line{Number: j.record.Source.Offset + 1, Fault: j.fault}); j.fault == nil {
				if lines[i].Event, err = e.event(j); err != nil {
					return err
				}
			}
		}
		return emit(lines)
	}
	err = e.during(ctx, func(ctx context.Context) error {
		return e.serve(lane{intake: ctx, wanted: ctx, records: records, deliver: deliver})
	})
	if err != nil {
		return err
	}
	select {
	case err := <-unreadable:
		return err
	default:
		return ctx.Err()
	}
}

var startsJSONArray = regexp.MustCompile(`^\s*\[\s*(\{\s*("|$)|$)`)

// warnOfOtherFormats speaks up for files that are valid as plain posts, but can hardly be meant so.
func warnOfOtherFormats(log *slog.Logger, firstLine []byte) {
	switch {
	case startsJSONArray.Match(firstLine):
		log.Warn("the input looks like a JSON array and is tagged as plain text; jq -c '.[]' turns it into a post a line")
	case bytes.ContainsRune(firstLine, '\r'):
		log.Warn("the first line holds a carriage return and is taken for one post; only LF and CRLF end a line")
	}
}
