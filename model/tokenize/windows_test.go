package tokenize

import (
	"slices"
	"testing"

	"spanstream/model"
)

// sentences makes sentences of the given lengths from words of one size.
func sentences(wordPieces int32, lengths ...int) []model.Word {
	var words []model.Word
	for _, length := range lengths {
		for i := range length {
			first := int32(len(words)) * wordPieces
			words = append(words, model.Word{FirstPiece: first, EndPiece: first + wordPieces, StartsSentence: i == 0})
		}
	}
	return words
}

func TestWindows(t *testing.T) {
	tests := []struct {
		name   string
		words  []model.Word
		budget int
		want   [][4]int32 // From, OwnFrom, OwnTo, To
	}{
		{"no words", nil, 32, nil},
		{"an exact fit", sentences(2, 6, 10), 32, [][4]int32{{0, 0, 16, 16}}},
		{"whole sentences", sentences(1, 20, 10, 3, 29), 32, [][4]int32{{0, 0, 30, 30}, {30, 30, 62, 62}}},
		{"a budget below the least", sentences(1, 32), 0, [][4]int32{{0, 0, 32, 32}}},
		{"a long sentence between short ones", sentences(1, 5, 100, 5), 48, [][4]int32{
			{0, 0, 5, 5}, {5, 5, 45, 53}, {41, 45, 81, 89}, {77, 81, 105, 105}, {105, 105, 110, 110},
		}},
		{"the largest words", sentences(maxWordPieces, 4), 32, [][4]int32{{0, 0, 1, 2}, {0, 1, 2, 2}, {1, 2, 3, 3}, {2, 3, 4, 4}}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got [][4]int32
			for _, w := range packWindows(test.words, test.budget) {
				got = append(got, [4]int32{w.From, w.OwnFrom, w.OwnTo, w.To})
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}
