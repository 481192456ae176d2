package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestReportsAreOrderedAndBounded(t *testing.T) {
	onBothBackends(t, func(t *testing.T, state string) {
		ctx, d := t.Context(), openDomain(t, state)
		failsAs(t, errorOf(d.Report(ctx, "r-0")), ErrNotFound)
		failsSaying(t, d.PutReport(ctx, "r-0", []byte("{")), "r-0", "not JSON")
		for i := range maxReports + 1 {
			check(t, d.PutReport(ctx, fmt.Sprint("r-", i), fmt.Append(nil, i)))
		}
		check(t, d.PutReport(ctx, "r-7", []byte(`"again"`)))
		equal(t, must(d.Reports(ctx, 3))(t), []json.RawMessage{[]byte(`"again"`), []byte("200"), []byte("199")})
		equal(t, string(must(d.Report(ctx, "r-1"))(t)), "1")
		failsAs(t, errorOf(d.Report(ctx, "r-0")), ErrNotFound)
		equal(t, len(must(d.blobs.list(ctx, d.key("reports/")))(t)), maxReports)

		interrupt(d, "get", "r-7", func() { check(t, openDomain(t, state).PutReport(ctx, "r-7", []byte(`"meanwhile"`))) })
		equal(t, string(must(d.Report(ctx, "r-7"))(t)), `"meanwhile"`)
	})
}

func TestACommandIsClaimedOnce(t *testing.T) {
	onBothBackends(t, func(t *testing.T, state string) {
		ctx, d := t.Context(), openDomain(t, state)
		won, at, errs := make([]bool, 5), make([]time.Time, 5), make([]error, 5)
		together(len(won), func(i int) { won[i], at[i], errs[i] = d.Claim(ctx, "command") })
		check(t, errors.Join(errs...))
		equal(t, len(slices.DeleteFunc(won, func(w bool) bool { return !w })), 1)
		equal(t, len(slices.CompactFunc(at, time.Time.Equal)), 1)

		for _, age := range []time.Duration{ClaimLifetime - time.Hour, ClaimLifetime + time.Hour} {
			skipAhead(d, age)
			must(d.Prune(ctx, 0))(t)
			again, _, err := d.Claim(ctx, "command")
			equal(t, []any{again, err}, []any{age > ClaimLifetime, nil})
		}
	})
}
