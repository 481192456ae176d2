package dadp

import (
	"slices"
	"strings"
	"unicode"

	"spanstream/model"
)

// functionWords are English words that are next to never a name by themselves, so "us", "who" and "will" are not among them.
// Stored weights were trained with this list, so it never changes.
var functionWords = setOf(`a about after again all also am an and any are as at be because been before being between both but by can could
	d did didn do does doesn don down during each even ever for from had has have having he her here him his how i if im in into is isn it its
	just ll lol m me more most much my n no not now of off on once only or other our out over re really rt s she should so some still such t
	than that the their them then there these they this those through to too u under until up ve very was wasn we were what when where which
	while why with would yes you your 'd 'll 'm 're 't 've ’d ’ll ’m ’re ’t ’ve`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// minorWords marks the words of a passage that Architecture.ContentLayers skip: URLs, punctuation, emoji and function words.
// A function word with a capital inside a sentence, as in "Stand By Me", is read. So are all of them where no capital could show a title.
func minorWords(passage model.Passage) []bool {
	words := passage.Words()
	hasCapitals := slices.ContainsFunc(words, func(word model.Word) bool { return word.Shape == model.ShapeTitle })
	minor := make([]bool, len(words))
	for i, word := range words {
		written := passage.Document.Text[word.Start:word.End]
		if word.Shape == model.ShapeTitle && (i == 0 || word.StartsSentence || written == "I") {
			written = strings.ToLower(written)
		}
		switch {
		case word.Kind == model.HandleWord:
		case word.Kind == model.URLWord, hasCapitals && functionWords[written]:
			minor[i] = true
		case word.Shape == model.ShapeOther:
			minor[i] = !strings.ContainsFunc(written, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
		}
	}
	return minor
}
