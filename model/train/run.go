package train

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"spanstream/model/align"
	"spanstream/model/bundle"
	"spanstream/model/dadp"
	"spanstream/model/hub"
	"spanstream/model/safetensors"
	"spanstream/model/tensor"
	"spanstream/model/tokenize"
)

// Run trains a recipe, resuming from its checkpoints in the user's cache.
func Run(ctx context.Context, recipe Recipe, options tensor.Options, progress io.Writer) (*bundle.Bundle, error) {
	r := &run{Recipe: recipe, progress: progress, scores: map[string]float64{}}
	var err error
	if r.data, err = loadCorpora(ctx, recipe, progress); err != nil {
		return nil, err
	}
	if r.encoder, err = hub.Fetch(ctx, recipe.Encoder, progress); err != nil {
		return nil, err
	}
	if r.thread, err = tensor.NewThread(options); err != nil {
		return nil, err
	}
	defer r.thread.Close()
	say(progress, "training %s for %s on %s in %s", r.Name, r.Domain, options.Device, options.Precision)

	parser := map[string]safetensors.Tensor{}
	if r.Parsing.Epochs > 0 {
		if err := r.trainParser(ctx, parser); err != nil {
			return nil, err
		}
	}
	return r.trainTagger(ctx, parser)
}

// run is one recipe's way through the paper's two phases.
type run struct {
	Recipe
	data     *corpora
	encoder  hub.Encoder
	thread   *tensor.Thread
	progress io.Writer
	scores   map[string]float64
}

func (r *run) newNetwork(ctx context.Context, schedule Schedule, types []string) (network *dadp.Network, err error) {
	err = r.thread.Do(ctx, func(s *tensor.Scope) error {
		network, err = dadp.New(s, dadp.Blueprint{
			Architecture: r.Architecture, EncoderDir: r.encoder.Dir, Types: types, Relations: r.data.relations,
			Dropout: schedule.Dropout, Seed: schedule.Seed,
		})
		return err
	})
	return network, err
}

// parserInputs is all that decides the first phase.
func (r *run) parserInputs() []any {
	return []any{tokenize.Version, r.encoder.Checksum, r.Architecture, r.Parsing.Schedule, r.data.treebank, r.data.treebankDev, r.data.unlabelled}
}

// trainParser runs the first phase and puts its best weights in parser.
func (r *run) trainParser(ctx context.Context, parser map[string]safetensors.Tensor) error {
	schedule := r.Parsing.Schedule
	path, err := checkpointPath("parsing", r.parserInputs()...)
	if err != nil {
		return err
	}
	network, err := r.newNetwork(ctx, schedule, nil)
	if err != nil {
		return err
	}
	defer network.Free()
	treebank, unlabelled := Cut(network.Prepare, r.data.treebank), Cut(network.Prepare, r.data.unlabelled)
	dev := Cut(network.Prepare, r.data.treebankDev)
	objective := dadp.Objective{Lambda: 1, Mu: schedule.MMDWeight}
	best, err := (&phase{
		Schedule: schedule, name: "parsing", measure: "heads right", path: path,
		thread: r.thread, progress: r.progress, weights: &network.Weights,
		plan: func(random *rand.Rand) (steps []step) {
			for _, batch := range ShuffledBatches(treebank, schedule.BatchPieces, random) {
				target := Draw(unlabelled, schedule.SidePieces, random)
				steps = append(steps, func(s *tensor.Scope) *tensor.Tensor { return network.Loss(s, objective, batch, target) })
			}
			return steps
		},
		score: func(ctx context.Context) (verdict, error) {
			score, err := headsRight(ctx, r.thread, network, dev)
			return verdict{Score: score}, err
		},
	}).run(ctx)
	if err != nil {
		return err
	}
	r.scores["heads_right_after_parsing"] = best.Score
	return r.thread.Do(ctx, func(s *tensor.Scope) error {
		network.Weights.Export(s, parser, "", tensor.Float32)
		return nil
	})
}

