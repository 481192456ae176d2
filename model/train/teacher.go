package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"spanstream/internal/plumbing/atomicfile"
	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/network"
	"spanstream/model/resident"
	"spanstream/model/tensor"
)

// recipePrefix marks a teacher that has to be trained first.
const recipePrefix = "recipe:"

// openTeacher takes a model's name or folder, or trains a recipe, which its checkpoints make quick the second time.
func (e environment) openTeacher(ctx context.Context, name, domain string) (*bundle.Bundle, error) {
	name, isRecipe := strings.CutPrefix(name, recipePrefix)
	if !isRecipe {
		return bundle.Opener{Progress: e.progress}.OpenFor(ctx, name, domain)
	}
	if e.ofTeacher {
		return nil, errors.New("a teacher's recipe may not itself be taught by a recipe")
	}
	recipe, err := LoadRecipe(name)
	if err != nil {
		return nil, err
	}
	say(e.progress, "training the teacher %s", name)
	e.ofTeacher = true
	return recipe.train(ctx, e)
}

// askTeacher gives texts a model's probabilities as their labels. They are kept
// with the checkpoints, since labelling can take longer than training.
func (e environment) askTeacher(ctx context.Context, teacher *bundle.Bundle, types []string, texts []corpus.Example) ([]corpus.Example, error) {
	isExtra := func(name string) bool {
		return slices.Contains(teacher.OptInTypes, name) && !slices.Contains(types, name)
	}
	if !slices.Equal(slices.DeleteFunc(slices.Clone(teacher.Types), isExtra), types) {
		return nil, fmt.Errorf("%s has the types %q, but the labelled text has %q", teacher.Name, teacher.Types, types)
	}
	path, err := checkpointPath("labels", checkpointFormat, teacher.Version, texts)
	if err != nil {
		return nil, err
	}
	path = strings.TrimSuffix(path, ".safetensors") + ".json"
	var labels [][]model.Span
	if saved, err := os.ReadFile(path); err != nil || json.Unmarshal(saved, &labels) != nil || len(labels) != len(texts) {
		say(e.progress, "%s is labelling %d texts", teacher.Name, len(texts))
		if labels, err = e.label(ctx, teacher, texts); err != nil {
			return nil, err
		}
		if err := atomicfile.Write(path, func(file io.Writer) error { return json.NewEncoder(file).Encode(labels) }); err != nil {
			return nil, err
		}
	}
	labelled := make([]corpus.Example, len(texts))
	for i, text := range texts {
		labelled[i] = corpus.Example{Text: text.Text, Spans: slices.DeleteFunc(labels[i], func(span model.Span) bool { return isExtra(span.Type) })}
	}
	return labelled, nil
}

// label runs the teacher as it would serve.
func (e environment) label(ctx context.Context, teacher *bundle.Bundle, texts []corpus.Example) ([][]model.Span, error) {
	options, err := tensor.ParseOptions(e.thread.Options().Device.String(), "auto", e.thread.Options().Cores)
	if err != nil {
		return nil, err
	}
	thread, err := tensor.NewThread(options)
	if err != nil {
		return nil, err
	}
	defer thread.Close()
	tagger, err := resident.OpenToFind(ctx, thread, teacher, LeastScore, e.progress)
	if err != nil {
		return nil, err
	}
	defer tagger.Free()
	return Candidates(ctx, tagger, texts)
}

// LeastScore is the floor of ModelLabels.
const LeastScore = 0.02

// ModelLabels returns each text's spans with their probabilities, however far below the tagger's threshold they are, down to a floor.
func ModelLabels(ctx context.Context, tagger network.Tagger, texts []corpus.Example) ([][]model.Span, error) {
	tagger.Threshold = LeastScore
	return Candidates(ctx, tagger, texts)
}

// Candidates returns each text's spans that reach the tagger's threshold, which may clash.
func Candidates(ctx context.Context, tagger model.Tagger, texts []corpus.Example) ([][]model.Span, error) {
	findings, err := TagAll(ctx, tagger, texts)
	labels := make([][]model.Span, len(findings))
	for i, finding := range findings {
		labels[i] = finding.Candidates
	}
	return labels, err
}

// unlabelHandles spares a small network a teacher's labels on "@names", from which it would learn that any odd spelling is a person.
func unlabelHandles(examples []corpus.Example) {
	for i, example := range examples {
		examples[i].Spans = slices.DeleteFunc(example.Spans, func(span model.Span) bool { return follows(example, span, "@") })
	}
}
