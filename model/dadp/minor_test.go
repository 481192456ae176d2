package dadp

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"spanstream/model/tensor"
)

func TestContentLayersReadWhatMayBeAName(t *testing.T) {
	withNetwork(t, tensor.Float32, func(_ *tensor.Scope, n *Network) {
		for text, want := range map[string]string{
			"The US and I saw it, didn't we? 😂 https://example.com/a": "US saw",
			"we love Stand By Me and it is by @the and #the":          "love Stand By Me the",
			"songs like stand by me?":                                 "songs like stand by me",
			"北京 is 2 hours from 서울!":                                  "北 京 is 2 hours from 서울",
		} {
			var read []string
			passage := n.Prepare(text).Passages()[0]
			for i, minor := range minorWords(passage) {
				if word := passage.Words()[i]; !minor {
					read = append(read, text[word.Start:word.End])
				}
			}
			if got := strings.Join(read, " "); got != want {
				t.Errorf("%q: read %q, want %q", text, got, want)
			}
		}
	})
}

func TestTheFunctionWordsOfStoredWeightsStay(t *testing.T) {
	words := strings.Join(slices.Sorted(maps.Keys(functionWords)), " ")
	if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(words))); got != "473afa3801e728b4" {
		t.Errorf("the list's digest is %s; another list needs another key in Architecture", got)
	}
}
