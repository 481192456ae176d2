package tokenize

import (
	"strings"

	"spanstream/model"
)

func isAtSign(r rune) bool { return r == '@' || r == '＠' }

// markHandles marks the letters, digits and underscores that directly follow an "@".
func markHandles(text string, words []model.Word) {
	for i, word := range words {
		if word.Kind != model.MarkerWord || !isAtSign(firstOf(text, word).base) || isInEmail(text, words, i) {
			continue
		}
		for j := i + 1; touches(words, j) && isNamePart(text, words[j]); j++ {
			words[j].Kind = model.HandleWord
		}
	}
}

func isNamePart(text string, word model.Word) bool {
	first := firstOf(text, word)
	return word.Kind != model.URLWord && (first.isAlnum() || first.base == '_')
}

// isInEmail asks for a dotted host as well as a name before the "@" at
// words[i], since people also write "thanks@maria".
func isInEmail(text string, words []model.Word, i int) bool {
	return touches(words, i) && isNamePart(text, words[i-1]) && strings.Contains(firstHost(text[words[i].End:]), ".")
}
