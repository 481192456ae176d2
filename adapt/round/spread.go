package round

import (
	"slices"
	"strings"

	"spanstream/model"
	"spanstream/model/tokenize"
)

// A name is a run of words, in their own case, joined by spaces.
type name struct {
	types       map[string]float32 // the summed score of each type it was tagged with
	tagged      int
	occurrences []occurrence
}

type occurrence struct {
	post, start, end int
}

// spread returns, for each post, a label on every occurrence of a repeated name
// that the model tagged at least the given share of the time. One post may give
// no clue to a name that the stream as a whole is sure of.
func spread(texts []string, entities [][]model.Span, share float64) [][]model.Span {
	words := make([][]model.Word, len(texts))
	names := map[string]*name{}
	longest := 0
	for post, text := range texts {
		words[post] = tokenize.Words(text)
		for _, entity := range entities[post] {
			run := tokenize.Words(text[entity.Start:entity.End])
			key := join(text[entity.Start:entity.End], run)
			if names[key] == nil {
				names[key] = &name{types: map[string]float32{}}
			}
			names[key].types[entity.Type] += entity.Score
			names[key].tagged++
			longest = max(longest, len(run))
		}
	}
	for post, text := range texts {
		for first := range words[post] {
			for last := first; last < min(len(words[post]), first+longest); last++ {
				at := occurrence{post, int(words[post][first].Start), int(words[post][last].End)}
				if n := names[join(text, words[post][first:last+1])]; n != nil && !inLonger(at, entities[post]) {
					n.occurrences = append(n.occurrences, at)
				}
			}
		}
	}

	labels := make([][]model.Span, len(texts))
	for _, n := range names {
		if len(n.occurrences) < 2 || float64(n.tagged) < share*float64(len(n.occurrences)) {
			continue
		}
		for _, at := range n.occurrences {
			// Scored by length, so that of two names that overlap the longer wins.
			labels[at.post] = append(labels[at.post], model.Span{Start: at.start, End: at.end, Type: n.likeliestType(), Score: float32(at.end - at.start)})
		}
	}
	for post := range labels {
		labels[post] = model.Resolve(labels[post], false)
	}
	return labels
}

func join(text string, words []model.Word) string {
	parts := make([]string, len(words))
	for i, word := range words {
		parts[i] = text[word.Start:word.End]
	}
	return strings.Join(parts, " ")
}

// inLonger reports whether the words belong to a longer entity: "cancer" in "lung cancer" is no miss.
func inLonger(at occurrence, entities []model.Span) bool {
	return slices.ContainsFunc(entities, func(e model.Span) bool {
		return e.Start < at.end && at.start < e.End && e.End-e.Start > at.end-at.start
	})
}

func (n *name) likeliestType() (best string) {
	for kind, score := range n.types {
		if score > n.types[best] || score == n.types[best] && kind < best {
			best = kind
		}
	}
	return best
}
