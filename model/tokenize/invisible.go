package tokenize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"spanstream/model"
)

// isInvisible reports whether r has no width: zero-width spaces and joiners, the
// soft hyphen, direction marks, the byte order mark, variation selectors.
func isInvisible(r rune) bool {
	const softHyphen = '\u00ad' // the first of them
	return r >= softHyphen &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// gap is a place where removeInvisible took something out.
type gap struct {
	at    int32 // bytes into the visible text
	shift int32 // bytes removed up to and including here
}

// removeInvisible returns text without its invisible runes, except those that
// hold an emoji together. Cutting that text, and not the original, is what
// keeps them from changing any word, URL or sentence.
func removeInvisible(text string) (string, []gap) {
	if !strings.ContainsFunc(text, isInvisible) {
		return text, nil
	}
	var (
		visible strings.Builder
		gaps    []gap
		shift   int32
	)
	visible.Grow(len(text))
	for text != "" {
		var cluster string
		cluster, text, _, _ = uniseg.FirstGraphemeClusterInString(text, -1)
		for at := 0; at < len(cluster); {
			r, size := utf8.DecodeRuneInString(cluster[at:])
			if isInvisible(r) && !shapesEmoji(cluster, r, cluster[at+size:]) {
				shift += int32(size)
				gaps = append(gaps, gap{int32(visible.Len()), shift})
			} else {
				visible.WriteString(cluster[at : at+size])
			}
			at += size
		}
	}
	return visible.String(), gaps
}

// shapesEmoji reports whether the invisible r, which rest follows in cluster,
// joins two emoji, or picks a character's style or a flag's region.
func shapesEmoji(cluster string, r rune, rest string) bool {
	if base, _ := utf8.DecodeRuneInString(cluster); isInvisible(base) {
		return false
	}
	const joiner, firstTag, lastTag = '\u200d', '\U000e0020', '\U000e007f'
	if r == joiner {
		next, _ := utf8.DecodeRuneInString(rest)
		return rest != "" && !isInvisible(next) && !unicode.IsMark(next)
	}
	return unicode.Is(unicode.Variation_Selector, r) || (firstTag <= r && r <= lastTag)
}

// restoreOffsets moves words from the visible text to the original, leaving
// gaps at a word's edge outside it.
func restoreOffsets(words []model.Word, gaps []gap) {
	var shift int32
	for i := range words {
		word := &words[i]
		for ; len(gaps) > 0 && gaps[0].at <= word.Start; gaps = gaps[1:] {
			shift = gaps[0].shift
		}
		word.Start += shift
		for ; len(gaps) > 0 && gaps[0].at < word.End; gaps = gaps[1:] {
			shift = gaps[0].shift
		}
		word.End += shift
	}
}
