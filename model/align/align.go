// Package align carries a corpus's labels over to a model's own words, by
// character. Training then sees text cut exactly as serving cuts it. It is pure Go.
package align

import (
	"slices"
	"sort"
	"strings"

	"spanstream/model"
	"spanstream/model/corpus"
)

// Passage is a passage with its labels. Words are counted from its first.
type Passage struct {
	model.Passage
	Entities []Entity
	Arcs     []Arc
	// POS is each word's part of speech, or "" where it is unknown. It is nil if the corpus has none.
	POS []string
	// HandlesLabelled says that a handle without an entity is meant to be none. Corpora disagree on that.
	HandlesLabelled bool
	Scheme          *corpus.Scheme
}

// Entity covers the words First to Last, inclusive.
type Entity struct {
	First, Last int
	Type        string
	// Doubt is the probability that there is no entity here: 0 unless a model gave the label.
	Doubt float32
}

// Arc is a dependency between two words.
type Arc struct {
	Head, Dependent int
	Relation        string
}

// Passages labels each window of document, which was cut from example's text.
// A label that reaches outside a window is left out of that window.
func Passages(document *model.Document, example corpus.Example) []Passage {
	entities, arcs := entities(document.Words, example.Spans), arcs(document.Words, example.Tokens)
	pos := partsOfSpeech(document.Words, example.Tokens)
	passages := make([]Passage, len(document.Windows))
	for i, passage := range document.Passages() {
		from, to := int(passage.Window.From), int(passage.Window.To)
		passages[i].Passage, passages[i].Scheme = passage, example.Scheme
		passages[i].HandlesLabelled = example.Scheme != nil && example.Scheme.Handles
		if pos != nil {
			passages[i].POS = pos[from:to]
		}
		for _, e := range entities {
			if from <= e.First && e.Last < to {
				e.First, e.Last = e.First-from, e.Last-from
				passages[i].Entities = append(passages[i].Entities, e)
			}
		}
		for _, a := range arcs {
			if from <= min(a.Head, a.Dependent) && max(a.Head, a.Dependent) < to {
				passages[i].Arcs = append(passages[i].Arcs, Arc{a.Head - from, a.Dependent - from, a.Relation})
			}
		}
	}
	return passages
}

// Unlabelled drops the passages' labels.
func Unlabelled(passages []Passage) []model.Passage {
	plain := make([]model.Passage, len(passages))
	for i, passage := range passages {
		plain[i] = passage.Passage
	}
	return plain
}

// Reportable returns spans as a model would report them: in whole words, without markers such as "#" at their ends.
func Reportable(words []model.Word, spans []model.Span) []model.Span {
	var reportable []model.Span
	for _, e := range entities(words, spans) {
		reportable = append(reportable, model.Span{Start: int(words[e.First].Start), End: int(words[e.Last].End), Type: e.Type})
	}
	return reportable
}

// touched returns the range of words that share a byte with start to end.
func touched(words []model.Word, start, end int) (from, to int) {
	from = sort.Search(len(words), func(i int) bool { return int(words[i].End) > start })
	to = sort.Search(len(words), func(i int) bool { return int(words[i].Start) >= end })
	return from, to
}

// entities widens each span to whole words and trims markers from its ends.
func entities(words []model.Word, spans []model.Span) []Entity {
	var found []Entity
	for _, span := range spans {
		from, to := touched(words, span.Start, span.End)
		for from < to && words[from].Kind == model.MarkerWord {
			from++
		}
		for from < to && words[to-1].Kind == model.MarkerWord {
			to--
		}
		entity := Entity{First: from, Last: to - 1, Type: span.Type}
		if span.Score > 0 {
			entity.Doubt = 1 - span.Score
		}
		if from < to {
			found = append(found, entity)
		}
	}
	return found
}

// arcs puts each token's arc on the first word that starts inside it. A token
// in which no word starts, like the "nt" of "dont", loses its arcs.
func arcs(words []model.Word, tokens []corpus.Token) []Arc {
	wordOf := slices.Repeat([]int{-1}, len(tokens))
	for i, token := range tokens {
		from, to := touched(words, token.Start, token.End)
		if from < to && int(words[from].Start) < token.Start {
			from++
		}
		if from < to {
			wordOf[i] = from
		}
	}
	var found []Arc
	for i, token := range tokens {
		if token.Head >= 0 && wordOf[i] >= 0 && wordOf[token.Head] >= 0 {
			found = append(found, Arc{wordOf[token.Head], wordOf[i], UniversalRelation(token.Relation)})
		}
	}
	return found
}

// partsOfSpeech gives each word that of the first token that it touches.
func partsOfSpeech(words []model.Word, tokens []corpus.Token) []string {
	if !slices.ContainsFunc(tokens, corpus.Token.HasPOS) {
		return nil
	}
	pos := make([]string, len(words))
	for _, token := range slices.Backward(tokens) {
		for from, to := touched(words, token.Start, token.End); from < to && token.HasPOS(); from++ {
			pos[from] = token.POS
		}
	}
	return pos
}

// UniversalRelation drops a relation's subtype: "nmod:poss" is "nmod".
func UniversalRelation(relation string) string {
	relation, _, _ = strings.Cut(relation, ":")
	return relation
}
