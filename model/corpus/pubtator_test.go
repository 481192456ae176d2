package corpus

import "testing"

const abstracts = "1|t|β-blockers in gout.\n" +
	"1|a|Urate | rose.\n" +
	"1\t20\t25\tUrate\tChemical\t-1\n" +
	"1\t0\t10\tβ-blockers\tChemical\tD1\tβ|blockers\n" +
	"1\t14\t18\tgout  \tDisease\n" +
	"1\tCID\tD1\tD2\n" +
	"1\tPositive_Correlation\tD1\t6528\tNovel\n" +
	"\n" +
	"2|t|Flu\n" +
	"2\t0\t3\tFlu\tDisease\t D3 \n"

func TestPubTator(t *testing.T) {
	checkReads(t, []fixture{
		{"documents", abstracts, "[β-blockers:Chemical] in [gout:Disease]. [Urate:Chemical] | rose. / [Flu:Disease]"},
		{"the same id twice", "7|t|a\n7|a|b\n7|t|a\n7|a|b\n", "a b / a b"},
		{"offsets that count a title's last space", "PMC1|t|On \nPMC1|a|flu.\nPMC1\t4\t7\tflu\tDisease\n", "On  [flu:Disease]."},
	})
}

func TestPubTatorRefuses(t *testing.T) {
	const document = "1|t|β gout\n1|a|Yes.\n"
	checkRefuses(t, []fixture{
		{"byte offsets", document + "1\t3\t7\tgout\tDisease\n", `line 3: code points 3 to 7 are "out ", not "gout"`},
		{"past the end", document + "1\t2\t12\tgout\tDisease\n", "line 3: offsets 2 to 12 are outside the text, which has 11 code points"},
		{"no number", document + "1\ttwo\t6\tgout\tDisease\tD1\n", `line 3: offsets "two" and "6" are not both whole numbers`},
		{"no type", document + "1\t2\t6\tgout\n", "line 3: expected id|t|title"},
		{"wrapped abstract", document + "and more.\n", "line 3: expected id|t|title"},
		{"another's mention", document + "2\t2\t6\tgout\tDisease\n", "line 3: an annotation of document 2 does not follow that document's text"},
		{"no title", "1|a|Yes.\n", "line 1: the abstract of document 1 does not follow its title"},
		{"two abstracts", document + "1|a|No.\n", "line 3: the abstract of document 1 does not follow its title"},
	})
}
