package train

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"spanstream/model/bundle"
	"spanstream/model/corpus"
)

// reading is what a recipe for either network says of its text with entities.
type reading struct {
	section string // of the recipe, for errors
	Header
	Breadth
	train, modelLabelled []string
	mix                  []Mixed
	dev, teacher         string
}

// Breadth is what a recipe adds so that a model also does well on text unlike its main corpus.
type Breadth struct {
	// OptInTypes are learnt from the mix alone, and reported only on request.
	OptInTypes []string `yaml:"opt_in_types" json:",omitzero"`
	// Completed has the teacher label the types that a corpus of the mix doesn't mark, and decide between those that it can't tell apart.
	Completed bool `yaml:"completed" json:",omitzero"`
	// HeldOut names corpora whose texts are never trained on, since public corpora share texts.
	HeldOut []string `yaml:"held_out" json:"-"`
	// AlsoDev join dev in choosing the threshold and the calibration of the chosen epoch.
	AlsoDev []Mixed `yaml:"also_dev" json:"-"`
	// Threshold, if set, is not chosen.
	Threshold float32 `yaml:"threshold" json:"-"`
	// TypeOdds multiplies the odds of some types once training is over, as if each had a threshold of its own.
	TypeOdds map[string]float64 `yaml:"type_odds" json:"-"`
	// LongThreshold is as in model.Decoding.
	LongThreshold float32 `yaml:"long_threshold" json:"-"`
	Variety       Variety `yaml:"variety" json:",omitzero"`
}

func (b Breadth) validate(teacher string) error {
	if b.Completed && teacher == "" {
		return errors.New("completed needs a teacher")
	}
	if !isShare(float64(b.Threshold)) {
		return fmt.Errorf("threshold is %v; it must be from 0 to below 1", b.Threshold)
	}
	if !isShare(float64(b.LongThreshold)) {
		return fmt.Errorf("long_threshold is %v; it must be from 0 to below 1", b.LongThreshold)
	}
	return b.Variety.validate()
}

// syllabus is the text with entities that a run learns from and is judged on.
type syllabus struct {
	reading
	types              []string
	train, dev, taught []corpus.Example
	mixed, alsoDev     [][]corpus.Example // by entry of the recipe
}

// gather loads the reading's corpora and the others, and has the teacher label its share of them.
func (e environment) gather(ctx context.Context, r reading, others ...corpusUse) (*syllabus, []bundle.Source, error) {
	s := &syllabus{reading: r, mixed: make([][]corpus.Example, len(r.mix)), alsoDev: make([][]corpus.Example, len(r.AlsoDev))}
	uses := append([]corpusUse{
		{r.section + ".train", true, r.train, bundle.Train, &s.train, entities},
		{r.section + ".dev", true, []string{r.dev}, bundle.Dev, &s.dev, entities},
		{r.section + ".model_labelled", true, r.modelLabelled, bundle.ModelLabelled, &s.taught, anyText},
	}, others...)
	for i, mixed := range r.mix {
		uses = append(uses, corpusUse{r.section + ".mix", true, []string{mixed.Corpus}, bundle.Mixed, &s.mixed[i], entities})
	}
	for i, also := range r.AlsoDev {
		uses = append(uses, corpusUse{r.section + ".also_dev", true, []string{also.Corpus}, alsoDevRole, &s.alsoDev[i], entities})
	}
	sources, err := loadCorpora(ctx, e.progress, uses)
	if err != nil {
		return nil, nil, err
	}
	var heldOut []corpus.Example
	if _, err = loadCorpora(ctx, e.progress, []corpusUse{{r.section + ".held_out", true, r.HeldOut, "", &heldOut, anyText}}); err != nil {
		return nil, nil, err
	}
	if err := s.arrange(slices.Concat(heldOut, s.dev, slices.Concat(s.alsoDev...))); err != nil {
		return nil, nil, err
	}
	if err := e.teach(ctx, s); err != nil {
		return nil, nil, fmt.Errorf("%s.teacher: %w", r.section, err)
	}
	return s, sources, nil
}

// alsoDevRole is not bundle.Dev, which rounds take to be in the model's own types.
const alsoDevRole bundle.Role = "calibration"

// arrange settles the model's types, says what each corpus marks, and keeps unseen out of training.
func (s *syllabus) arrange(unseen []corpus.Example) error {
	s.types = typesOf(s.train)
	if len(s.OptInTypes) > 0 {
		own := &corpus.Scheme{Types: identity(s.types)}
		for _, examples := range [][]corpus.Example{s.train, s.dev} {
			for i := range examples {
				examples[i].Scheme = own
			}
		}
		s.types = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.types, s.OptInTypes))))
	}
	if err := checkOdds(s.TypeOdds, s.types); err != nil {
		return fmt.Errorf("%s.%w", s.section, err)
	}
	drop := without
	if len(s.AlsoDev)+len(s.HeldOut) > 0 {
		drop, s.train = withoutCopies, withoutCopies(s.train, unseen)
	}
	for i, mixed := range s.mix {
		if err := mixed.adopt(s.mixed[i], s.types); err != nil {
			return fmt.Errorf("%s.mix: %w", s.section, err)
		}
		s.mixed[i] = drop(s.mixed[i], unseen)
	}
	for i, also := range s.AlsoDev {
		err := also.adopt(s.alsoDev[i], s.types)
		if err == nil {
			s.alsoDev[i], err = renamed(s.alsoDev[i])
		}
		if err != nil {
			return fmt.Errorf("%s.also_dev: %s: %w", s.section, also.Corpus, err)
		}
	}
	s.taught = drop(s.taught, unseen, s.train)
	return nil
}

func (e environment) teach(ctx context.Context, s *syllabus) error {
	if !s.Completed && len(s.taught) == 0 {
		return nil
	}
	teacher, err := e.openTeacher(ctx, s.teacher, s.Domain)
	if err != nil {
		return err
	}
	ask := func(texts []corpus.Example) ([]corpus.Example, error) {
		return e.askTeacher(ctx, teacher, s.types, texts)
	}
	for i := 0; i < len(s.mixed) && s.Completed; i++ {
		if err := complete(s.mixed[i], s.types, ask); err != nil {
			return err
		}
	}
	if len(s.taught) > 0 {
		s.taught, err = ask(s.taught)
	}
	return err
}

// labelled draws an epoch's share of the text that people labelled, with a share of its names swapped.
func (s *syllabus) labelled(swaps float64, seed uint64, epoch int, random *rand.Rand) []corpus.Example {
	swap := func(examples []corpus.Example) []corpus.Example { return SwapMentions(examples, swaps, random) }
	var names namePool
	if s.Variety.PooledNames || s.Variety.LoneNames > 0 {
		names = poolNames(slices.Concat(s.train, slices.Concat(s.mixed...)), meaningOf)
	}
	if s.Variety.PooledNames {
		swap = func(examples []corpus.Example) []corpus.Example {
			return swapNames(examples, swaps, random, func(e corpus.Example, label, name string) string {
				return s.Variety.substitute(names, meaningOf(e, label), name, random)
			})
		}
	}
	text := swap(s.train)
	for i, mixed := range s.mix {
		text = slices.Concat(text, mixed.vary(swap(portion(s.mixed[i], mixed.Share, seed, epoch)), random))
	}
	return s.Variety.apply(text, names, s.types, random)
}
