package model

import (
	"slices"
	"testing"
)

func TestPassagesCoverTheirWindowsContextIncluded(t *testing.T) {
	document := &Document{
		Words:   []Word{{FirstPiece: 0, EndPiece: 1}, {FirstPiece: 1, EndPiece: 3}, {FirstPiece: 3, EndPiece: 4}},
		Pieces:  []int32{10, 20, 21, 30},
		Windows: []Window{{From: 0, To: 2, OwnFrom: 0, OwnTo: 1}, {From: 1, To: 3, OwnFrom: 1, OwnTo: 3}},
	}
	want := [][]int32{{10, 20, 21}, {20, 21, 30}}
	passages := document.Passages()
	if len(passages) != len(want) {
		t.Fatalf("got %d passages, want %d", len(passages), len(want))
	}
	for i, passage := range passages {
		if !slices.Equal(passage.Pieces(), want[i]) || !slices.Equal(passage.Words(), document.Words[i:i+2]) {
			t.Errorf("passage %d has words %v and pieces %v", i, passage.Words(), passage.Pieces())
		}
	}
	if got := new(Document).Passages(); len(got) != 0 {
		t.Errorf("an empty document has passages %v", got)
	}
}
