package tokenize

import (
	"unicode"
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

// lowerInPlace lowers the letters that keep their size in bytes, so that offsets hold.
func lowerInPlace(text string) string {
	lowered := []byte(text)
	for at, letter := range text {
		if lower := unicode.ToLower(letter); lower != letter && utf8.RuneLen(lower) == utf8.RuneLen(letter) {
			utf8.EncodeRune(lowered[at:], lower)
		}
	}
	return string(lowered)
}
