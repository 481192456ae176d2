package tokenize

import (
	"slices"
	"strings"
	"testing"

	"spanstream/model"
)

// spell joins the words of text with spaces, marking the special kinds.
func spell(text string) string {
	marks := map[model.WordKind]string{model.URLWord: "url:", model.MarkerWord: "marker:", model.HandleWord: "handle:"}
	var spelt []string
	for _, word := range Words(text) {
		spelt = append(spelt, marks[word.Kind]+text[word.Start:word.End])
	}
	return strings.Join(spelt, " ")
}

func TestWords(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"empty", "", ""},
		{"only white space", "\u00a0 \r\n\u2003\u200d\t\x00", ""},
		{"line ends", "Ghent\r\nBruges\r\n", "Ghent Bruges"},
		{"letters with digits", "B12 and 5mg of H2O2", "B12 and 5mg of H2O2"},
		{"hyphens", "Guillain-Barré, lithium\u2011treated", "Guillain - Barré , lithium \u2011 treated"},
		{"apostrophes and decimals", "Ola’s 2.5 isn't", "Ola ’ s 2 . 5 isn ' t"},
		{"drug lists", "codeine;morphine/[(14)C]-urea", "codeine ; morphine / [ ( 14 ) C ] - urea"},
		{"Greek", "IFN-γ, α2-agonist 9\u00b5g", "IFN - γ , α2 - agonist 9\u00b5g"},
		{"Han and wide punctuation", "我在西安，用iPad！", "我 在 西 安 ， 用 iPad ！"},
		{"combining marks", "Me\u0301nie\u0300re मुंबई", "Me\u0301nie\u0300re मुंबई"},
		{"emoji", "Porto🎉🎉Faro👍🏽🇵🇹🇪🇸ℹ\ufe0fx", "Porto 🎉 🎉 Faro 👍🏽 🇵🇹 🇪🇸 ℹ\ufe0f x"},
		{"emoji sequences", "👩\u200d🔬❤\ufe0f\u200d🔥#\ufe0f\u20e3a1\u20e3", "👩\u200d🔬 ❤\ufe0f\u200d🔥 #\ufe0f\u20e3 a 1\u20e3"},
		{"zero width inside", "Rot\u200bter\u200ddam Ant\u00adwerp", "Rot\u200bter\u200ddam Ant\u00adwerp"},
		{"zero width at edges", "\ufeffRiga\u200d \u200c \u2066Graz\u2069🎉\u200d \ufe0f", "Riga Graz 🎉"},
		{"invalid bytes", "Cork\xed\xa0 \ufffdBath", "Cork \xed \xa0 \ufffd Bath"},
		{"markup", "<b>gout</b>[SEP]", "< b > gout < / b > [ SEP ]"},

		{"escapes", "R&amp;D &gt;&#39;&#x27;", "R &amp; D &gt; &#39; &#x27;"},
		{"escaped letters and spaces", "Caf&eacute;&nbsp;Nord&#x200B;", "Caf&eacute; Nord"},
		{"not escapes", "AT&T; &notable; &amp", "AT & T ; & notable ; & amp"},

		{"hashtag", "#Oslo_2026", "marker:# Oslo _ 2026"},
		{"signatures", "—Ana ~ Bo ― Cy – Di", "marker:— Ana marker:~ Bo marker:― Cy – Di"},
		{"handle", "RT @_city_desk9: hi", "RT marker:@ handle:_ handle:city handle:_ handle:desk9 : hi"},
		{"handle's end", ".@ana's", ". marker:@ handle:ana ' s"},
		{"glued handles", "thanks@ana@bo", "thanks marker:@ handle:ana marker:@ handle:bo"},
		{"at as a word", "@ home", "marker:@ home"},
		{"e-mail", "ana_b@my-mail.example", "ana _ b marker:@ my - mail . example"},

		{"URL", "see https://example.org/Bern?q=Linz&amp;p=2#top now", "see url:https://example.org/Bern?q=Linz&amp;p=2#top now"},
		{"URL's trailing punctuation", "HTTP://example.org/a/?!...", "url:HTTP://example.org/a/ ? ! . . ."},
		{"URL in brackets", "(http://example.org/a_(b))ok", "( url:http://example.org/a_(b) ) ok"},
		{"URL in quotes", `"http://example.org"&lt;http://example.org&gt;`, `" url:http://example.org " &lt; url:http://example.org &gt;`},
		{"glued URL", "wowhttps://example.org/é…http://example.org/a西安", "wow url:https://example.org/é … url:http://example.org/a 西 安"},
		{"URLs without a scheme", "www.example.de, pic.example.com/x1", "url:www.example.de , url:pic.example.com/x1"},
		{"not URLs", "Example.com mg.kg/day awww.so http://", "Example . com mg . kg / day awww . so http : / /"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := spell(test.text); got != test.want {
				t.Errorf("%q\n got %q\nwant %q", test.text, got, test.want)
			}
		})
	}
}

