package model

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// run is the words first to last of a document, inclusive.
type run struct{ first, last int }

func (d *Document) spelling(r run) string { return d.Text[d.Words[r.first].Start:d.Words[r.last].End] }

func (d *Document) crossesSentences(r run) bool {
	return slices.ContainsFunc(d.Words[r.first+1:r.last+1], func(w Word) bool { return w.StartsSentence })
}

// abbreviations returns the short forms that the document defines, as in "Wilson
// disease (WD)". Each one's long form ends two words before it.
func (d *Document) abbreviations() (defined []run) {
	const mostWords, mostBytes = 5, 10
	for open := 1; open < len(d.Words); open++ {
		if d.spelling(run{open, open}) != "(" {
			continue
		}
		for end, size := open+1, 0; end < min(len(d.Words), open+mostWords+2) && size <= mostBytes; end++ {
			word := d.spelling(run{end, end})
			if word != ")" && word != ";" && word != "," {
				size += len(word)
				continue
			}
			if short := (run{open + 1, end - 1}); size > 1 && !d.crossesSentences(short) && abbreviates(d.spelling(short), d.Text[:d.Words[open-1].End]) {
				defined = append(defined, short)
			}
			break
		}
	}
	return defined
}

// abbreviates is the test of Schwartz and Hearst (2003): short's letters occur in
// order in the last few words of text, the first at the start of a word, and short is not one of those words.
func abbreviates(short, text string) bool {
	const reach = 120 // bytes
	letters := []rune(strings.ToLower(strings.Join(strings.FieldsFunc(short, isNoLetter), "")))
	if first, _ := utf8.DecodeRuneInString(short); isNoLetter(first) || !strings.ContainsFunc(short, unicode.IsUpper) {
		return false
	}
	long := []rune(strings.ToLower(text[max(0, len(text)-reach):]))
	at := len(long)
	for i := len(letters) - 1; i >= 0; i-- {
		for at--; at >= 0 && (long[at] != letters[i] || i == 0 && at > 0 && !isNoLetter(long[at-1])); {
			at--
		}
		if at < 0 {
			return false
		}
	}
	words := strings.Fields(string(long[at:]))
	return len(words) <= min(len(letters)+5, 2*len(letters)) && !slices.Contains(words, strings.ToLower(short))
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
