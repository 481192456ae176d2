package tokenize

import (
	"strings"
	"unicode"

	"spanstream/model"
)

const (
	terminators     = ".!?…؟।" + wideTerminators
	wideTerminators = "。！？" // Chinese and Japanese put no space after them
	// trailers can't start a sentence, even where a corpus has put a space before them.
	trailers = ")]}”’»）」』】》,;:，" + terminators
	// straightQuotes close a sentence only if they touch it.
	straightQuotes = `"'`
)

// abbreviations leaves out those that are also common words, such as "sat" and "sun".
var abbreviations = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		mr mrs ms mx dr drs prof sr jr st ste rev fr hon gov sen rep pres gen col lt sgt capt cpl maj adm
		mt ft ave blvd rd hwy inc corp co ltd bros dept univ assn inst intl natl
		jan feb apr jun jul aug sep sept oct nov dec
		vs etc al cf eg ie viz approx ca fig figs eq ref vol pp ph feat ep pt
		sp spp ssp subsp var staph strep`) {
		set[word] = true
	}
	return set
}()

// markSentences errs toward too few sentences: no span can cross a false break,
// while a missed one only gives the model more to read.
func markSentences(text string, words []model.Word) {
	var terminator rune // what ended the sentence, while only closers have followed
	for i := range words {
		first := firstOf(text, words[i]).base
		closes := strings.ContainsRune(trailers, first) || (touches(words, i) && strings.ContainsRune(straightQuotes, first))
		switch {
		case i == 0:
			words[i].StartsSentence = true
		case unicode.IsLower(first):
		case strings.ContainsFunc(text[words[i-1].End:words[i].Start], isLineBreak):
			words[i].StartsSentence = true
		case terminator != 0 && !closes:
			words[i].StartsSentence = !touches(words, i) || strings.ContainsRune(wideTerminators, terminator)
		}
		switch {
		case strings.ContainsRune(terminators, first) && (first != '.' || isFullStop(text, words, i)):
			terminator = first
		case !closes, strings.ContainsRune(",;:，", first):
			terminator = 0
		}
	}
}

func isLineBreak(r rune) bool {
	return ('\n' <= r && r <= '\r') || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// isFullStop reports whether the dot at words[i] can end a sentence.
func isFullStop(text string, words []model.Word, i int) bool {
	if i == 0 {
		return false
	}
	before := words[i-1]
	spelling := strings.ToLower(text[before.Start:before.End])
	if i+1 < len(words) && firstOf(text, words[i+1]).class == digit {
		spacedDecimal := !touches(words, i) && (before.Shape == model.ShapeDigits || before.Shape == model.ShapeAlnum)
		if spacedDecimal || spelling == "no" {
			return false
		}
	}
	return !abbreviations[spelling] && !isInitial(text, words, i-1)
}

// isInitial reports whether words[i] is a lone letter, other than the end of "it's" or "don't".
func isInitial(text string, words []model.Word, i int) bool {
	first := firstOf(text, words[i])
	if first.class != letter || first.size != int(words[i].End-words[i].Start) {
		return false
	}
	endsContraction := i > 0 && unicode.IsLower(first.base) && strings.ContainsRune("'’", firstOf(text, words[i-1]).base)
	return !endsContraction
}
