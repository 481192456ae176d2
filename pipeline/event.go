package pipeline

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"spanstream/feed"
	"spanstream/model"
	"spanstream/wire"
)

// CheckEntityTypes refuses a misspelt type, which would empty every event. known are all the models' types.
func CheckEntityTypes(wanted, known []string) error {
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return fmt.Errorf("entity_types has %q, which no model finds; the types are %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// chooseEntities turns a job's candidates into its event's entities. The filters
// come last, so that they only ever take entities away.
func (e *engine) chooseEntities(j *job) {
	inNoField := func(span model.Span) bool {
		field, _, _ := j.post.Locate(span)
		return field == nil
	}
	// Twice, because decoding may add spans.
	j.found = slices.DeleteFunc(j.model.Decoding.Entities(j.post.Document, slices.DeleteFunc(j.spans, inNoField), e.cfg.Nested), inNoField)
	j.spans = slices.DeleteFunc(slices.Clone(j.found), func(span model.Span) bool {
		return score(span) < e.cfg.MinScore || len(e.cfg.EntityTypes) > 0 && !slices.Contains(e.cfg.EntityTypes, span.Type)
	})
	if len(j.spans) > e.cfg.MaxEntities && j.fault == nil {
		j.fault = wire.Faultf(wire.TooManyEntities, "the post has %d entities and max_entities is %d", len(j.spans), e.cfg.MaxEntities)
	}
}

// score has four decimals. Further digits only tell what else was in the batch.
func score(span model.Span) float64 { return math.Round(float64(span.Score)*1e4) / 1e4 }

// event describes a job that was tagged.
func (e *engine) event(j *job) wire.Event {
	unit := wire.Unit(e.cfg.OffsetUnit)
	event := wire.Event{
		Schema:      wire.SchemaVersion,
		ID:          j.post.ID,
		Domain:      j.post.Domain,
		Model:       wire.Model{Name: j.model.Name, Version: j.model.Version},
		Source:      j.record.Source,
		ProcessedAt: wire.Time(time.Now().UnixMilli()),
		OffsetUnit:  unit,
		Entities:    entities(&j.post.Post, j.spans, unit),
		Meta:        j.post.Meta,
	}
	switch {
	case !e.cfg.IncludeText:
	case j.post.Named:
		event.Texts = map[string]string{}
		for _, field := range j.post.Fields {
			event.Texts[field.Path] = field.Text
		}
	default:
		event.Text = &j.post.Fields[0].Text
	}
	return event
}

// entities needs spans in the order of their starts, so that it counts each text only once.
func entities(post *feed.Post, spans []model.Span, unit wire.Unit) []wire.Entity {
	found := make([]wire.Entity, len(spans))
	var counting *feed.Field
	counted, start := 0, 0
	for i, span := range spans {
		field, from, to := post.Locate(span)
		if field != counting {
			counting, counted, start = field, 0, 0
		}
		start, counted = start+unit.Len(field.Text[counted:from]), from
		slice := field.Text[from:to]
		found[i] = wire.Entity{Text: slice, Type: span.Type, Start: start, End: start + unit.Len(slice), Score: score(span)}
		if post.Named {
			found[i].Field = field.Path
		}
	}
	return found
}
