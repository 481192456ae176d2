package round

import (
	"reflect"
	"testing"

	"spanstream/model"
)

func TestSpread(t *testing.T) {
	texts := []string{"CsA helps", "more CsA", "lung cancer", "cancer", "a a a a a", "Oslo", "cancer"}
	entities := [][]model.Span{
		{{Start: 0, End: 3, Type: "chemical", Score: 0.7}}, nil,
		{{Start: 0, End: 11, Type: "disease", Score: 0.9}}, {{Start: 0, End: 6, Type: "disease", Score: 0.9}},
		{{Start: 0, End: 1, Type: "chemical", Score: 0.9}}, // tagged too rarely
		{{Start: 0, End: 4, Type: "place", Score: 0.9}},    // never repeated
		nil,
	}
	var got []string
	for post, labels := range spread(texts, entities, 0.25) {
		for _, label := range labels {
			got = append(got, texts[post]+": "+texts[post][label.Start:label.End]+" is "+label.Type)
		}
	}
	want := []string{"CsA helps: CsA is chemical", "more CsA: CsA is chemical", "cancer: cancer is disease", "cancer: cancer is disease"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
