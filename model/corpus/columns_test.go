package corpus

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestColumns(t *testing.T) {
	checkReads(t, []fixture{
		{"IOB2", "São\tB-LOC\nPaulo\tI-LOC\nRio\tB-LOC\nnow\tO\n\nbye\tO\n", "[São Paulo:LOC] [Rio:LOC] now / bye"},
		{"I- after another type", "a\tB-X\nb\tI-Y\nc\tO\nd\tI-Y\n", "[a:X] [b:Y] c [d:Y]"},
		{"I- after a closed entity", "a\tS-X\nb\tI-X\nc\tE-X\nd\tE-X\n", "[a:X] [b c:X] [d:X]"},
		{"no entity crosses sentences", "a\tB-X\n\nb\tI-X\n", "[a:X] / [b:X]"},
		{"types with punctuation", "a\tB-creative-work\nb\tB-PER.NAM\n", "[a:creative-work] [b:PER.NAM]"},
		{"CoNLL-2003", "-DOCSTART- -X- -X- O\n\nAcme NNP I-NP I-ORG\nsells VBZ I-VP O\n\n-DOCSTART- -X- O O\nsoap NN I-NP O\n", "[Acme:ORG] sells / soap"},
		{"tag first, tokens like tags", "O\tO\nO\tE-mail\nB-Dish\tsoup\n", "O E-mail [soup:Dish]"},
		{"tag last, tokens like tags", "O\tO\nB-52\tB-product\nflies\tO\n", "O [B-52:product] flies"},
		{"tab or space between sentences", "a\tO\n\t\nb\tO\n \nc\tO\n", "a / b / c"},
		{"hashtags", "#\tO\n#rain\tB-X\n\n#sun\tO\n", "# [#rain:X] / #sun"},
		{"hash before a space", "# O\nrain O\n", "# rain"},
		{"comments", "# id = 1\n#\na\tO\n\n# id 2\tdomain=en\nb\tO\n", "a / b"},
		{"empty and spaced tokens", "\tO\na\tO\n\tO\n🎉 \tO\nb c\tB-X\n\n\tO\n", "a  🎉  [b c:X]"},
		{"no entity starts on an empty token", "a\tO\n\tB-X\nb\tI-X\n", "a  [b:X]"},
		{"byte order mark inside a token", "a\ufeff\tO\nb\tO\n", "a\ufeff b"},
		{"brace first", "{\tO\n\"\tO\n", `{ "`},
		{"bracket first", "[ O\n] O\n", "[ ]"},
		{"aligned", "a\t\tO\nlonger\tB-X\n\nb    O\n", "a [longer:X] / b"},
		{"numbered", "1\tin\tO\n2\tRio\tB-LOC\n", "in [Rio:LOC]"},
		{"heading", "Token\tLabel\nword\tO\n", "word"},
		{"spreadsheet quoting", "\"\"\"\"\tO\n\"1,000\"\tO\n", `" 1,000`},
		{"every cell quoted", "\"word\"\t\"tag\"\n\"Rio\"\t\"B-LOC\"\n", "[Rio:LOC]"},
		{"quotes as tokens", "\"\tO\n\"\"\"\"\tO\n", `" """"`},
		{"a quoted word", "\"hi\"\tO\n", `"hi"`},
	})
}

func TestColumnsRefuses(t *testing.T) {
	checkRefuses(t, []fixture{
		{"no tag", "a\tO\nb\n", "line 2: one column; expected a token and its tag"},
		{"empty tag", "a\tO\nb\t\n", "line 2: one column"},
		{"no prefix", "a\tPER\nb\tO\n", `line 1: "PER" is not a tag such as O, B-person or I-person`},
		{"no type", "a\tO\n\nb\tB-\n", `line 3: "B-" is not a tag`},
		{"zero for O", "O\ta\n0\tb\n", `line 2: "0" is not a tag`},
		{"alternative tags", "a\tB-X,B-Y\n", `line 1: "B-X,B-Y" is not a tag`},
		{"space in a token", "New York B-LOC\nis O\nbig O\n", "line 1: 3 columns where other lines have 2"},
		{"commas", "a,O\n", "line 1: one column"},
	})
}

func TestCharacters(t *testing.T) {
	examples, err := parseCharacters("去0\tO\n北0\tI-GPE.NAM\n京1\tI-GPE.NAM\n011\tO\n\ufffd\ufffd0\tO\n")
	if got, want := marked(examples), "去[北京:GPE.NAM]0\ufffd\ufffd"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	_, err = parseCharacters("去0\tO\n7\tO\n")
	wantError(t, err, `line 2: "7" is not a character followed by its position`)
}

func TestEverySchemeGivesTheSameEntities(t *testing.T) {
	// Each scheme's letters for an entity's only, first, inner and last token.
	schemes := map[string]string{"IOB1": "IIII", "IOB2": "BBII", "BIOES": "SBIE", "BILOU": "UBIL", "BMES": "SBME"}
	rapid.Check(t, func(t *rapid.T) {
		kinds := rapid.SliceOfN(rapid.SampledFrom([]string{"", "X", "Y"}), 1, 6).Draw(t, "kinds")
		row := rapid.SampledFrom([]string{"%s\t%s\n", "%s %s\n", "%[2]s\t%[1]s\n", "%s NN B-NP %s\n"}).Draw(t, "layout")
		chunks, want := make([][]string, len(kinds)), make([]string, len(kinds))
		for i, kind := range kinds {
			chunks[i] = rapid.SliceOfN(rapid.SampledFrom([]string{"a", "Zoë", "🎉", "#", "42"}), 1, 4).Draw(t, "words")
			if want[i] = strings.Join(chunks[i], " "); kind != "" {
				want[i] = "[" + want[i] + ":" + kind + "]"
			}
		}
		for scheme, letters := range schemes {
			content := fmt.Sprintf(row, "so", "O")
			for i, words := range chunks {
				for j, word := range words {
					tag := letters[2:3]
					switch {
					case scheme == "IOB1" && j == 0 && i > 0 && kinds[i-1] == kinds[i]:
						tag = "B"
					case len(words) == 1:
						tag = letters[0:1]
					case j == 0:
						tag = letters[1:2]
					case j == len(words)-1:
						tag = letters[3:4]
					}
					if tag += "-" + kinds[i]; kinds[i] == "" {
						tag = "O"
					}
					content += fmt.Sprintf(row, word, tag)
				}
			}
			if examples, err := parseAny(text(content)); err != nil || marked(examples) != "so "+strings.Join(want, " ") {
				t.Fatalf("%s gave %q, %v for\n%s", scheme, marked(examples), err, content)
			}
		}
	})
}
