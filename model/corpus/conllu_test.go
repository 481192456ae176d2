package corpus

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// conllu widens rows of "id form upos head relation misc" to all ten columns.
func conllu(rows ...string) string {
	for i, row := range rows {
		if c := strings.Fields(row); len(c) == 6 {
			rows[i] = fmt.Sprintf("%s\t%s\t_\t%s\t_\t_\t%s\t%s\t_\t%s", c[0], c[1], c[2], c[3], c[4], c[5])
		}
	}
	return strings.Join(rows, "\n") + "\n"
}

var treebank = conllu(
	"# text = Zoë's cat won't.",
	"1-2 Zoë's _ _ _ _",
	"1 Zoë PROPN 3 nmod:poss _",
	"2 's PART 1 case _",
	"3 cat NOUN 4 nsubj _",
	"4-5 won't _ _ _ Gloss=no|SpaceAfter=No",
	"4 wo AUX 0 root _",
	"5 n't PART 4 advmod _",
	"5.1 eat VERB _ _ _",
	"6 . PUNCT 4 punct _",
	"",
	"1 # SYM 0 root SpaceAfter=No",
	"2 rain NOUN 0 root SpaceAfter=\\n",
)

func TestCoNLLU(t *testing.T) {
	want := []Example{
		{Text: "Zoë's cat won't.", Tokens: []Token{
			{0, 4, "PROPN", 2, "nmod:poss"}, {4, 6, "PART", 0, "case"}, {7, 10, "NOUN", 3, "nsubj"},
			{11, 13, "AUX", -1, "root"}, {13, 16, "PART", 3, "advmod"}, {16, 17, "PUNCT", 3, "punct"},
		}},
		{Text: "#rain", Tokens: []Token{{0, 1, "SYM", -1, "root"}, {1, 5, "NOUN", -1, "root"}}},
	}
	if got := read(t, treebank); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	checkReads(t, []fixture{
		{"parts that don't spell their token", conllu("1-2 du _ _ _ _", "1 de ADP 3 case _", "2 le DET 3 det _", "3 pain NOUN 0 root _"), "de le pain"},
		{"a space in a form", "1\t10 000\t_\tNUM\t_\t_\t0\troot\t_\t_\n", "10 000"},
	})
}

func TestCoNLLURefuses(t *testing.T) {
	const root = "1 a X 0 root _"
	checkRefuses(t, []fixture{
		{"spaces for tabs", "1 a _ X _ _ 0 root _ _\n", "line 1: CoNLL-U has 10 columns separated by tabs, and this line has 1"},
		{"short line", conllu(root, "2\tb"), "line 2: CoNLL-U has 10 columns separated by tabs, and this line has 2"},
		{"no blank line", conllu(root, root), `line 2: id "1" where word 2 should come`},
		{"no form", "1\t\t_\tX\t_\t_\t0\troot\t_\t_\n", "line 1: the word's form is empty"},
		{"no head", conllu("1 a X _ _ _"), `line 1: head "_" is not a word's id or 0`},
		{"far head", conllu(root, "2 b X 3 dep _"), "line 2: head 3, but the sentence has 2 words"},
		{"own head", conllu("1 a X 1 dep _"), "line 1: word 1 is its own ancestor"},
		{"cycle", conllu(root, "2 b X 3 dep _", "3 c X 2 dep _"), "line 2: word 2 is its own ancestor"},
		{"long range", conllu("1-2 ab _ _ _ _", root), "line 1: the range ends at word 2, but the sentence has 1"},
		{"backward range", conllu(root, "2-1 ab _ _ _ _"), `line 2: "2-1" is not a range of words`},
		{"overlapping ranges", conllu("1-2 ab _ _ _ _", root, "2-3 bc _ _ _ _"), "line 3: range 2-3 overlaps the one before it"},
	})
}
