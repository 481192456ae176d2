package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"spanstream/model"
)

// standoff builds an example from entities given by code point offsets.
type standoff struct {
	text   string
	starts []int // each code point's first byte, then the text's length
	spans  []model.Span
}

func newStandoff(text string) *standoff {
	starts := make([]int, 0, len(text)+1)
	for start := range text {
		starts = append(starts, start)
	}
	return &standoff{text: text, starts: append(starts, len(text))}
}

// add records an entity. A mention that isn't empty must match the text: that is
// what catches offsets counted in another unit.
func (s *standoff) add(start, end int, kind, mention string) error {
	kind = strings.TrimSpace(kind)
	switch length := len(s.starts) - 1; {
	case kind == "":
		return errors.New("no entity type")
	case start >= end:
		return fmt.Errorf("start %d is not before end %d", start, end)
	case start < 0 || end > length:
		return fmt.Errorf("offsets %d to %d are outside the text, which has %d code points", start, end, length)
	}
	span := model.Span{Start: s.starts[start], End: s.starts[end], Type: kind}
	if slice := s.text[span.Start:span.End]; mention != "" && strings.TrimSpace(slice) != strings.TrimSpace(mention) {
		return fmt.Errorf("code points %d to %d are %.60q, not %.60q", start, end, slice, mention)
	}
	s.spans = append(s.spans, span)
	return nil
}

func (s *standoff) example() Example {
	slices.SortStableFunc(s.spans, func(a, b model.Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	return Example{Text: s.text, Spans: s.spans}
}
