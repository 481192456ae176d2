package train

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"spanstream/internal/testkit/stagetest"
	"spanstream/internal/testkit/tinymodel"
	"spanstream/model"
	"spanstream/model/anp"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/resident"
	"spanstream/model/tensor"
	"spanstream/model/tensor/tensortest"
)

func loadANP(t *testing.T, nameOrPath string) *ANPRecipe {
	t.Helper()
	t.Setenv("SPANSTREAM_CACHE", t.TempDir())
	recipe, err := LoadRecipe(nameOrPath)
	stagetest.Must(t, err)
	return recipe.(*ANPRecipe)
}

func savedF1(t *testing.T, trained *bundle.Bundle, ref string) float64 {
	t.Helper()
	tagger, err := resident.Open(t.Context(), tensortest.Thread(t, tensor.Float32), trained, nil)
	stagetest.Must(t, err)
	defer tagger.Free()
	examples, err := corpus.Load(t.Context(), ref, nil)
	stagetest.Must(t, err)
	table, err := Evaluate(t.Context(), tagger, examples)
	stagetest.Must(t, err)
	return table.Total().F1()
}

func TestEverySwitchOfANPChangesTheModelAndLearns(t *testing.T) {
	path, versions := tinymodel.ANPRecipe(t), map[string]string{}
	for name, change := range map[string]func(*ANPRecipe){
		"whole":              func(*ANPRecipe) {},
		"CBOW":               func(r *ANPRecipe) { r.PieceVectors = "" },
		"no Frob":            func(r *ANPRecipe) { r.Training.Orthogonality = 0 },
		"no adv":             func(r *ANPRecipe) { r.Training.Adversarial = 0 },
		"no pos label":       func(r *ANPRecipe) { r.Architecture.POSLabels = anp.Unseen },
		"concat directly":    func(r *ANPRecipe) { r.Architecture.POSLabels = anp.Concatenated },
		"no noun constraint": func(r *ANPRecipe) { r.Architecture.NonNounWeight = 1 },
		"1/|W|":              func(r *ANPRecipe) { r.Architecture.NonNounWeight = 0 },
		"BiLSTM-CRF":         func(r *ANPRecipe) { r.Architecture.POSTask = false },
	} {
		recipe := loadANP(t, path)
		change(recipe)
		trained, progress := mustRun(t, recipe)
		if f1 := savedF1(t, trained, recipe.Data.Dev); f1 < 95 || recipe.Architecture.POSTask && trained.Scores["pos_right"] < 95 {
			t.Errorf("%s: F1 %v, scores %v\n%s", name, f1, trained.Scores, progress)
		}
		if other, seen := versions[trained.WeightsSHA256]; seen {
			t.Errorf("%s gave the same weights as %s", name, other)
		}
		versions[trained.WeightsSHA256] = name
	}
}

func TestAnInterruptedANPRunEndsWithTheSameWeights(t *testing.T) {
	path := tinymodel.ANPRecipe(t)
	want, _ := mustRun(t, loadANP(t, path))
	recipe, steps := loadANP(t, path), 75
	var progress bytes.Buffer
	if _, err := Run(cancelAfter{t.Context(), &steps}, recipe, options, &progress); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got, log := mustRun(t, recipe); got.Version != want.Version || !strings.Contains(log, "resuming") {
		t.Errorf("version %s, want %s, after:\n%s", got.Version, want.Version, log)
	}
}

func TestATeacherLabelsOtherTextButNeverDev(t *testing.T) {
	teacher, _ := mustRun(t, tinyRecipe(t))
	recipe := loadANP(t, tinymodel.ANPRecipe(t))
	recipe.Data.Teacher = t.TempDir()
	stagetest.Must(t, teacher.Write(recipe.Data.Teacher))
	// The student's own corpus holds one place and one drug; the rest it can only learn from the teacher.
	own := filepath.Join(t.TempDir(), "own.conll")
	stagetest.Must(t, os.WriteFile(own, []byte("oslo B-place\n\ncodeine B-drug\n"), 0o644))
	recipe.Data.Train, recipe.Data.ModelLabelled = []string{own}, []string{recipe.Data.POS, recipe.Data.Dev}
	recipe.Training.TeacherShare = 1

	trained, progress := mustRun(t, recipe)
	var labelled int
	_, count, _ := strings.Cut(progress, "is labelling ")
	if _, err := fmt.Sscan(count, &labelled); err != nil || labelled > 200 || savedF1(t, trained, recipe.Data.Dev) < 90 {
		t.Errorf("of 200 texts and dev's 60:\n%s", progress)
	}
	if !slices.ContainsFunc(trained.Data, func(s bundle.Source) bool { return s.Role == bundle.ModelLabelled }) {
		t.Errorf("sources: %v", trained.Data)
	}
}

