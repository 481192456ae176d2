package score

import (
	"slices"
	"testing"

	"spanstream/model"
)

func TestReliabilityCountsEachBand(t *testing.T) {
	span := func(start int, kind string, score float32) model.Span {
		return model.Span{Start: start, End: start + 1, Type: kind, Score: score}
	}
	var table Table
	table.Add([]model.Span{span(0, "a", 0), span(1, "b", 0), span(9, "a", 0)},
		[]model.Span{span(0, "a", 0.86), span(1, "b", 1), span(2, "a", 0.94), span(3, "b", 0.01)})
	if got, want := table.Reliability(), (Reliability{{0, 0.05, 1, 0}, {0.85, 0.95, 2, 1}, {0.95, 1, 1, 1}}); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if only := table.Only([]string{"a"}); !slices.Equal(only.Reliability(), Reliability{{0.85, 0.95, 2, 1}}) || only.Total() != (Counts{Gold: 2, Found: 2, Right: 1}) {
		t.Errorf("one type:\n%s\n%s", only, only.Reliability())
	}
}
