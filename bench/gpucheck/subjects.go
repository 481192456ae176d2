package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"spanstream/internal/testkit/randomencoder"
	"spanstream/model"
	"spanstream/model/anp"
	"spanstream/model/corpus"
	"spanstream/model/dadp"
	"spanstream/model/network"
	"spanstream/model/tensor"
	"spanstream/model/tokenize"
)

// subject builds a network with the same weights on any device. One that is to serve need not learn.
type subject struct {
	name  string
	build func(s *tensor.Scope, toServe bool) (network.Network, error)
}

var (
	types     = []string{"corporation", "creative-work", "group", "location", "person", "product"}
	relations = []string{"nsubj", "obj", "amod"}
	posTags   = []string{"ADJ", "NOUN", "VERB"}
	syllables = func() (all []string) {
		for _, consonant := range "bdfgklmnprstvz" {
			for _, vowel := range "aeiou" {
				all = append(all, string(consonant)+string(vowel))
			}
		}
		return all
	}()
	vocabulary = slices.Concat([]string{tokenize.UnknownPiece, "[PAD]", "[CLS]", "[SEP]", "[MASK]", ","}, syllables, strings.Fields("##"+strings.Join(syllables, " ##")))
)

// dadpSize is an encoder, and how a network reads with it.
type dadpSize struct {
	encoder                           randomencoder.Sizes
	layers, wordLayers, contentLayers int
}

// The first two are those of the built-in social models.
var dadpSizes = map[string]dadpSize{
	"base": {randomencoder.Sizes{Layers: 12, Width: 768, Heads: 12, Inner: 3072, Spread: 0.02}, 9, 5, 4},
	"fast": {randomencoder.Sizes{Layers: 6, Width: 384, Heads: 12, Inner: 1536, Spread: 0.02}, 6, 4, 3},
	"tiny": {randomencoder.Sizes{Layers: 3, Width: 32, Heads: 2, Inner: 64, Spread: 0.1}, 3, 2, 1},
}

func (d dadpSize) on(encoderDir string) func(*tensor.Scope, bool) (network.Network, error) {
	return func(s *tensor.Scope, toServe bool) (network.Network, error) {
		n, err := dadp.New(s, dadp.Blueprint{
			Architecture: dadp.Architecture{
				Layers: d.layers, WordLayers: d.wordLayers, ContentLayers: d.contentLayers,
				AdapterRank: 16, ShapeSize: 16, LSTMSize: 128, LSTMLayers: 1, MLPSize: 64, WindowPieces: 126, MaxSpanWords: 16,
			},
			EncoderDir: encoderDir, Types: types, Relations: relations,
		})
		if err != nil {
			return nil, err
		}
		stir(s, n)
		if toServe {
			n.Settle(s)
		}
		return n, nil
	}
}

func newANP(s *tensor.Scope, _ bool) (network.Network, error) {
	const wordSize = 80
	n, err := anp.New(s, anp.Blueprint{
		Architecture: anp.Architecture{
			WordSize: wordSize, SpellingSize: 32, SpellingBuckets: 16384, ShapeSize: 8, LSTMSize: 64, LSTMLayers: 1, WindowPieces: 128,
			POSTask: true, POSLabels: anp.Attended, POSSize: 32, Heads: 4, NonNounWeight: 0.8, Nouns: []string{"NOUN"}, POSTags: posTags, FrozenWords: true,
		},
		Types: types, Lexicon: vocabulary, WordVectors: s.Uniform(rand.New(rand.NewPCG(1, 1)), 1, len(vocabulary), wordSize),
	})
	if err != nil {
		return nil, err
	}
	stir(s, n)
	return n, nil
}

// stir moves every weight a little, since one that starts at zero would hide what lies under it.
func stir(s *tensor.Scope, n network.Network) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, name := range n.Trainable().Names() {
		weight := n.Trainable().Get(name)
		s.Assign(weight, s.Add(weight, s.Uniform(random, 0.03, weight.Shape()...)))
	}
}

// tweets returns labelled nonsense with a tweet's length: on average 22 words in 27 pieces. The commas stand for the words that content layers skip.
func tweets(count int) []corpus.Example {
	random := rand.New(rand.NewPCG(3, 3))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	examples := make([]corpus.Example, count)
	for i := range examples {
		e := &examples[i]
		for word := range 6 + random.IntN(33) {
			start := len(e.Text)
			switch {
			case word%7 != 3 && random.IntN(3) == 0:
				e.Text += ","
			case random.IntN(3) == 0:
				e.Text += pick(syllables) + pick(syllables)
			default:
				e.Text += pick(syllables)
			}
			e.Tokens = append(e.Tokens, corpus.Token{Start: start, End: len(e.Text), POS: pick(posTags), Head: word - 1, Relation: pick(relations)})
			if word%7 == 3 {
				e.Spans = append(e.Spans, model.Span{Start: start, End: len(e.Text), Type: pick(types)})
			}
			e.Text += " "
		}
	}
	return examples
}
