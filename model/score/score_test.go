package score

import (
	"encoding/json"
	"maps"
	"testing"

	"spanstream/model"
)

func span(start, end int, kind string) model.Span {
	return model.Span{Start: start, End: end, Type: kind}
}

func sample() Table {
	var table Table
	table.Add(
		[]model.Span{span(0, 4, "Person"), span(0, 4, "person"), span(8, 14, "location"), span(20, 24, "location")},
		[]model.Span{
			{Start: 0, End: 4, Type: "PERSON", Score: 0.9},
			{Start: 0, End: 4, Type: "person", Score: 0.6},
			span(8, 13, "location"),
			span(20, 24, "group"),
		})
	// The same offsets in another text are another entity.
	table.Add(nil, []model.Span{span(8, 14, "location")})
	table.Add([]model.Span{span(0, 4, "person"), span(5, 9, "location")}, []model.Span{span(5, 9, "location")})
	table.Add(nil, []model.Span{span(0, 4, "group")})
	return table
}

func TestOnlyExactSpansAreRight(t *testing.T) {
	table := sample()
	want := map[string]Counts{
		"person":   {Right: 1, Found: 1, Gold: 2},
		"location": {Right: 1, Found: 3, Gold: 3},
		"group":    {Found: 2},
	}
	clear(table.ByType()) // a copy
	if got := table.ByType(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := table.Total(); got != (Counts{Right: 2, Found: 6, Gold: 5}) {
		t.Errorf("total %v", got)
	}
}

func TestScores(t *testing.T) {
	for counts, want := range map[Counts][3]float64{
		{Right: 3, Found: 4, Gold: 12}: {75, 25, 37.5},
		{Right: 2, Found: 2, Gold: 2}:  {100, 100, 100},
		{Gold: 3}:                      {},
		{Found: 3}:                     {},
		{}:                             {},
	} {
		if got := [3]float64{counts.Precision(), counts.Recall(), counts.F1()}; got != want {
			t.Errorf("%+v: got %v, want %v", counts, got, want)
		}
	}
}

func TestString(t *testing.T) {
	const want = `type        gold   found   right  precision  recall      F1
group          0       2       0       0.00    0.00    0.00
location       3       3       1      33.33   33.33   33.33
person         2       1       1     100.00   50.00   66.67
all            5       6       2      33.33   40.00   36.36`
	if got := sample().String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestJSON(t *testing.T) {
	var table Table
	check := func(want string) {
		t.Helper()
		if got, err := json.Marshal(table); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	check(`{"total":{"gold":0,"found":0,"right":0,"precision":0,"recall":0,"f1":0},"types":{},"reliability":[]}`)
	table.Add([]model.Span{span(0, 1, "Disease"), span(2, 3, "Disease")}, []model.Span{span(0, 1, "disease")})
	const counts = `{"gold":2,"found":1,"right":1,"precision":100,"recall":50,"f1":66.67}`
	check(`{"total":` + counts + `,"types":{"disease":` + counts + `},"reliability":[{"from":0,"to":0.05,"found":1,"right":1}]}`)
}
