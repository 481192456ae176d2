package model

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestResolve(t *testing.T) {
	var (
		newYork     = Span{0, 8, "location", 0.7}
		newYorkTeam = Span{0, 8, "group", 0.6}
		york        = Span{4, 8, "location", 0.9}
		paper       = Span{0, 14, "corporation", 0.8}
		yorkTimes   = Span{4, 14, "product", 0.5}
		touching    = []Span{{0, 3, "location", 0.6}, {3, 6, "location", 0.9}, {6, 9, "location", 0.7}, {10, 14, "location", 0.8}}
	)
	tests := []struct {
		name                     string
		candidates, flat, nested []Span
	}{
		{"nothing", nil, nil, nil},
		{"neighbours of one type stay apart", touching, touching, touching},
		{"a better outer span", []Span{newYork, paper}, []Span{paper}, []Span{paper, newYork}},
		{"a better inner span", []Span{york, paper}, []Span{york}, []Span{paper, york}},
		{"crossing spans", []Span{yorkTimes, newYork}, []Span{newYork}, []Span{newYork}},
		{"one stretch has one type", []Span{newYorkTeam, newYork}, []Span{newYork}, []Span{newYork}},
		{"a repeat", []Span{york, york}, []Span{york}, []Span{york}},
		{
			"a span that lost blocks nothing",
			[]Span{{0, 4, "a", 0.9}, {3, 7, "a", 0.8}, {6, 9, "a", 0.7}},
			[]Span{{0, 4, "a", 0.9}, {6, 9, "a", 0.7}},
			[]Span{{0, 4, "a", 0.9}, {6, 9, "a", 0.7}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for nested, want := range map[bool][]Span{false: test.flat, true: test.nested} {
				if got := Resolve(slices.Clone(test.candidates), nested); !slices.Equal(got, want) {
					t.Errorf("nested=%v: got %v, want %v", nested, got, want)
				}
			}
		})
	}
}

// Scores are few, so that ties are common: they must not depend on the order in
// which windows came back, nor on where Resolve cuts its clusters.
func TestResolveEqualsOneGreedyPassInAnyOrder(t *testing.T) {
	span := rapid.Custom(func(t *rapid.T) Span {
		start := rapid.IntRange(0, 40).Draw(t, "start")
		return Span{
			Start: start,
			End:   start + rapid.IntRange(1, 8).Draw(t, "width"),
			Type:  rapid.SampledFrom([]string{"a", "b"}).Draw(t, "type"),
			Score: rapid.SampledFrom([]float32{0.5, 0.7, 0.9}).Draw(t, "score"),
		}
	})
	for seed := range 300 {
		candidates := rapid.SliceOfN(span, 0, 30).Example(seed)
		for _, nested := range []bool{false, true} {
			want := greedy(slices.Clone(candidates), nested)
			slices.Reverse(candidates)
			if got := Resolve(slices.Clone(candidates), nested); !slices.Equal(got, want) {
				t.Fatalf("Resolve(%v, %v) = %v, want %v", candidates, nested, got, want)
			}
		}
	}
}

func greedy(candidates []Span, nested bool) []Span {
	textOrder := func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(a.Type, b.Type)) }
	slices.SortFunc(candidates, func(a, b Span) int { return cmp.Or(cmp.Compare(b.Score, a.Score), textOrder(a, b)) })
	var taken []Span
	for _, a := range candidates {
		blocked := slices.ContainsFunc(taken, func(b Span) bool {
			shared := min(a.End, b.End) - max(a.Start, b.Start)
			wholeA, wholeB := shared == a.End-a.Start, shared == b.End-b.Start
			return shared > 0 && (!nested || wholeA == wholeB)
		})
		if !blocked {
			taken = append(taken, a)
		}
	}
	slices.SortFunc(taken, textOrder)
	return taken
}
