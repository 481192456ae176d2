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
