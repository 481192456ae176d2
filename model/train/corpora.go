package train

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"spanstream/model/align"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
)

// corpora is a recipe's data, all loaded before training so that a bad file fails at once.
type corpora struct {
	treebank, treebankDev, unlabelled []corpus.Example
	train, dev                        []corpus.Example
	types, relations                  []string
	sources                           []bundle.Source
}

func loadCorpora(ctx context.Context, recipe Recipe, progress io.Writer) (*corpora, error) {
	c := &corpora{}
	parsing, tagging := recipe.Parsing, recipe.Tagging
	for _, part := range []struct {
		key     string
		used    bool
		refs    []string
		role    bundle.Role
		into    *[]corpus.Example
		needs   string
		suffice func(corpus.Example) bool
	}{
		{"tagging.train", true, tagging.Train, bundle.Train, &c.train, "entities", hasSpans},
		{"tagging.dev", true, []string{tagging.Dev}, bundle.Dev, &c.dev, "entities", hasSpans},
		{"parsing.treebank", recipe.usesTreebank(), []string{parsing.Treebank}, bundle.Treebank, &c.treebank, "dependencies", hasArcs},
		{"parsing.dev", parsing.Epochs > 0, []string{parsing.Dev}, bundle.TreebankDev, &c.treebankDev, "dependencies", hasArcs},
		{"parsing.unlabelled", parsing.Epochs > 0 && parsing.MMDWeight > 0, parsing.Unlabelled, bundle.Unlabelled, &c.unlabelled, "text", hasText},
	} {
		if !part.used {
			continue
		}
		for _, ref := range part.refs {
			examples, err := corpus.Load(ctx, ref, progress)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", part.key, err)
			}
			if !slices.ContainsFunc(examples, part.suffice) {
				return nil, fmt.Errorf("%s: %s holds no %s", part.key, ref, part.needs)
			}
			about, _ := corpus.Describe(ref)
			*part.into = append(*part.into, examples...)
			c.sources = append(c.sources, bundle.Source{Corpus: ref, Role: part.role, Credit: about.Credit, Licence: about.Licence})
		}
	}
	c.types, c.relations = classes(c.train, c.treebank)
	return c, nil
}

func hasSpans(e corpus.Example) bool { return len(e.Spans) > 0 }
func hasText(e corpus.Example) bool  { return strings.TrimSpace(e.Text) != "" }
func hasArcs(e corpus.Example) bool {
	return slices.ContainsFunc(e.Tokens, func(t corpus.Token) bool { return t.Head >= 0 })
}

func classes(train, treebank []corpus.Example) (types, relations []string) {
	seenTypes, seenRelations := map[string]bool{}, map[string]bool{}
	for _, example := range train {
		for _, span := range example.Spans {
			seenTypes[span.Type] = true
		}
	}
	for _, example := range treebank {
		for _, token := range example.Tokens {
			if token.Head >= 0 {
				seenRelations[align.UniversalRelation(token.Relation)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(seenTypes)), slices.Sorted(maps.Keys(seenRelations))
}
