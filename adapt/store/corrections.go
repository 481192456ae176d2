package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"spanstream/model"
	"spanstream/model/corpus"
)

const (
	// parallelReads hides a bucket's latency when there are thousands of corrections.
	parallelReads = 16
	// spanBytes is about what a span takes, in memory and as JSON.
	spanBytes = 40
	// hashBytes of a text's hash name its corrections.
	hashBytes = 16
)

type storedCorrection struct {
	header
	Text  string       `json:"text"`
	Spans []storedSpan `json:"spans"`
}

type storedSpan struct {
	Start int    `json:"start"` // bytes
	End   int    `json:"end"`
	Type  string `json:"type"`
}

// A correction's name starts with its text's hash, and sorts by age after that.
var correctionName = regexp.MustCompile(`/([0-9a-f]{32})-\d{19}-\d{19}\.json$`)

// HeldOut says whether a text's correction is for the gate rather than for
// training. It is so for a fifth of all texts, the same ones in every release.
func HeldOut(text string) bool {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])%5 == 0
}

// CheckCorrection refuses what [Domain.PutCorrection] would refuse however often it was tried.
func CheckCorrection(example corpus.Example) error {
	text := example.Text
	if strings.TrimSpace(text) == "" || !utf8.ValidString(text) {
		return errors.New("its text is blank or not UTF-8")
	}
	for i, span := range example.Spans {
		switch {
		case span.Start < 0 || span.Start >= span.End || span.End > len(text):
			return fmt.Errorf("entity %d is bytes %d to %d, which is empty or outside the text's %d", i+1, span.Start, span.End, len(text))
		case !utf8.ValidString(text[span.Start:span.End]):
			return fmt.Errorf("entity %d is bytes %d to %d, which cuts a character", i+1, span.Start, span.End)
		case span.Type == "":
			return fmt.Errorf("entity %d has no type", i+1)
		}
	}
	return nil
}

// PutCorrection stores a text and its right spans, which may be none. Of a text's
// corrections, the one with the latest time counts, then the highest offset. Pass
// the feedback record's own, so that delivering it again, in any order, changes nothing.
func (d *Domain) PutCorrection(ctx context.Context, example corpus.Example, at time.Time, offset int64) error {
	if err := CheckCorrection(example); err != nil {
		return fmt.Errorf("correction: %w", err)
	}
	stored := storedCorrection{thisFormat, example.Text, []storedSpan{}}
	for _, span := range example.Spans {
		stored.Spans = append(stored.Spans, storedSpan{span.Start, span.End, span.Type})
	}
	slices.SortStableFunc(stored.Spans, func(a, b storedSpan) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	sum := sha256.Sum256([]byte(example.Text))
	key := d.key(fmt.Sprintf("corrections/%x-%019d-%019d.json", sum[:hashBytes], max(at.UnixMicro(), 0), max(offset, 0)))
	return unless(errExists, putJSON(ctx, d.blobs, key, stored))
}

// Corrections returns texts' latest corrections, the newest first, until it has
// count of them or they reach size bytes. older is how many it left unread.
func (d *Domain) Corrections(ctx context.Context, count, size int) (newest []corpus.Example, older int, err error) {
	newest, err = relisting(func() ([]corpus.Example, error) {
		keys, _, err := d.listCorrections(ctx)
		if err != nil {
			return nil, err
		}
		age := len(d.key("corrections/")) + 2*hashBytes // where a key's time and offset start
		slices.SortStableFunc(keys, func(a, b string) int { return strings.Compare(b[age:], a[age:]) })
		examples, err := d.readCorrections(ctx, keys[:min(count, len(keys))], size)
		older = len(keys) - len(examples)
		return examples, err
	})
	return newest, older, err
}

// readCorrections reads keys in order until it has size bytes.
func (d *Domain) readCorrections(ctx context.Context, keys []string, size int) (examples []corpus.Example, _ error) {
	for chunk := range slices.Chunk(keys, parallelReads) {
		read := make([]corpus.Example, len(chunk))
		group, ctx := errgroup.WithContext(ctx)
		for i, key := range chunk {
			group.Go(func() (err error) {
				read[i], err = d.correction(ctx, key)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		for _, example := range read {
			examples = append(examples, example)
			if size -= len(example.Text) + spanBytes*len(example.Spans); size <= 0 {
				return examples, nil
			}
		}
	}
	return examples, nil
}

func (d *Domain) correction(ctx context.Context, key string) (corpus.Example, error) {
	var stored storedCorrection
	if err := getJSON(ctx, d.blobs, key, &stored); err != nil {
		return corpus.Example{}, err
	}
	example := corpus.Example{Text: stored.Text}
	for _, span := range stored.Spans {
		example.Spans = append(example.Spans, model.Span{Start: span.Start, End: span.End, Type: span.Type})
	}
	if err := CheckCorrection(example); err != nil {
		return corpus.Example{}, fmt.Errorf("%s: damaged: %w", d.blobs.place(key), err)
	}
	return example, nil
}

// listCorrections returns the keys of each text's latest correction, and of those that they replace.
func (d *Domain) listCorrections(ctx context.Context) (latest, replaced []string, err error) {
	files, err := sortedList(ctx, d.blobs, d.key("corrections/"))
	if err != nil {
		return nil, nil, err
	}
	hash := ""
	for _, file := range slices.Backward(files) {
		switch match := correctionName.FindStringSubmatch(file.key); {
		case match == nil:
		case match[1] == hash:
			replaced = append(replaced, file.key)
		default:
			hash, latest = match[1], append(latest, file.key)
		}
	}
	return latest, replaced, nil
}
