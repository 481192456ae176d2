package score

import (
	"fmt"
	"strings"

	"spanstream/model"
)

// Outcomes says of each entity found in one text whether it is right.
func Outcomes(gold, found []model.Span) []model.Outcome {
	wanted, outcomes := distinct(gold), make([]model.Outcome, len(found))
	for i, span := range found {
		outcomes[i] = model.Outcome{Score: span.Score, Right: wanted[identity(span)]}
	}
	return outcomes
}

// Band counts the entities whose score is From or more, and less than the next band's.
type Band struct {
	From  float32 `json:"from"`
	To    float32 `json:"to"`
	Found int     `json:"found"`
	Right int     `json:"right"`
}

// Reliability shows whether scores mean what they say. Its bands are centred on the tenths.
type Reliability []Band

// NewReliability sorts outcomes into bands, and leaves out the empty ones.
func NewReliability(outcomes []model.Outcome) Reliability {
	var bands [11]Band
	for _, outcome := range outcomes {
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
