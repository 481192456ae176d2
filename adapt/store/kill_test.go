package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"spanstream/model/bundle"
	"spanstream/model/corpus"
)

var errKilled = errors.New("killed")

// life is every kind of write, in an order that a replica might make them.
func life(ctx context.Context, base, tuned, unused, upgrade *bundle.Bundle) []func(*Domain) error {
	return []func(*Domain) error{
		func(d *Domain) error { return errorOf(d.Start(ctx, base, Cause{})) },
		func(d *Domain) error { return errorOf(d.Claim(ctx, "round")) },
		func(d *Domain) error { return d.PutCorrection(ctx, labelled("text", "old"), time.Unix(1, 0), 0) },
		func(d *Domain) error { return d.PutCorrection(ctx, labelled("text", "new"), time.Unix(2, 0), 0) },
		func(d *Domain) error { return d.PutVersion(ctx, tuned) },
		func(d *Domain) error { return d.PutVersion(ctx, unused) },
		func(d *Domain) error { return d.PutReport(ctx, "round", []byte(`"held"`)) },
		func(d *Domain) error { return errorOf(d.Promote(ctx, tuned.Version, Cause{})) },
		func(d *Domain) error { return d.PutReport(ctx, "round", []byte(`"promoted"`)) },
		func(d *Domain) error { return errorOf(d.Rollback(ctx, "", Cause{})) },
		func(d *Domain) error { return errorOf(d.Rebase(ctx, 3, upgrade, Cause{})) },
		func(d *Domain) error { skipAhead(d, 2*ClaimLifetime); return d.Prune(ctx, 0) },
	}
}

// Every operation in turn is a process's last. An operation is atomic, so dying
// during one leaves what dying before it or before the next would.
func testAKillLeavesTheStoreWhole(t *testing.T, state string) {
	ctx, base, upgrade := t.Context(), newBundle(t, "base", nil), newBundle(t, "upgrade", nil)
	steps := life(ctx, base, newBundle(t, "tuned", base), newBundle(t, "unused", base), upgrade)
	verbs, _, err := liveUntil(t, state+"/whole", math.MaxInt, steps)
	check(t, err)
	equal(t, len(verbs) > len(steps), true)
	for last, verb := range verbs {
		if inBucket(state) && (verb == "get" || verb == "list") {
			continue // for speed: dying at a read leaves what dying at the next write does
		}
		state := fmt.Sprint(state, "/", last)
		_, done, err := liveUntil(t, state, last, steps)
		failsAs(t, err, errKilled)

		d := openDomain(t, state)
		checkWhole(t, d)
		if inBucket(state) {
			continue // for speed: carrying on is the same code on a folder
		}
		for _, step := range steps[done:] {
			check(t, step(d))
		}
		equal(t, must(d.Latest(ctx))(t).Number, 4)
		equal(t, sorted(versions(t, d)), sortedVersions(base, upgrade))
		equal(t, string(must(d.Report(ctx, "round"))(t)), `"promoted"`)
		equal(t, allCorrections(t, d), []corpus.Example{labelled("text", "new")})
		// Four records, two versions of two files, a report and a correction: no litter.
		equal(t, len(must(d.blobs.list(ctx, d.key("")))(t)), 10)
	}
}

// liveUntil takes steps on a backend that fails from an operation on.
// It returns the operations tried and the number of steps that succeeded.
func liveUntil(t *testing.T, state string, operations int, steps []func(*Domain) error) (verbs []string, done int, err error) {
	s, err := open(t.Context(), hooked{must(openBlobs(state))(t), func(verb, _ string, do func() error) error {
		if verbs = append(verbs, verb); len(verbs) > operations {
			return errKilled
		}
		return do()
	}}, testGroup)
	if err != nil {
		return verbs, 0, err
	}
	d := must(s.Domain("social"))(t)
	for done, step := range steps {
		if err := step(d); err != nil {
			return verbs, done, err
		}
	}
	return verbs, len(steps), nil
}

func checkWhole(t *testing.T, d *Domain) {
	t.Helper()
	needed := versions(t, d)
	for _, latest := range must(d.History(t.Context(), 1))(t) {
		needed = append(needed, latest.Current, latest.Previous, latest.Parent, latest.Base)
	}
	for _, version := range needed {
		if version != "" {
			must(d.Version(t.Context(), version))(t)
		}
	}
	if reports := must(d.Reports(t.Context(), 9))(t); len(reports) > 1 {
		t.Fatalf("one round has the reports %s", reports)
	}
	if corrections := allCorrections(t, d); len(corrections) > 1 {
		t.Fatalf("one text has the corrections %v", corrections)
	}
}