func TestATeacherMayBeARecipe(t *testing.T) {
	t.Setenv("SPANSTREAM_CACHE", t.TempDir())
	recipe := loadANP(t, tinymodel.ANPRecipe(t))
	recipe.Data.Teacher, recipe.Data.ModelLabelled = "recipe:"+tinymodel.Recipe(t), []string{recipe.Data.POS}
	recipe.Data.Train, recipe.Training.Epochs = []string{recipe.Data.Train[0] + "[:20]"}, 1
	recipe.Training.ScoreFrom = 1
	if _, progress := mustRun(t, recipe); !strings.Contains(progress, "tagging 1/") || !strings.Contains(progress, "is labelling") {
		t.Errorf("the teacher was not trained, or not asked:\n%s", progress)
	}

	circular := filepath.Join(t.TempDir(), "circular.yaml")
	content := fmt.Sprintf("{extends: %q, tagging: {teacher: %q, completed: true}}", tinymodel.Recipe(t), "recipe:"+circular)
	stagetest.Must(t, os.WriteFile(circular, []byte(content), 0o644))
	recipe.Data.Teacher = "recipe:" + circular
	if _, err := Run(t.Context(), recipe, options, io.Discard); err == nil || !strings.Contains(err.Error(), "may not itself be taught") {
		t.Errorf("a recipe that teaches itself: %v", err)
	}
}

// shrink leaves a paper's recipe as it is but for its cost.
func shrink(r *ANPRecipe) *ANPRecipe {
	r.Architecture.WordSize, r.Architecture.LSTMSize, r.Architecture.POSSize = 16, 12, 8
	r.Training.BatchPieces, r.Training.POSPieces, r.Training.Epochs = 48, 48, 8
	return r
}

func TestTheCoNLL2003RecipeReadsItsFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"eng.train", "eng.testa"} {
		content := "-DOCSTART- -X- -X- O\n\n"
		for range 120 {
			// In IOB1, B- only parts two entities of one type that touch.
			words, kind := tinymodel.Sentence(random)
			object := fmt.Sprintf("%s NN I-NP %s\n", words[2], map[string]string{"": "O", "drug": "I-MISC", "place": "I-LOC"}[kind])
			if kind == "place" {
				object += "perth NNP I-NP B-LOC\n"
			}
			content += fmt.Sprintf("%s PRP I-NP O\n%s VBD I-VP O\n%s%s RB I-ADVP O\n\n", words[0], words[1], object, words[3])
		}
		stagetest.Must(t, os.WriteFile(name, []byte(content), 0o644))
	}
	trained, progress := mustRun(t, shrink(loadANP(t, "anp-paper/conll2003")))
	if !slices.Equal(trained.Types, []string{"LOC", "MISC"}) || savedF1(t, trained, "eng.testa") < 90 || trained.Scores["pos_right"] < 90 {
		t.Errorf("types %v after:\n%s", trained.Types, progress)
	}
}

func TestATeachersLabelsOnHandlesAreDropped(t *testing.T) {
	examples := []corpus.Example{{Text: "@ana met Bo and @ cy in #Oslo", Spans: []model.Span{{Start: 1, End: 4}, {Start: 9, End: 11}, {Start: 18, End: 20}, {Start: 25, End: 29}}}}
	unlabelHandles(examples)
	if want := []model.Span{{Start: 9, End: 11}, {Start: 25, End: 29}}; !slices.Equal(examples[0].Spans, want) {
		t.Errorf("kept %v, want %v", examples[0].Spans, want)
	}
}
