package adapt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"spanstream/adapt/store"
	"spanstream/consumers"
	"spanstream/model"
	"spanstream/model/corpus"
	"spanstream/producers"
	"spanstream/wire"
)

// takeCorrections acknowledges a record once it is in the store or is a dead letter.
func (a *Adapter) takeCorrections(claim *consumers.Claim) error {
	for record := range claim.Records(claim.Fetching) {
		if !record.Gap && a.takeCorrection(claim.Writing, record) != nil {
			break // the partition is being given up, and its next owner starts at this record
		}
		claim.Ack(record)
	}
	return nil
}

// takeCorrection fails only when ctx ends.
func (a *Adapter) takeCorrection(ctx context.Context, record consumers.Record) error {
	source := record.Source
	d, example, fault := a.decodeCorrection(record)
	if fault != nil {
		original := producers.Message{Topic: a.cfg.Topics.Dead, Key: record.Key, Value: record.Value, Headers: record.Headers, Spread: source.Partition}
		if _, err := producers.Write(ctx, a.client, []producers.Message{producers.DeadLetter(original, source, fault, record.Cut)}); err != nil {
			return err
		}
		a.metrics.corrections.WithLabelValues(refused).Inc()
		a.log.Warn("a correction is a dead letter", "reason", fault.Reason, "source", source.String())
		return nil
	}
	err := a.client.Retry(ctx, "storing a correction", func() error {
		return d.store.PutCorrection(ctx, example, timeOf(source.Timestamp), source.Offset)
	})
	if err == nil {
		a.metrics.corrections.WithLabelValues(stored).Inc()
	}
	return err
}

func (a *Adapter) decodeCorrection(record consumers.Record) (_ *domain, example corpus.Example, _ *wire.Fault) {
	if record.Cut {
		return nil, example, wire.Faultf(wire.PostTooLarge, "the record is too large to be read whole")
	}
	correction, fault := wire.DecodeCorrection(record.Value, wire.Unit(a.cfg.OffsetUnit), a.cfg.MaxTextBytes)
	if fault != nil {
		return nil, example, fault
	}
	d, err := a.domain(cmp.Or(correction.Domain, record.Domain(), a.defaultDomain))
	if err != nil {
		return nil, example, wire.Faultf(wire.UnknownDomain, "%v", err)
	}
	example.Text = correction.Text
	types := d.look().serving.Types
	for i, label := range correction.Entities {
		if !slices.Contains(types, label.Type) {
			return nil, example, wire.Faultf(wire.InvalidCorrection, "the type of entity %d is not one of %+q", i+1, strings.Join(types, ", "))
		}
		example.Spans = append(example.Spans, model.Span{Start: label.Start, End: label.End, Type: label.Type})
	}
	if err := store.CheckCorrection(example); err != nil {
		return nil, example, wire.Faultf(wire.InvalidCorrection, "%v", err)
	}
	return d, example, nil
}
