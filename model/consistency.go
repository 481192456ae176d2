package model

import (
	"slices"
	"strings"
)

// leastAgreement is the mean score, over all of a name's occurrences, at which the missed ones are added.
const leastAgreement = 0.2

// name is what a document as a whole says of one spelling.
type name struct {
	votes       map[string]float32 // the summed score of each type it was given
	occurrences []run
	// An abbreviation is whatever its longForm is, and no entity if that is nil.
	abbreviation bool
	longForm     *Span
}

// key folds case, except in words so short that it tells them apart: "NO" is a chemical.
func key(spelling string) string {
	if len(spelling) <= 4 {
		return spelling
	}
	return strings.ToLower(spelling)
}

// agreement holds a document's entities, which don't overlap, by word.
type agreement struct {
	*Document
	entities []Span
	runs     []run // of the entities
	entityAt []int // for each word; -1 if there is none
	names    map[string]*name
	lengths  map[string][]int // in words, of the names that start with a word
}

// makeConsistent gives each abbreviation the type of its long form, and each
// name one type wherever it occurs. A window holds a few sentences, and only one of
// them may give a clue. entities are in text order, and so is the result.
func makeConsistent(document *Document, entities []Span) []Span {
	a := newAgreement(document, entities)
	for i, entity := range entities {
		if r := a.runs[i]; r.first <= r.last {
			a.name(r).votes[entity.Type] += entity.Score
		}
	}
	for _, short := range document.abbreviations() {
		if n := a.name(short); !n.abbreviation || n.longForm == nil {
			n.abbreviation = true
			if i := a.entityAt[short.first-2]; i >= 0 && a.runs[i].last == short.first-2 {
				n.longForm = &entities[i]
			}
		}
	}
	a.findOccurrences()

	// Of two claims that overlap the longer wins, so a length stands in for each one's score.
	claims, verdicts := []Span{}, map[[2]int]Span{}
	claim := func(verdict Span) {
		if place := [2]int{verdict.Start, verdict.End}; verdicts[place] == (Span{}) {
			verdicts[place] = verdict
			claims = append(claims, Span{Start: verdict.Start, End: verdict.End, Score: float32(verdict.End - verdict.Start)})
		}
	}
	for _, n := range a.names {
		for _, r := range n.occurrences {
			if verdict, ok := a.judge(n, r); ok {
				claim(verdict)
			}
		}
	}
	for _, entity := range entities {
		claim(entity)
	}
	settled := Resolve(claims, false)
	for i, won := range settled {
		settled[i] = verdicts[[2]int{won.Start, won.End}]
	}
	return slices.DeleteFunc(settled, func(s Span) bool { return s.Type == "" })
}

func newAgreement(document *Document, entities []Span) *agreement {
	a := &agreement{
		Document: document, entities: entities, entityAt: slices.Repeat([]int{-1}, len(document.Words)),
		names: map[string]*name{}, lengths: map[string][]int{},
	}
	word := 0
	for i, entity := range entities {
		for word < len(a.Words) && int(a.Words[word].Start) < entity.Start {
			word++
		}
		first := word
		for ; word < len(a.Words) && int(a.Words[word].End) <= entity.End; word++ {
			a.entityAt[word] = i
		}
		a.runs = append(a.runs, run{first, word - 1})
	}
	return a
}

func (a *agreement) name(r run) *name {
	spelling := key(a.spelling(r))
	if a.names[spelling] == nil {
		a.names[spelling] = &name{votes: map[string]float32{}}
		start := strings.ToLower(a.spelling(run{r.first, r.first}))
		if length := r.last - r.first + 1; !slices.Contains(a.lengths[start], length) {
			a.lengths[start] = append(a.lengths[start], length)
		}
	}
	return a.names[spelling]
}

// findOccurrences leaves out those that cut into an entity: "cancer" in "lung cancer" is no miss.
func (a *agreement) findOccurrences() {
	for first := range a.Words {
		if i := a.entityAt[first]; i >= 0 && a.runs[i].first < first {
			continue
		}
		for _, length := range a.lengths[strings.ToLower(a.spelling(run{first, first}))] {
			r := run{first, first + length - 1}
			if r.last >= len(a.Words) || a.entityAt[r.last] >= 0 && a.runs[a.entityAt[r.last]].last > r.last {
				continue
			}
			if n := a.names[key(a.spelling(r))]; n != nil {
				n.occurrences = append(n.occurrences, r)
			}
		}
	}
}

// judge says what one occurrence of a name is, if the document knows. A span without a type is no entity.
func (a *agreement) judge(n *name, r run) (verdict Span, known bool) {
	verdict = Span{Start: int(a.Words[r.first].Start), End: int(a.Words[r.last].End)}
	own := a.entityAt[r.first]
	tagged := own >= 0 && a.runs[own] == r
	if n.abbreviation {
		if n.longForm != nil {
			verdict.Type, verdict.Score = n.longForm.Type, n.longForm.Score
		}
		return verdict, tagged || n.longForm != nil
	}
	for kind, votes := range n.votes {
		if best := n.votes[verdict.Type]; votes > best || votes == best && kind < verdict.Type {
			verdict.Type = kind
		}
	}
	verdict.Score = min(n.votes[verdict.Type]/float32(len(n.occurrences)), 1)
	if tagged {
		verdict.Score = max(verdict.Score, a.entities[own].Score)
	}
	return verdict, tagged || verdict.Score >= leastAgreement && verdict.End-verdict.Start > 1
}
