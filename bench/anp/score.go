package main

import (
	"spanstream/model"
	"spanstream/model/corpus"
	"spanstream/model/score"
	"spanstream/model/tokenize"
)

// scoreBothWays gives F1 over whole entities, and over their words one by one.
func scoreBothWays(gold []corpus.Example, found [][]model.Span) (byEntity, byToken float64) {
	var entities, tokens score.Table
	for i, example := range gold {
		words := tokenize.Words(example.Text)
		entities.Add(example.Spans, found[i])
		tokens.Add(wordByWord(words, example.Spans), wordByWord(words, found[i]))
	}
	return entities.Total().F1(), tokens.Total().F1()
}

func wordByWord(words []model.Word, spans []model.Span) (parts []model.Span) {
	for _, span := range spans {
		for _, word := range words {
			if int(word.Start) < span.End && span.Start < int(word.End) {
				parts = append(parts, model.Span{Start: int(word.Start), End: int(word.End), Type: span.Type})
			}
		}
	}
	return parts
}