// headsRight is the percentage of non-root words whose best-scoring head is the treebank's.
func headsRight(ctx context.Context, thread *tensor.Thread, network *dadp.Network, dev []align.Passage) (float64, error) {
	var right, arcs int
	for _, batch := range byLength(dev, pieces, scoringPieces) {
		err := thread.Do(ctx, func(s *tensor.Scope) error {
			for p, heads := range network.Heads(s, network.Read(s, align.Unlabelled(batch))) {
				arcs += len(batch[p].Arcs)
				for _, arc := range batch[p].Arcs {
					if heads[arc.Dependent] == arc.Head {
						right++
					}
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return 100 * float64(right) / float64(max(arcs, 1)), nil
}

// trainTagger runs the second phase from the parser's weights, if there are any.
func (r *run) trainTagger(ctx context.Context, parser map[string]safetensors.Tensor) (*bundle.Bundle, error) {
	schedule := r.Tagging.Schedule
	path, err := checkpointPath("tagging", r.parserInputs(), r.Tagging, r.data.train, r.data.dev)
	if err != nil {
		return nil, err
	}
	network, err := r.newNetwork(ctx, schedule, r.data.types)
	if err != nil {
		return nil, err
	}
	defer network.Free()
	err = r.thread.Do(ctx, func(s *tensor.Scope) error {
		for name, stored := range parser {
			if !strings.HasPrefix(name, "ner.") {
				s.Assign(network.Weights.Get(name), s.FromStored(stored))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	treebank := Cut(network.Prepare, r.data.treebank)
	objective := dadp.Objective{Lambda: r.Tagging.Lambda, Beta: 1, Mu: schedule.MMDWeight, EntityWeight: r.Tagging.EntityWeight}
	best, err := (&phase{
		Schedule: schedule, name: "tagging", measure: "F1", path: path,
		thread: r.thread, progress: r.progress, weights: &network.Weights,
		plan: func(random *rand.Rand) (steps []step) {
			train := Cut(network.Prepare, recase(r.data.train, r.Tagging.Recase, random))
			for _, batch := range ShuffledBatches(train, schedule.BatchPieces, random) {
				source := Draw(treebank, schedule.SidePieces, random)
				steps = append(steps, func(s *tensor.Scope) *tensor.Tensor { return network.Loss(s, objective, source, batch) })
			}
			return steps
		},
		score: func(ctx context.Context) (verdict, error) {
			found, err := FindEntities(ctx, dadp.Tagger{Network: network, Thread: r.thread, Threshold: slices.Min(thresholds)}, r.data.dev)
			if err != nil {
				return verdict{}, err
			}
			return bestThreshold(r.data.dev, found), nil
		},
	}).run(ctx)
	if err != nil {
		return nil, err
	}
	r.scores["f1"] = best.Score
	return r.save(ctx, network, best.Threshold, treebank)
}

func (r *run) save(ctx context.Context, network *dadp.Network, threshold float32, treebank []align.Passage) (saved *bundle.Bundle, err error) {
	const referencePieces = 4096
	manifest := bundle.Manifest{
		Name: r.Name, Domain: r.Domain, Licence: r.Licence, Threshold: threshold, Data: r.data.sources, Scores: r.scores,
		Encoder: bundle.Encoder{Name: r.encoder.Name, SHA256: r.encoder.Checksum},
	}
	random := rand.New(rand.NewPCG(r.Tagging.Seed, 0))
	var references dadp.References
	references.Pooled, err = Reference(ctx, dadp.Tagger{Network: network, Thread: r.thread, Threshold: threshold}, r.data.train, random)
	if err != nil {
		return nil, err
	}
	err = r.thread.Do(ctx, func(s *tensor.Scope) error {
		if len(treebank) > 0 {
			references.Treebank = network.Read(s, align.Unlabelled(Draw(treebank, referencePieces, random)))
		}
		saved, err = network.Save(s, manifest, references)
		return err
	})
	return saved, err
}