func TestOffsetsAreBytesOfTheTextAsSent(t *testing.T) {
	for text, want := range map[string]int32{
		"🛶🛶 to Turku":                                12,
		"Stops:\r\nKiel\r\nTurku":                    14,
		"port:" + strings.Repeat(" ", 300) + "Turku": 305,
		"\ufeffto \u200b\u200bTurku":                 12,
		"&amp; \xffTurku":                            7,
	} {
		words := Words(text)
		if last := words[len(words)-1]; last.Start != want || int(last.End) != len(text) {
			t.Errorf("%q: the last word is bytes %d to %d, want %d to %d", text, last.Start, last.End, want, len(text))
		}
	}
}

func TestShapes(t *testing.T) {
	for want, text := range map[model.Shape]string{
		model.ShapeOther:  "! 🎉 北 서울 http://example.org/A1 &amp; @",
		model.ShapeLower:  "lisbon β e\u0301cole",
		model.ShapeTitle:  "Lisbon A E\u0301cole &Eacute;cole Москва Li\u200bma",
		model.ShapeUpper:  "NATO ΔΕΗ",
		model.ShapeMixed:  "iPhone CsA pH",
		model.ShapeDigits: "2026 ٣ ½",
		model.ShapeAlnum:  "B12 p53 3rd α1",
	} {
		for _, word := range Words(text) {
			if word.Shape != want {
				t.Errorf("%q has shape %d, want %d", text[word.Start:word.End], word.Shape, want)
			}
		}
	}
}

func TestSentences(t *testing.T) {
	// "¶" stands before each sentence but the first.
	for _, marked := range []string{
		"It rained. ¶We left! ¶Why? ¶3 buses came… ¶@ana drove",
		"It rained. we left",
		"Version 2.5 of Node.JS",
		`She said "go." ¶Then (at last.) ¶"Fine," he said`,
		"So good ! ! ! ¶Really . ) ¶Yes",
		"Was it Oslo?, Ana asked",
		"Mr. Okafor met Dr. J. R. Lindqvist in St. Gallen",
		"Mr . Okafor of the U . S . Navy",
		"Leeds vs. Hull, e.g. Friday, as in Berg et al. 2019",
		"Given i.v. Heparin and i . p . ) TET at 0 . 5 mg",
		"It ended in 2019. ¶20 stayed at No. 10. ¶He said no. ¶Fine",
		"Cells were spared by FK. ¶S. aureus grew",
		"I don't. ¶That is Ana’s. ¶Ask",
		"Stops:\r\n¶Kiel\n\n¶- Turku\u2028¶Oslo",
		"a line that was\r\nwrapped",
		"下雨了。¶我们走吧！”¶好",
		"Done.\u200b \u200b¶Next",
	} {
		text := strings.ReplaceAll(marked, "¶", "")
		var got []string
		end := int32(len(text))
		for _, word := range slices.Backward(Words(text)) {
			if word.StartsSentence {
				got, end = slices.Insert(got, 0, text[word.Start:end]), word.Start
			}
		}
		if !slices.Equal(got, strings.Split(marked, "¶")) {
			t.Errorf("got %q, want %q", strings.Join(got, "¶"), marked)
		}
	}
}
