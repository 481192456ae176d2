package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"spanstream/model"
)

// Band counts the entities whose score is From or more, and less than To or else 1.
type Band struct {
	From  float32 `json:"from"`
	To    float32 `json:"to"`
	Found int     `json:"found"`
	Right int     `json:"right"`
}

// Reliability shows whether scores mean what they say. Its bands are centred on the tenths.
type Reliability []Band

// Outcomes says of each entity that was found whether it is right.
func (t *Table) Outcomes() (all []model.Outcome) {
	for _, name := range slices.Sorted(maps.Keys(t.outcomes)) {
		all = append(all, t.outcomes[name]...)
	}
	return all
}

// Reliability sorts the entities that were found into bands, and leaves out the empty ones.
func (t *Table) Reliability() Reliability {
	var bands [11]Band
	for _, outcome := range t.Outcomes() {
		band := &bands[min(max(int(outcome.Score*10+0.5), 0), 10)]
		band.Found++
		if outcome.Right {
			band.Right++
		}
	}
	reliability := Reliability{}
	for tenth, band := range bands {
		if band.Found > 0 {
			band.From, band.To = float32(max(2*tenth-1, 0))/20, float32(min(2*tenth+1, 20))/20
			reliability = append(reliability, band)
		}
	}
	return reliability
}

func (r Reliability) String() string {
	rows := []string{fmt.Sprintf("%-12s %7s %7s %10s", "score", "found", "right", "precision")}
	for _, band := range r {
		rows = append(rows, fmt.Sprintf("%.2f to %.2f %7d %7d %10.2f", band.From, band.To, band.Found, band.Right, percent(band.Right, band.Found)))
	}
	return strings.Join(rows, "\n")
}
