package main

import (
	"math/rand/v2"
	"slices"
	"strings"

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
	vocabulary = slices.Concat([]string{tokenize.UnknownPiece, "[PAD]", "[CLS]", "[SEP]", "[MASK]"}, syllables, strings.Fields("##"+strings.Join(syllables, " ##")))
)

func dadpOn(encoderDir string) func(*tensor.Scope, bool) (network.Network, error) {
	return func(s *tensor.Scope, toServe bool) (network.Network, error) {
		n, err := dadp.New(s, dadp.Blueprint{
			Architecture: dadp.Architecture{AdapterRank: 16, ShapeSize: 16, LSTMSize: 192, LSTMLayers: 1, MLPSize: 96, WindowPieces: 126, MaxSpanWords: 16},
			EncoderDir:   encoderDir, Types: types, Relations: relations,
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

// tweets returns labelled nonsense with a tweet's length: on average 22 words in 27 pieces.
func tweets(count int) []corpus.Example {
	random := rand.New(rand.NewPCG(3, 3))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	examples := make([]corpus.Example, count)
	for i := range examples {
		e := &examples[i]
		for word := range 6 + random.IntN(33) {
			start := len(e.Text)
			if e.Text += pick(syllables); random.IntN(4) == 0 {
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
