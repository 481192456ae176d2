package corpus

import (
	"regexp"
	"strings"
	"testing"

	"spanstream/model"
)

func TestPerturbationsKeepEntitiesOnTheirWords(t *testing.T) {
	examples := []Example{{Text: "İzmir and New York", Spans: []model.Span{{Start: 0, End: 6, Type: "p"}, {Start: 11, End: 19, Type: "p"}}}}
	const plain = "[İzmir:p] and [New York:p]"
	symbol := regexp.MustCompile(` [*^~|=+%$]`)
	for name, want := range map[string]string{"": plain, "lower": "[İzmir:p] and [new york:p]", "upper": "[İZMIR:p] AND [NEW YORK:p]", "symbols:30": plain} {
		perturb, err := ParsePerturbation(name)
		if err != nil {
			t.Fatal(err)
		}
		got := marked(perturb(examples))
		if symbol.ReplaceAllString(got, "") != want || marked(examples) != plain {
			t.Errorf("%q: got %s, and the input is %s", name, got, marked(examples))
		}
		if inserted := len(symbol.FindAllString(got, -1)); strings.HasPrefix(name, "symbols") && inserted != 30 {
			t.Errorf("%d symbols in %s", inserted, got)
		}
	}
	for _, name := range []string{"title", "symbols", "symbols:0", "symbols:101", "3"} {
		_, err := ParsePerturbation(name)
		wantError(t, err, "is not lower, upper, or symbols:N")
	}
}
