package align_test

import (
	"slices"
	"testing"

	"spanstream/model"
	"spanstream/model/align"
	"spanstream/model/corpus"
	"spanstream/model/tokenize"
)

func passages(example corpus.Example, windows ...model.Window) []align.Passage {
	document := &model.Document{Text: example.Text, Words: tokenize.Words(example.Text), Windows: windows}
	if windows == nil {
		document.Windows = []model.Window{{To: int32(len(document.Words))}}
	}
	return align.Passages(document, example)
}

func TestSpansCarryOverByCharacter(t *testing.T) {
	for _, c := range []struct {
		text string
		span model.Span
		want []align.Entity
	}{
		{"cisplatin-induced", model.Span{Start: 0, End: 9}, []align.Entity{{First: 0, Last: 0}}},
		{"in New York", model.Span{Start: 3, End: 11}, []align.Entity{{First: 1, Last: 2}}},
		{"to #Oslo", model.Span{Start: 3, End: 8}, []align.Entity{{First: 2, Last: 2}}},
		{"by @ nasa", model.Span{Start: 3, End: 4}, nil},
		{"antiheparin", model.Span{Start: 4, End: 11}, []align.Entity{{First: 0, Last: 0}}},
		{"Oslo", model.Span{Start: 0, End: 4, Score: 0.75}, []align.Entity{{Doubt: 0.25}}},
	} {
		if got := passages(corpus.Example{Text: c.text, Spans: []model.Span{c.span}})[0].Entities; !slices.Equal(got, c.want) {
			t.Errorf("%q: got %v, want %v", c.text, got, c.want)
		}
	}
}

func TestAnArcStaysOnAWordsFirstPart(t *testing.T) {
	got := passages(corpus.Example{Text: "e-mail dont work", Tokens: []corpus.Token{
		{Start: 0, End: 6, Head: 3, Relation: "nsubj:pass"},
		{Start: 7, End: 9, Head: 3, Relation: "aux"},
		{Start: 9, End: 11, Head: 3, Relation: "advmod"},
		{Start: 12, End: 16, Head: -1, Relation: "root"},
	}})[0].Arcs
	if want := []align.Arc{{Head: 4, Dependent: 0, Relation: "nsubj"}, {Head: 4, Dependent: 3, Relation: "aux"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLabelsAreCountedFromTheirWindow(t *testing.T) {
	example := corpus.Example{Text: "a b c d", Spans: []model.Span{{Start: 4, End: 7}}}
	got := passages(example, model.Window{From: 0, To: 3}, model.Window{From: 1, To: 4})
	if got[0].Entities != nil || !slices.Equal(got[1].Entities, []align.Entity{{First: 1, Last: 2}}) {
		t.Errorf("got %v and %v", got[0].Entities, got[1].Entities)
	}
}

func TestReportable(t *testing.T) {
	got := align.Reportable(tokenize.Words("to #Oslo"), []model.Span{{Start: 3, End: 6, Type: "place"}})
	if want := []model.Span{{Start: 4, End: 8, Type: "place"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
