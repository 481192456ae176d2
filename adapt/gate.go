package adapt

import (
	"fmt"
	"strings"

	"spanstream/model/score"
)

// Outcome is how a round ended.
type Outcome string

// The outcomes of a round. The gate gives the first three.
const (
	Promoted Outcome = "promoted"
	Held     Outcome = "held"
	Rejected Outcome = "rejected"
	Skipped  Outcome = "skipped"
	Failed   Outcome = "failed"
)

const (
	// f1Tolerance is the F1 that a candidate may lose to its parent or the base model.
	f1Tolerance = 1.0
	// correctedTolerance takes its place on the dev corpus when held-out corrections show a gain
	// over the base model: users' own labels may rightly disagree with the corpus.
	correctedTolerance = 3.0
	// minEntities is the fewest held-out entities that an F1 means anything on.
	minEntities = 20
	// mmdTolerance allows for sampling noise once the MMD has stopped falling.
	mmdTolerance = 1.1
	// The entity rate may change by rateFactor either way, give or take rateSlack in 100 words.
	rateFactor, rateSlack = 2.0, 0.5
)

// Judge is the gate: it says what becomes of a candidate, and why.
func Judge(m Measurements, manualApproval bool) (Outcome, string) {
	if !m.Finite {
		return Rejected, "the candidate has weights that are not finite"
	}
	devTolerance, factor := f1Tolerance, rateFactor
	if enough(m.HeldOut) && m.HeldOut.Candidate.F1() > m.HeldOut.Base.F1()+oneEntity(m.HeldOut.Base) {
		devTolerance, factor = correctedTolerance, 2*rateFactor
	}
	findings := []string{fmt.Sprintf("MMD went from %.4f to %.4f", m.MMD.Before, m.MMD.After)}
	if m.MMD.Before == 0 {
		findings[0] = "MMD was not measured, as the model has no treebank"
	}
	labelled := false
	for _, set := range []struct {
		name      string
		scores    *Scores
		tolerance float64
	}{{"dev F1", m.Dev, devTolerance}, {"F1 on held-out corrections", m.HeldOut, f1Tolerance}} {
		if !enough(set.scores) {
			continue
		}
		candidate, parent, base := set.scores.Candidate.F1(), set.scores.Parent.F1(), set.scores.Base.F1()
		finding := fmt.Sprintf("%s is %.2f (parent %.2f, base %.2f)", set.name, candidate, parent, base)
		if allowed := max(set.tolerance, oneEntity(set.scores.Candidate)); candidate < max(parent, base)-allowed {
			return Rejected, fmt.Sprintf("%s: more than %.1f lower", finding, allowed)
		}
		findings, labelled = append(findings, finding), true
	}
	if rate := m.EntityRate; rate.After > factor*rate.Before+rateSlack || rate.After < rate.Before/factor-rateSlack {
		return Rejected, fmt.Sprintf("entities in 100 words went from %.2f to %.2f", rate.Before, rate.After)
	}
	if !(m.MMD.After <= mmdTolerance*m.MMD.Before) {
		return Rejected, findings[0] + ": it rose"
	}
	reason := strings.Join(findings, "; ")
	switch {
	case !labelled:
		return Held, reason + "; there are too few held-out labels to check it on, so it waits for adapt promote"
	case manualApproval:
		return Held, reason + "; approval is manual, so it waits for adapt promote"
	}
	return Promoted, reason
}

func enough(scores *Scores) bool { return scores != nil && scores.Candidate.Gold >= minEntities }

// oneEntity is about the F1 that one wrong entity costs. A small set can't show a finer difference.
func oneEntity(counts score.Counts) float64 { return 100 / float64(counts.Gold) }
