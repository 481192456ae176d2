package tokenize

import (
	"strings"
	"unicode"

	"spanstream/model"
)

// otherMarkers stand before a name without being part of it, as in a hashtag or under a quotation.
const otherMarkers = "#＃~—―"

// Words cuts any string into words, leaving their piece ranges unset.
//
// A word is a URL, a run of letters and digits, or any other visible character
// alone. So hyphens, apostrophes and decimal points all cut, and a text gives
// the same words whether or not a corpus has put spaces around its punctuation.
func Words(text string) []model.Word {
	visible, gaps := removeInvisible(text)
	words := split(visible)
	markHandles(visible, words)
	markSentences(visible, words)
	restoreOffsets(words, gaps)
	return words
}

func split(text string) []model.Word {
	const bytesPerWord = 4 // a little under English's, so that the slice seldom grows
	words := make([]model.Word, 0, len(text)/bytesPerWord+1)
	for at := 0; at < len(text); {
		first := firstCharacter(text[at:])
		word, size := model.Word{Start: int32(at)}, first.size
		switch {
		case first.class == space:
			at += size
			continue
		case isAtSign(first.base), strings.ContainsRune(otherMarkers, first.base):
			word.Kind = model.MarkerWord
		case first.isAlnum():
			if size = urlSize(text[at:]); size > 0 {
				word.Kind = model.URLWord
			} else {
				size, word.Shape = alnumRun(text[at:])
			}
		}
		at += size
		word.End = int32(at)
		words = append(words, word)
	}
	return words
}

// alnumRun measures the letters and digits that start text, up to any URL glued to them.
func alnumRun(text string) (size int, shape model.Shape) {
	var tally shapeTally
	for {
		c := firstCharacter(text[size:])
		if !c.isAlnum() || (size > 0 && startsWithScheme(text[size:])) {
			return size, tally.shape()
		}
		tally.add(c)
		size += c.size
	}
}

type shapeTally struct {
	letters, digits, upper, lower int
	startsUpper                   bool
}

func (t *shapeTally) add(c character) {
	if c.class == digit {
		t.digits++
		return
	}
	t.letters++
	if unicode.IsLower(c.base) {
		t.lower++
	} else if unicode.IsUpper(c.base) || unicode.IsTitle(c.base) {
		t.upper++
		t.startsUpper = t.startsUpper || t.letters == 1
	}
}

func (t *shapeTally) shape() model.Shape {
	switch {
	case t.letters == 0:
		return model.ShapeDigits
	case t.digits > 0:
		return model.ShapeAlnum
	case t.upper == 0 && t.lower == 0:
		return model.ShapeOther
	case t.upper == 0:
		return model.ShapeLower
	case t.upper == 1 && t.startsUpper:
		return model.ShapeTitle
	case t.lower == 0:
		return model.ShapeUpper
	}
	return model.ShapeMixed
}

func firstOf(text string, word model.Word) character {
	return firstCharacter(text[word.Start:word.End])
}

// touches reports whether words[i] follows a word with no space between.
func touches(words []model.Word, i int) bool {
	return 0 < i && i < len(words) && words[i-1].End == words[i].Start
}
