package adapt

import (
	"math"
	"strings"
	"testing"

	"spanstream/model/score"
)

// scoresOf gives each model that F1, on a number of entities.
func scoresOf(entities int, base, parent, candidate float64) *Scores {
	counts := func(f1 float64) score.Counts {
		return score.Counts{Right: int(math.Round(f1 * float64(entities) / 100)), Found: entities, Gold: entities}
	}
	return &Scores{Base: counts(base), Parent: counts(parent), Candidate: counts(candidate)}
}

func TestJudge(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*Measurements)
		manual  bool
		outcome Outcome
		reason  string
	}{
		"a small loss":          {func(*Measurements) {}, false, Promoted, "dev F1 is 79.50 (parent 80.00, base 80.00)"},
		"manual approval":       {func(*Measurements) {}, true, Held, "approval is manual"},
		"a NaN weight":          {func(m *Measurements) { m.Finite = false }, true, Rejected, "not finite"},
		"below its parent":      {func(m *Measurements) { m.Dev = scoresOf(1000, 80, 83, 81) }, false, Rejected, "more than 1.0 lower"},
		"a slow slide":          {func(m *Measurements) { m.Dev = scoresOf(1000, 80, 79.1, 78.5) }, false, Rejected, "more than 1.0 lower"},
		"MMD rose":              {func(m *Measurements) { m.MMD.After = 0.3 }, false, Rejected, "it rose"},
		"MMD is NaN":            {func(m *Measurements) { m.MMD.After = math.NaN() }, false, Rejected, "MMD went"},
		"a flood":               {func(m *Measurements) { m.EntityRate.After = 9 }, false, Rejected, "from 4.00 to 9.00"},
		"silence":               {func(m *Measurements) { m.EntityRate.After = 1 }, false, Rejected, "from 4.00 to 1.00"},
		"no labels":             {func(m *Measurements) { m.Dev = nil }, false, Held, "too few held-out labels"},
		"too few labels":        {func(m *Measurements) { m.Dev, m.HeldOut = nil, scoresOf(5, 0, 0, 100) }, false, Held, "too few held-out labels"},
		"only corrections":      {func(m *Measurements) { m.Dev, m.HeldOut = nil, scoresOf(50, 60, 60, 70) }, false, Promoted, "held-out corrections is 70.00"},
		"corrections fall":      {func(m *Measurements) { m.HeldOut = scoresOf(50, 60, 70, 64) }, false, Rejected, "held-out corrections"},
		"corrections gain":      {func(m *Measurements) { m.Dev, m.HeldOut = scoresOf(1000, 80, 80, 78), scoresOf(50, 60, 60, 70) }, false, Promoted, "dev F1 is 78.00"},
		"an earlier gain holds": {func(m *Measurements) { m.Dev, m.HeldOut = scoresOf(1000, 80, 78, 78), scoresOf(50, 60, 70, 70) }, false, Promoted, "dev F1 is 78.00"},
		"one lucky entity":      {func(m *Measurements) { m.Dev, m.HeldOut = scoresOf(1000, 80, 80, 78), scoresOf(20, 50, 50, 54) }, false, Rejected, "dev F1 is 78.00"},
		"no treebank":           {func(m *Measurements) { m.MMD = Change{} }, false, Promoted, "MMD was not measured"},
		"at too high a cost":    {func(m *Measurements) { m.Dev, m.HeldOut = scoresOf(1000, 80, 80, 70), scoresOf(50, 60, 60, 70) }, false, Rejected, "dev F1 is 70.00"},
	} {
		m := Measurements{Finite: true, MMD: Change{0.2, 0.1}, EntityRate: Change{4, 5}, Dev: scoresOf(1000, 80, 80, 79.5)}
		c.change(&m)
		if outcome, reason := Judge(m, c.manual); outcome != c.outcome || !strings.Contains(reason, c.reason) {
			t.Errorf("%s: got %s (%s), want %s (%s)", name, outcome, reason, c.outcome, c.reason)
		}
	}
}
