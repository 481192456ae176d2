package tokenize

import (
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
