package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"spanstream/wire"
)

func tag(t *testing.T, domain string, texts []string, flags ...string) []wire.Event {
	t.Helper()
	var input strings.Builder
	for i, text := range texts {
		input.WriteString(postLine(t, strconv.Itoa(i), domain, text))
	}
	events := parseEvents(t, output(t, command(t, append([]string{"tag"}, flags...)...), input.String()))
	if len(events) != len(texts) {
		t.Fatalf("%d events for %d posts", len(events), len(texts))
	}
	for i, event := range events {
		checkSlices(t, texts[i], event)
	}
	return events
}

func checkSlices(t *testing.T, text string, event wire.Event) {
	t.Helper()
	runes, previousEnd := []rune(text), 0
	for _, e := range event.Entities {
		switch {
		case e.Start < previousEnd || e.Start >= e.End || e.End > len(runes) || string(runes[e.Start:e.End]) != e.Text:
			t.Errorf("%q: %+v is not an exact slice after the one before", text, e)
		case e.Text != strings.TrimSpace(e.Text) || runes[e.Start] == '#' || runes[e.Start] == '@':
			t.Errorf("%q: %+v has white space or a marker at its edge", text, e)
		case e.End < len(runes) && unicode.Is(unicode.Mn, runes[e.End]) && unicode.IsLetter(runes[e.End-1]):
			t.Errorf("%q: %+v parts a mark from its letter", text, e)
		}
		previousEnd = e.End
	}
}

func texts(event wire.Event) (found []string) {
	for _, e := range event.Entities {
		found = append(found, e.Text)
	}
	return found
}

// knownFailures are the awkward texts that the default model gets wrong, with what it finds in them.
var knownFailures = map[string][]string{
	"Museums of Vienna": {"Museums of Vienna"}, // a caption is taken for one name
	"RT @example: floods in Texas https://example.org/London?to=Paris": {"example", "Texas"}, // a handle is taken for a person
}

func TestAwkwardTexts(t *testing.T) {
	for domain, want := range map[string]map[string][]string{
		"social": {
			"🛶🛶 paddled from Berlin to Hamburg":                                                    {"Berlin", "Hamburg"},
			"flying \u200b to Lon\u200ddon \u200c next week":                                       {"Lon\u200ddon"},
			"Back in Chicago\r\n":                                                                  {"Chicago"},
			"moved to" + strings.Repeat(" ", 200) + "Texas":                                        {"Texas"},
			strings.Repeat("Nothing happened for a long while. ", 150) + "Then we flew to Canada.": {"Canada"},
			"RT @example: floods in Texas https://example.org/London?to=Paris":                     {"Texas"},
			"Rain in Seattle": {"Seattle"}, "Trains of Japan": {"Japan"}, "Museums of Vienna": {"Vienna"},
			"": nil, " \t\u00a0\r\n\u200b": nil, "@ #": nil,
		},
		"biomedical": {
			"Cisplatin-induced nephrotoxicity was rare.":     {"Cisplatin", "nephrotoxicity"},
			"Patients received morphine;ketamine;lidocaine.": {"morphine", "ketamine", "lidocaine"},
			"She developed Guillain-Barre\u0301 syndrome.":   {"Guillain-Barre\u0301 syndrome"},
			"They were given lithium. Hypotension followed.": {"lithium", "Hypotension"},
			"Rats were injected with α-methyldopa.":          {"α-methyldopa"},
		},
	} {
		var posts []string
		for text := range want {
			posts = append(posts, text)
		}
		for i, event := range tag(t, domain, posts) {
			post, got := posts[i], texts(event)
			switch wrong, known := knownFailures[post]; {
			case known && slices.Equal(got, want[post]):
				t.Errorf("%.80q is right now; take it out of knownFailures", post)
			case known && slices.Equal(got, wrong):
				t.Logf("known failure: %.80q: got %q, want %q", post, got, want[post])
			case !slices.Equal(got, want[post]):
				t.Errorf("%.80q: got %q, want %q", post, got, want[post])
			}
		}
	}
}

func TestEntitiesDoNotDependOnTheBatch(t *testing.T) {
	// The model is unsure of some of these names, which is where a score would move.
	const post = "Georgia beat Zorblax at Heathrow and Casablanca was on after\n"
	for _, precision := range []string{"fp32", "int8"} {
		entities := func(input string) []wire.Event {
			return parseEvents(t, output(t, command(t, "tag", "--precision", precision), input))
		}
		alone := entities(post)[0].Entities
		beside := entities(strings.Repeat("so much rain in Wales and ", 5) + "\n" + post + "hi\n" + post)
		if len(alone) == 0 || !sameEntities(alone, beside[1].Entities) || !sameEntities(alone, beside[3].Entities) {
			t.Errorf("in %s: alone %v; in a batch %v and %v", precision, alone, beside[1].Entities, beside[3].Entities)
		}
	}
}

func TestAnyStringGivesExactSlices(t *testing.T) {
	known := rapid.SampledFrom([]string{
		"Paris", "New York", "aspirin", "heart failure", " ", " ", "\r\n", "#", "@", "-", ". ", "\u0301", "\u200d", "👩‍🔬", "北京", "&amp;", "http://x.example/", "[SEP]", "\x00",
	})
	parts := rapid.SliceOfN(rapid.OneOf(known, known, rapid.String()), 0, 30)
	var posts []string
	for seed := range 150 {
		posts = append(posts, strings.Join(parts.Example(seed), ""))
	}
	for _, domain := range []string{"social", "biomedical"} {
		for _, name := range []string{"dadp-base", "dadp-fast", "anp"} {
			if !slices.ContainsFunc(tag(t, domain, posts, "--model", name, "--precision", "auto"), func(event wire.Event) bool { return len(event.Entities) > 0 }) {
				t.Errorf("%s for %s: no post had an entity, so nothing was checked", name, domain)
			}
		}
	}
}

func TestGenesAreReportedOnlyOnRequest(t *testing.T) {
	post := []string{"Mutations in BRCA1 raise the risk of breast cancer in mice."}
	if got := texts(tag(t, "biomedical", post)[0]); !slices.Equal(got, []string{"breast cancer"}) {
		t.Errorf("unasked, got %q", got)
	}
	if got := texts(tag(t, "biomedical", post, "--entity-types", "gene,species")[0]); !slices.Equal(got, []string{"BRCA1", "mice"}) {
		t.Errorf("on request, got %q", got)
	}
}
