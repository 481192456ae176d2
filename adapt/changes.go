package adapt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"spanstream/adapt/store"
	"spanstream/wire"
)

// change runs promote, rollback or rebase.
func (d *domain) change(ctx context.Context, c wire.Command, r *Report) {
	cause := store.Cause{ID: c.ID, Reason: "an operator asked"}
	record, err := d.write(ctx, r, func(ctx context.Context) (store.Record, error) {
		switch c.Action {
		case wire.Promote:
			return d.promote(ctx, c.Version, cause)
		case wire.Rollback:
			return d.store.Rollback(ctx, c.Version, cause)
		default:
			return d.rebase(ctx, c.Version, cause)
		}
	})
	switch {
	case err != nil:
		r.end(Failed, err.Error())
	case record.ID != c.ID:
		r.Version = record.Current
		r.end(Skipped, fmt.Sprintf("%s %s already serves, unadapted", record.Model, record.Current))
	default:
		r.changed(record, fmt.Sprintf("%s %s serves in place of %s", record.Model, record.Current, record.Previous))
	}
}

// write changes the history and serves the result, so that a report never runs ahead of this replica's events.
func (d *domain) write(ctx context.Context, r *Report, change func(context.Context) (store.Record, error)) (store.Record, error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	writing, stop := lingering(ctx)
	defer stop()
	record, err := change(writing)
	if err != nil {
		// The store's answer may be all that was lost.
		latest, unread := d.store.Latest(writing)
		if unread != nil || latest.ID != r.ID {
			return record, err
		}
		record = latest
	}
	if err := d.refresh(ctx); err != nil && ctx.Err() == nil {
		r.Notes = append(r.Notes, fmt.Sprintf("this replica could not load %s yet, and will try again (%v)", record.Current, err))
	}
	return record, nil
}

func (d *domain) promote(ctx context.Context, version string, cause store.Cause) (store.Record, error) {
	if version == "" {
		reports, err := d.reports(ctx, recent)
		if err != nil {
			return store.Record{}, err
		}
		latest, err := d.store.Latest(ctx)
		if err != nil {
			return store.Record{}, err
		}
		if version = held(reports, latest); version == "" {
			return store.Record{}, errors.New("no candidate is held for the version that serves; spanstream adapt history shows how rounds ended")
		}
	}
	return d.store.Promote(ctx, version, cause)
}

func (d *domain) rebase(ctx context.Context, version string, cause store.Cause) (store.Record, error) {
	latest, err := d.store.Latest(ctx)
	if err != nil {
		return store.Record{}, err
	}
	base, err := d.version(ctx, cmp.Or(version, d.configured.Version))
	if err != nil {
		return store.Record{}, err
	}
	return d.store.Rebase(ctx, latest.Number, base, cause)
}

// prune follows a round, since only rounds add versions without end. What it fails to delete, the next one will.
func (d *domain) prune(ctx context.Context, candidate string) {
	d.changing.Lock()
	defer d.changing.Unlock()
	reports, err := d.reports(ctx, recent)
	if err == nil {
		err = d.store.Prune(ctx, d.cfg.Adapt.KeepVersions, candidate, held(reports, d.look().record), d.configured.Version)
	}
	if err != nil && ctx.Err() == nil {
		d.log.Warn("pruning failed", "domain", d.name, "error", err)
	}
}
