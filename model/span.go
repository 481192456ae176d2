package model

import (
	"cmp"
	"slices"
)

// Span is a typed stretch of a text.
type Span struct {
	Start, End int // bytes, half-open
	Type       string
	Score      float32
}

// Resolve picks a document's entities from its candidates: best score first,
// skipping any that clashes with one already taken. With nested, a span wholly
// inside another is no clash. The result is in text order, outer spans first.
// It reorders candidates.
func Resolve(candidates []Span, nested bool) []Span {
	slices.SortFunc(candidates, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Type, b.Type))
	})
	// Only spans joined by overlaps can clash, so taking them a cluster at a
	// time keeps a long document's cost linear.
	var entities []Span
	for len(candidates) > 0 {
		size, end := 1, candidates[0].End
		for ; size < len(candidates) && candidates[size].Start < end; size++ {
			end = max(end, candidates[size].End)
		}
		entities = appendBest(entities, candidates[:size], nested)
		candidates = candidates[size:]
	}
	return entities
}

func appendBest(entities, cluster []Span, nested bool) []Span {
	slices.SortStableFunc(cluster, func(a, b Span) int { return cmp.Compare(b.Score, a.Score) })
	first := len(entities)
	for _, candidate := range cluster {
		if !slices.ContainsFunc(entities[first:], func(taken Span) bool { return clash(taken, candidate, nested) }) {
			entities = append(entities, candidate)
		}
	}
	slices.SortFunc(entities[first:], func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	return entities
}

func clash(a, b Span, nested bool) bool {
	if a.End <= b.Start || b.End <= a.Start {
		return false
	}
	aHoldsB, bHoldsA := a.Start <= b.Start && b.End <= a.End, b.Start <= a.Start && a.End <= b.End
	return !nested || aHoldsB == bHoldsA
}
