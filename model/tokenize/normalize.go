package tokenize

import (
	"html"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// normalize returns a word as the model sees it: HTML escapes decoded, invisible
// runes dropped, invalid bytes as U+FFFD, quotes and hyphens in ASCII, in NFC.
func normalize(word string) string {
	if isASCII(word) && !strings.Contains(word, "&") {
		return word
	}
	// Folding comes first too, since an invisible rune may lie inside an escape.
	decoded := html.UnescapeString(strings.Map(fold, word))
	return norm.NFC.String(strings.Map(fold, decoded))
}

func fold(r rune) rune {
	switch {
	case isInvisible(r):
		return -1
	case '‘' <= r && r <= '‛':
		return '\''
	case '“' <= r && r <= '‟':
		return '"'
	case '‐' <= r && r <= '―', r == '−':
		return '-'
	}
	return r
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
