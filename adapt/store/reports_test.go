package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"
)

func testReportsAreOrderedAndBounded(t *testing.T, state string) {
	ctx, d := t.Context(), openDomain(t, state)
	failsAs(t, errorOf(d.Report(ctx, "r-0")), ErrNotFound)
	failsSaying(t, d.PutReport(ctx, "r-0", []byte("{")), "r-0", "not JSON")
	check(t, d.PutReport(ctx, "r-0", []byte("0")))
	for i := 1; i < maxReports; i++ { // without PutReport's listing, for speed
		check(t, putJSON(ctx, d.blobs, d.key(fmt.Sprintf("reports/%010d-r-%d.json", i+1, i)), storedReport{thisFormat, fmt.Append(nil, i)}))
	}
	check(t, d.PutReport(ctx, "r-200", []byte("200")))
	check(t, d.PutReport(ctx, "r-7", []byte(`"again"`)))
	equal(t, must(d.Reports(ctx, 3))(t), []json.RawMessage{[]byte(`"again"`), []byte("200"), []byte("199")})
	equal(t, string(must(d.Report(ctx, "r-1"))(t)), "1")
	failsAs(t, errorOf(d.Report(ctx, "r-0")), ErrNotFound)
	equal(t, len(must(d.blobs.list(ctx, d.key("reports/")))(t)), maxReports)

	interrupt(d, "get", "r-7", func() { check(t, openDomain(t, state).PutReport(ctx, "r-7", []byte(`"meanwhile"`))) })
	equal(t, string(must(d.Report(ctx, "r-7"))(t)), `"meanwhile"`)
}

func testACommandIsClaimedOnce(t *testing.T, state string) {
	ctx, d := t.Context(), openDomain(t, state)
	n := rivals(state)
	won, errs := make([]bool, n), make([]error, n)
	together(len(won), func(i int) { won[i], errs[i] = d.Claim(ctx, "command") })
	check(t, errors.Join(errs...))
	equal(t, len(slices.DeleteFunc(won, func(w bool) bool { return !w })), 1)

	for _, age := range []time.Duration{ClaimLifetime - time.Hour, ClaimLifetime + time.Hour} {
		skipAhead(d, age)
		check(t, d.Prune(ctx, 0))
		again, err := d.Claim(ctx, "command")
		equal(t, []any{again, err}, []any{age > ClaimLifetime, nil})
	}
}
