package score

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// String is a table with a row for each type and a last one, "all", for the total.
// Like MarshalJSON it takes a value, so that a Table held by value prints too.
func (t Table) String() string {
	types := slices.Sorted(maps.Keys(t.byType))
	width := len("type")
	for _, name := range types {
		width = max(width, utf8.RuneCountInString(name))
	}
	rows := []string{fmt.Sprintf("%-*s %7s %7s %7s %10s %7s %7s", width, "type", "gold", "found", "right", "precision", "recall", "F1")}
	row := func(name string, c Counts) string {
		return fmt.Sprintf("%-*s %7d %7d %7d %10.2f %7.2f %7.2f", width, name, c.Gold, c.Found, c.Right, c.Precision(), c.Recall(), c.F1())
	}
	for _, name := range types {
		rows = append(rows, row(name, t.byType[name]))
	}
	return strings.Join(append(rows, row("all", t.Total())), "\n")
}

// MarshalJSON gives {"total": counts, "types": {type: counts}, "reliability": [band]}.
func (t Table) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Total       Counts            `json:"total"`
		Types       map[string]Counts `json:"types"`
		Reliability Reliability       `json:"reliability"`
	}{t.Total(), t.ByType(), t.Reliability()})
}

// MarshalJSON gives the counts with their scores to two decimals.
func (c Counts) MarshalJSON() ([]byte, error) {
	round := func(score float64) float64 { return math.Round(100*score) / 100 }
	return json.Marshal(struct {
		Gold      int     `json:"gold"`
		Found     int     `json:"found"`
		Right     int     `json:"right"`
		Precision float64 `json:"precision"`
		Recall    float64 `json:"recall"`
		F1        float64 `json:"f1"`
	}{c.Gold, c.Found, c.Right, round(c.Precision()), round(c.Recall()), round(c.F1())})
}
