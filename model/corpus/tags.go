package corpus

import (
	"strings"

	"spanstream/model"
)

// isTag accepts the tags of IOB1, IOB2 and BIOES, and of BIOES's other
// spellings, BILOU and BMES.
func isTag(tag string) bool {
	return tag == "O" || len(tag) > 2 && tag[1] == '-' && strings.Contains("BIESLUM", tag[:1]) && !strings.ContainsAny(tag, " ,")
}

// spansOf turns the tags of tokens into entities as conlleval does: a tag that
// would continue an entity, but has none of its type to continue, starts one.
// That one rule covers every scheme, so none needs detecting.
func spansOf(tokens []Token, tags []string) []model.Span {
	var spans []model.Span
	open := false
	for i, tag := range tags {
		if tag == "O" {
			open = false
			continue
		}
		position, kind, token := tag[:1], tag[2:], tokens[i]
		switch {
		case open && strings.Contains("IMEL", position) && strings.EqualFold(spans[len(spans)-1].Type, kind):
			spans[len(spans)-1].End = token.End
		case token.Start == token.End:
			open = false // an entity can't start on an empty token
			continue
		default:
			spans = append(spans, model.Span{Start: token.Start, End: token.End, Type: kind})
		}
		open = strings.Contains("BIM", position)
	}
	return spans
}
