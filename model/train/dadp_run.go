package train

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/dadp"
	"spanstream/model/hub"
	"spanstream/model/safetensors"
	"spanstream/model/tensor"
)

func (recipe *DADPRecipe) train(ctx context.Context, env environment) (_ *bundle.Bundle, err error) {
	r := &dadpRun{DADPRecipe: *recipe, environment: env, scores: map[string]float64{}}
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	if r.encoder, err = fetchEncoder(ctx, r.Encoder, r.progress); err != nil {
		return nil, err
	}
	r.chooseTokenizer(&r.tokenizer, r.begun)
	parser := map[string]safetensors.Tensor{}
	if r.Tagging.After != "" {
		earlier, err := r.trainEarlier(ctx)
		if err != nil {
			return nil, fmt.Errorf("tagging.after: %s: %w", r.Tagging.After, err)
		}
		r.earlier, r.tokenizer = earlier, earlier.Tokenizer
		maps.Copy(r.scores, earlier.Scores)
		for _, source := range earlier.Data { // the weights owe those corpora credit too
			if source.Role == bundle.Mixed && !slices.Contains(r.sources, source) {
				r.sources = append(r.sources, source)
			}
		}
	} else if r.Parsing.Epochs > 0 {
		if err := r.trainParser(ctx, parser); err != nil {
			return nil, err
		}
	}
	return r.trainTagger(ctx, parser)
}

// dadpRun is one recipe's way through the paper's two phases.
type dadpRun struct {
	DADPRecipe
	environment
	syllabus  *syllabus
	data      struct{ treebank, treebankDev, unlabelled []corpus.Example }
	tokenizer int
	earlier   *bundle.Bundle // the result of Tagging.After, or nil
	sources   []bundle.Source
	encoder   hub.Encoder
	scores    map[string]float64
}

func (r *dadpRun) load(ctx context.Context) (err error) {
	parsing, t, data := r.Parsing, r.Tagging, &r.data
	r.syllabus, r.sources, err = r.gather(ctx, reading{"tagging", r.Header, t.Breadth, t.Train, t.ModelLabelled, t.Mix, t.Dev, t.Teacher},
		corpusUse{"parsing.treebank", r.usesTreebank(), []string{parsing.Treebank}, bundle.Treebank, &data.treebank, dependencies},
		corpusUse{"parsing.dev", parsing.Epochs > 0, []string{parsing.Dev}, bundle.TreebankDev, &data.treebankDev, dependencies},
		corpusUse{"parsing.unlabelled", parsing.Epochs > 0 && parsing.MMDWeight > 0, parsing.Unlabelled, bundle.Unlabelled, &data.unlabelled, anyText},
	)
	return err
}

func (r *dadpRun) taggerCheckpoint() (string, error) {
	s := r.syllabus
	start := r.parserInputs()
	if r.earlier != nil {
		start = append(start, r.earlier.WeightsSHA256)
	}
	return checkpointPath("tagging", start, r.Tagging, s.train, s.dev, s.mixed, s.taught, r.Consistent)
}

// begun reports whether there is a run to resume. Other recipes may share a finished parser, so that is none.
func (r *dadpRun) begun() bool {
	if path, err := r.taggerCheckpoint(); err == nil && exists(path) {
		return true
	}
	path, err := checkpointPath("parsing", r.parserInputs()...)
	if err != nil || !exists(path) {
		return false
	}
	parser, err := readCheckpoint(path)
	return err == nil && parser.Epoch < r.Parsing.Epochs
}

func (r *dadpRun) newNetwork(ctx context.Context, schedule Schedule, types []string) (net *dadp.Network, err error) {
	err = r.thread.Do(ctx, func(s *tensor.Scope) error {
		net, err = dadp.New(s, dadp.Blueprint{
			Architecture: r.Architecture, EncoderDir: r.encoder.Dir, Types: types, Relations: relationsOf(r.data.treebank),
			Tokenizer: r.tokenizer, Dropout: schedule.Dropout, Seed: schedule.Seed,
		})
		if err == nil {
			net.Quantize(s)
		}
		return err
	})
	return net, err
}

// trainTagger runs the second phase from an earlier recipe's weights or the parser's, if there are any.
func (r *dadpRun) trainTagger(ctx context.Context, parser map[string]safetensors.Tensor) (*bundle.Bundle, error) {
	schedule := r.Tagging.Schedule
	path, err := r.taggerCheckpoint()
	if err != nil {
		return nil, err
	}
	net, err := r.newNetwork(ctx, schedule, r.syllabus.types)
	if err != nil {
		return nil, err
	}
	defer net.Free()
	err = r.thread.Do(ctx, func(s *tensor.Scope) error {
		if r.earlier != nil {
			return net.Weights.Import(s, r.earlier.Tensors, "")
		}
		for name, stored := range parser {
			if !strings.HasPrefix(name, "ner.") {
				s.Assign(net.Weights.Get(name), s.FromStored(stored))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	treebank := Cut(net.Prepare, r.data.treebank)
	objective := dadp.Objective{Lambda: r.Tagging.Lambda, Beta: 1, Mu: schedule.MMDWeight, EntityWeight: r.Tagging.EntityWeight}
	best, err := (&phase{
		Schedule: schedule, name: "tagging", measure: "F1", path: path,
		environment: r.environment, weights: &net.Weights,
		plan: func(epoch int, random *rand.Rand) (steps []step) {
			train := Cut(net.Prepare, r.epochText(epoch, random))
			smoothBoundaries(train, float32(r.Tagging.BoundarySmoothing))
			for _, batch := range ShuffledBatches(train, schedule.BatchPieces, random) {
				source := Draw(treebank, schedule.SidePieces, random)
				steps = append(steps, func(s *tensor.Scope) *tensor.Tensor { return net.Loss(s, objective, source, batch) })
			}
			return steps
		},
		score: func(ctx context.Context) (verdict, error) {
			return r.chooseDecoding(ctx, net, r.syllabus.dev, thresholds, r.Consistent)
		},
	}).run(ctx)
	if err == nil {
		best, err = r.broaden(ctx, net, r.syllabus, best)
	}
	if err != nil {
		return nil, err
	}
	r.scores["f1"] = best.Score
	manifest := bundle.Manifest{
		Name: r.Name, Domain: r.Domain, Licence: r.Licence, Threshold: best.Threshold, Decoding: best.Decoding,
		OptInTypes: r.Tagging.OptInTypes, Data: r.sources, Scores: r.scores, Encoder: bundle.Encoder{Name: r.encoder.Name, SHA256: r.encoder.Checksum},
	}
	return r.seal(ctx, net, manifest, r.syllabus.train, treebank)
}

// epochText draws what one epoch of the second phase reads.
func (r *dadpRun) epochText(epoch int, random *rand.Rand) []corpus.Example {
	t := r.Tagging
	text := slices.Concat(r.syllabus.labelled(t.SwapMentions, t.Seed, epoch, random), portion(r.syllabus.taught, t.TeacherShare, t.Seed, epoch))
	return recase(thinEmpty(text, t.SkipEmpty, random), t.Recase, random)
}
