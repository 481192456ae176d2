// Package train runs recipes: it trains a network in resumable phases, chooses
// on dev data, and returns a bundle. It also scores a model on a corpus.
package train

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"spanstream/internal/textfile"
	"spanstream/model/bundle"
	"spanstream/model/dadp"
)

// Recipe is everything that decides a trained model. Corpora are named as
// corpus.Load takes them.
type Recipe struct {
	Name         string            `yaml:"name"`
	Domain       string            `yaml:"domain"`
	Licence      string            `yaml:"licence"`
	Encoder      string            `yaml:"encoder"`
	Architecture dadp.Architecture `yaml:"architecture"`
	Parsing      Parsing           `yaml:"parsing"`
	Tagging      Tagging           `yaml:"tagging"`
}

// Parsing is the paper's first phase: λ = 1, β = 0. Recipes that agree on it, on
// the encoder and on the architecture share its checkpoint.
type Parsing struct {
	Treebank   string   `yaml:"treebank"`
	Dev        string   `yaml:"dev"`
	Unlabelled []string `yaml:"unlabelled"` // MMD's target; labels are not read
	Schedule   `yaml:",inline"`
}

// Tagging is the paper's second phase: a small λ, β = 1.
type Tagging struct {
	Train        []string `yaml:"train"`
	Dev          string   `yaml:"dev"`
	Lambda       float64  `yaml:"lambda"`
	EntityWeight float64  `yaml:"entity_weight"`
	// Recase is the share of texts shown all in lower or upper case, drawn anew each epoch.
	Recase   float64 `yaml:"recase"`
	Schedule `yaml:",inline"`
}

// Schedule is how a phase is optimised.
type Schedule struct {
	Seed   uint64 `yaml:"seed"`
	Epochs int    `yaml:"epochs"`
	// ScoreFrom is the first epoch that is scored on dev and so may be chosen.
	ScoreFrom int `yaml:"score_from"`
	// A step takes BatchPieces from the phase's own corpus and SidePieces from the other domain.
	BatchPieces int `yaml:"batch_pieces"`
	SidePieces  int `yaml:"side_pieces"`
	// Rates are reached after the Warmup share of the phase, then fall linearly to 0.
	Rates       Rates        `yaml:"rates"`
	Warmup      float64      `yaml:"warmup"`
	WeightDecay float64      `yaml:"weight_decay"`
	Dropout     dadp.Dropout `yaml:"dropout"`
	MMDWeight   float64      `yaml:"mmd_weight"`
}

// Rates are peak learning rates.
type Rates struct {
	Encoder  float64 `yaml:"encoder"`
	Head     float64 `yaml:"head"`
	Biaffine float64 `yaml:"biaffine"`
}

//go:embed recipes
var recipes embed.FS

// BuiltinRecipes lists the recipes inside the binary, as NAME/DOMAIN.
func BuiltinRecipes() []string {
	paths, _ := fs.Glob(recipes, "recipes/*/*.yaml") // the pattern is well formed
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(strings.TrimPrefix(path, "recipes/"), ".yaml")
	}
	return paths
}

// LoadRecipe reads a built-in recipe or a YAML file over the defaults, which
// are dadp-fast's. Unknown keys are errors.
func LoadRecipe(nameOrPath string) (Recipe, error) {
	var recipe Recipe
	defaults, err := recipes.Open("recipes/defaults.yaml")
	if err != nil {
		return recipe, err
	}
	if err := recipe.overlay(defaults); err != nil {
		return recipe, err
	}
	file, err := recipes.Open("recipes/" + nameOrPath + ".yaml")
	if err != nil {
		file, err = os.Open(nameOrPath)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return recipe, fmt.Errorf("recipe %q is neither built in (%s) nor a file", nameOrPath, strings.Join(BuiltinRecipes(), ", "))
	}
	if err == nil {
		err = recipe.overlay(file)
	}
	if err == nil {
		err = recipe.validate()
	}
	if err != nil {
		return recipe, fmt.Errorf("recipe %s: %w", nameOrPath, err)
	}
	return recipe, nil
}

func (r *Recipe) overlay(file io.ReadCloser) (err error) {
	defer func() { err = errors.Join(err, file.Close()) }()
	text, err := textfile.NewReader(file)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(text)
	decoder.KnownFields(true)
	if err := decoder.Decode(r); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (r Recipe) validate() error {
	parsing, tagging := r.Parsing, r.Tagging
	switch {
	case r.Name == "" || r.Encoder == "":
		return errors.New("name and encoder are needed")
	case len(tagging.Train) == 0 || tagging.Dev == "":
		return errors.New("tagging.train and tagging.dev are needed")
	case tagging.Epochs < 1 || parsing.Epochs < 0:
		return errors.New("tagging.epochs must be at least 1, and parsing.epochs at least 0")
	case r.usesTreebank() && parsing.Treebank == "":
		return errors.New("parsing.treebank is needed unless parsing.epochs and tagging.lambda are 0")
	case parsing.Epochs > 0 && parsing.Dev == "":
		return errors.New("parsing.dev is needed unless parsing.epochs is 0")
	case parsing.Epochs > 0 && parsing.MMDWeight > 0 && len(parsing.Unlabelled) == 0:
		return errors.New("parsing.unlabelled is needed unless parsing.mmd_weight is 0")
	case !(tagging.Lambda >= 0 && tagging.EntityWeight > 0):
		return errors.New("tagging.lambda must be at least 0, and tagging.entity_weight above 0")
	case !isShare(tagging.Recase):
		return errors.New("tagging.recase must be from 0 to below 1")
	}
	if err := r.Architecture.Validate(); err != nil {
		return fmt.Errorf("architecture: %w", err)
	}
	if err := parsing.validate(); err != nil {
		return fmt.Errorf("parsing: %w", err)
	}
	if err := tagging.validate(); err != nil {
		return fmt.Errorf("tagging: %w", err)
	}
	return bundle.CheckDomain(r.Domain)
}

func (r Recipe) usesTreebank() bool { return r.Parsing.Epochs > 0 || r.Tagging.Lambda > 0 }

func (s Schedule) validate() error {
	switch {
	case s.BatchPieces < 1 || s.SidePieces < 1:
		return errors.New("batch_pieces and side_pieces must be at least 1")
	case !isShare(s.Rates.Encoder) || !isShare(s.Rates.Head) || !isShare(s.Rates.Biaffine):
		return errors.New("each of rates must be from 0 to below 1")
	case !isShare(s.Warmup) || !isShare(s.Dropout.Encoder) || !isShare(s.Dropout.Head):
		return errors.New("warmup and each dropout must be from 0 to below 1")
	case !(s.WeightDecay >= 0 && s.MMDWeight >= 0):
		return errors.New("weight_decay and mmd_weight must be at least 0")
	}
	return nil
}

func isShare(value float64) bool { return value >= 0 && value < 1 }
