package pipeline

import (
	"math"
	"time"

	"spanstream/model"
	"spanstream/wire"
)

// event encodes a job that was tagged.
func (e *engine) event(j *job) ([]byte, error) {
	unit := wire.Unit(e.cfg.OffsetUnit)
	return wire.Event{
		Schema:      wire.SchemaVersion,
		ID:          j.post.ID,
		Domain:      j.post.Domain,
		Model:       wire.Model{Name: j.model.Name, Version: j.model.Version},
		Source:      j.record.Source,
		ProcessedAt: wire.Time(time.Now().UnixMilli()),
		OffsetUnit:  unit,
		Entities:    entities(j.post.Text, j.spans, unit),
		Meta:        j.post.Meta,
	}.Encode()
}

// entities needs spans in the order of their starts, so that it counts the text only once.
func entities(text string, spans []model.Span, unit wire.Unit) []wire.Entity {
	found := make([]wire.Entity, len(spans))
	counted, start := 0, 0
	for i, span := range spans {
		start, counted = start+unit.Len(text[counted:span.Start]), span.Start
		slice := text[span.Start:span.End]
		found[i] = wire.Entity{
			Text: slice, Type: span.Type, Start: start, End: start + unit.Len(slice),
			// Further digits only tell what else was in the batch.
			Score: math.Round(float64(span.Score)*1e4) / 1e4,
		}
	}
	return found
}
