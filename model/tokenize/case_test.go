package tokenize

import (
	"slices"
	"testing"
)

func TestShoutingIsReadInLowerCase(t *testing.T) {
	eachTokenizer(t, func(t *testing.T, plain *Tokenizer) {
		lowering := *plain
		lowering.LowerShouting = true
		for text, readAs := range map[string]string{
			"I LOVE ZÜRICH":         "i love zürich",
			"BACK IN OSLO @someOne": "back in oslo @someone",
			"NASA and ESA":          "NASA and ESA",
			"NASA ESA Oslo":         "NASA ESA Oslo",
			"NASA":                  "NASA",
		} {
			got, want := lowering.Document(text, 64), plain.Document(readAs, 64)
			if got.Text != text || !slices.Equal(got.Pieces, want.Pieces) || !slices.Equal(got.Words, want.Words) {
				t.Errorf("%q is not read as %q", text, readAs)
			}
		}
	})
}

func TestATextWithoutCapitalsIsReadInItsUsualCase(t *testing.T) {
	eachTokenizer(t, func(t *testing.T, plain *Tokenizer) {
		guessing := *plain
		guessing.LowerShouting, guessing.GuessCase = true, true
		for text, readAs := range map[string]string{
			"the nato talks in london":  "the NATO talks in London",
			"THE NATO TALKS IN LONDON":  "the NATO talks in London",
			"in london @inLondon @nato": "in London @inLondon @nato",
			"Talks in london":           "Talks in london",
		} {
			if got, want := guessing.Document(text, 64), plain.Document(readAs, 64); got.Text != text || !slices.Equal(got.Pieces, want.Pieces) {
				t.Errorf("%q is not read as %q", text, readAs)
			}
		}
	})
}
