package corpus

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"spanstream/model/tokenize"
)

// Perturbation changes examples' texts, and keeps their entities on the same words.
type Perturbation func([]Example) []Example

// ParsePerturbation reads "lower", "upper", "symbols:N", or "" for no change.
func ParsePerturbation(name string) (Perturbation, error) {
	const mostSymbols = 100
	each := func(change func(Example, *rand.Rand) Example) Perturbation {
		return func(examples []Example) []Example {
			changed, random := make([]Example, len(examples)), rand.New(rand.NewPCG(1, 1))
			for i, example := range examples {
				changed[i] = change(example, random)
			}
			return changed
		}
	}
	number, isSymbols := strings.CutPrefix(name, "symbols:")
	switch count, _ := strconv.Atoi(number); {
	case name == "":
		return slices.Clone, nil
	case name == "lower":
		return each(func(e Example, _ *rand.Rand) Example { return e.Recased(unicode.ToLower) }), nil
	case name == "upper":
		return each(func(e Example, _ *rand.Rand) Example { return e.Recased(unicode.ToUpper) }), nil
	case isSymbols && 1 <= count && count <= mostSymbols:
		return each(func(e Example, random *rand.Rand) Example { return e.withSymbols(count, random) }), nil
	}
	return nil, fmt.Errorf("%q is not lower, upper, or symbols:N with N from 1 to %d", name, mostSymbols)
}

// Recased changes the letters that keep their size in bytes, so that offsets hold.
func (e Example) Recased(change func(rune) rune) Example {
	e.Text = tokenize.Recase(e.Text, change)
	return e
}

// withSymbols puts symbols between random words. One that lands inside an entity becomes part of it.
func (e Example) withSymbols(count int, random *rand.Rand) Example {
	const symbols = "*^~|=+%$"
	text, spans := e.Text, slices.Clone(e.Spans)
	for range count {
		gaps := []int{len(text)}
		for at, character := range text {
			if character == ' ' {
				gaps = append(gaps, at)
			}
		}
		at, inserted := gaps[random.IntN(len(gaps))], " "+string(symbols[random.IntN(len(symbols))])
		text = text[:at] + inserted + text[at:]
		for i, span := range spans {
			if span.Start >= at {
				spans[i].Start += len(inserted)
			}
			if span.End > at {
				spans[i].End += len(inserted)
			}
		}
	}
	return Example{Text: text, Spans: spans, Scheme: e.Scheme}
}
