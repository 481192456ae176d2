package tokenize

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// character is what a reader sees as one: a grapheme cluster or an HTML escape.
// No word starts or ends inside one.
type character struct {
	size  int  // bytes
	base  rune // its first rune, or the one that the escape stands for
	class class
}

type class uint8

const (
	space  class = iota // in no word; control characters too
	letter              // joins the letters and digits beside it
	digit               // likewise
	single              // a word by itself: punctuation, symbol, emoji, Han, invalid byte
)

func (c character) isAlnum() bool { return c.class == letter || c.class == digit }

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classify(rune(r))
	}
	return classes
}()

func classify(r rune) class {
	const informationEmoji = 'ℹ' // the one emoji that Unicode files as a plain letter
	switch {
	case unicode.IsSpace(r), unicode.IsControl(r), isInvisible(r):
		return space
	case unicode.Is(unicode.Han, r), r == informationEmoji:
		return single
	case unicode.IsLetter(r), unicode.IsMark(r):
		return letter
	case unicode.IsNumber(r):
		return digit
	}
	return single
}

// firstCharacter returns the character that starts text, or a space of size 0 at its end.
func firstCharacter(text string) character {
	if text == "" {
		return character{}
	}
	if text[0] == '&' {
		if r, size := firstEscape(text); size > 0 {
			// The semicolon may carry combining marks.
			return character{size - 1 + firstCharacter(text[size-1:]).size, r, classify(r)}
		}
	}
	if text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return character{1, rune(text[0]), asciiClasses[text[0]]}
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(text, -1)
	base, baseSize := utf8.DecodeRuneInString(cluster)
	c := character{len(cluster), base, classify(base)}
	const keycap = '\u20e3' // makes an emoji of a digit or "#"
	switch rest := cluster[baseSize:]; {
	case strings.ContainsFunc(rest, unicode.IsSpace): // a few Arabic and Indic signs attach to whatever follows
		c.class = space
	case c.class != space && strings.ContainsRune(rest, keycap):
		c.base, c.class = keycap, single
	}
	return c
}

// firstEscape decodes an escape such as &amp; or &#39; at the start of text.
// size is 0 if there is none.
func firstEscape(text string) (r rune, size int) {
	const longestEscape = len("&CounterClockwiseContourIntegral;")
	size = strings.IndexByte(text[:min(len(text), longestEscape)], ';') + 1
	if size < len("&lt;") {
		return 0, 0
	}
	// html also decodes a known prefix, as in "&notable;", and leaves the rest.
	decoded := html.UnescapeString(text[:size])
	r, width := utf8.DecodeRuneInString(decoded)
	if width != len(decoded) {
		return 0, 0
	}
	return r, size
}
