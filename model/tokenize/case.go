package tokenize

import (
	"slices"
	"strings"
	"unicode/utf8"

	"spanstream/model"
)

// isShouting reports whether a text has several words in capitals and none with
// a small letter. Handles and URLs are pasted rather than typed, so they don't count.
func isShouting(text string, words []model.Word) bool {
	const leastWords = 2
	capitals := 0
	for _, word := range words {
		if word.Kind != model.PlainWord {
			continue
		}
		switch word.Shape {
		case model.ShapeLower, model.ShapeMixed:
			return false
		case model.ShapeTitle:
			if utf8.RuneCountInString(normalize(text[word.Start:word.End])) > 1 {
				return false
			}
		case model.ShapeUpper:
			capitals++
		}
	}
	return capitals >= leastWords
}

// hasCapitals leaves out handles and URLs, as isShouting does.
func hasCapitals(words []model.Word) bool {
	return slices.ContainsFunc(words, func(word model.Word) bool {
		return word.Kind == model.PlainWord && (word.Shape == model.ShapeTitle || word.Shape == model.ShapeUpper || word.Shape == model.ShapeMixed)
	})
}

// appendUsualCase appends a lower-case word's pieces in the case that the vocabulary knows best: that
// with the fewest pieces, or of single pieces the lowest id, since vocabularies list common pieces first.
func (t *Tokenizer) appendUsualCase(pieces []int32, word string) []int32 {
	first := len(pieces)
	pieces = t.vocabulary.appendPieces(pieces, word)
	_, initial := utf8.DecodeRuneInString(word)
	for _, other := range []string{strings.ToUpper(word[:initial]) + word[initial:], strings.ToUpper(word)} {
		end := len(pieces)
		pieces = t.vocabulary.appendPieces(pieces, other)
		best, tried := pieces[first:end], pieces[end:]
		if len(tried) < len(best) || len(tried) == 1 && tried[0] < best[0] {
			end = first + copy(pieces[first:], tried)
		}
		pieces = pieces[:end]
	}
	return pieces
}

// Recase changes the letters that keep their size in bytes, so that offsets hold.
func Recase(text string, change func(rune) rune) string {
	recased := []byte(text)
	for at, letter := range text {
		if changed := change(letter); changed != letter && utf8.RuneLen(changed) == utf8.RuneLen(letter) {
			utf8.EncodeRune(recased[at:], changed)
		}
	}
	return string(recased)
}
