// Package train runs recipes: it trains a network in resumable phases, chooses
// on dev data, and returns a bundle. It also scores a model on a corpus.
package train

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"spanstream/internal/plumbing/textfile"
	"spanstream/model/anp"
	"spanstream/model/bundle"
	"spanstream/model/dadp"
	"spanstream/model/tensor"
)

// Recipe is everything that decides a trained model: a *DADPRecipe or an
// *ANPRecipe. Corpora are named as corpus.Load takes them.
type Recipe interface {
	About() Header
	validate() error
	train(context.Context, environment) (*bundle.Bundle, error)
}

// Header is what recipes for any network say.
type Header struct {
	Name    string `yaml:"name"`
	Domain  string `yaml:"domain"`
	Licence string `yaml:"licence"`
	// Consistent has each document agree with itself about its names and abbreviations.
	Consistent bool `yaml:"consistent"`
	// A recipe is read over the one that it Extends, and the first of such a line over its Network's defaults.
	Network string `yaml:"network"`
	Extends string `yaml:"extends"`
}

// About implements Recipe.
func (h Header) About() Header { return h }

// environment is where a recipe is trained.
type environment struct {
	thread    *tensor.Thread
	progress  io.Writer
	ofTeacher bool // the recipe was named as another's teacher
}

// Run trains a recipe, resuming from its checkpoints in the user's cache.
func Run(ctx context.Context, recipe Recipe, options tensor.Options, progress io.Writer) (*bundle.Bundle, error) {
	thread, err := tensor.NewThread(options)
	if err != nil {
		return nil, err
	}
	defer thread.Close()
	say(progress, "training %s for %s on %s", recipe.About().Name, recipe.About().Domain, options)
	return recipe.train(ctx, environment{thread: thread, progress: progress})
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

// LoadRecipe reads a built-in recipe or a YAML file. Unknown keys are errors.
func LoadRecipe(nameOrPath string) (Recipe, error) { return loadRecipe(nameOrPath, 0) }

func loadRecipe(nameOrPath string, depth int) (Recipe, error) {
	content, err := readRecipe(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("recipe %q is neither built in (%s) nor a file", nameOrPath, strings.Join(BuiltinRecipes(), ", "))
	}
	var header Header
	if err == nil {
		err = yaml.Unmarshal(content, &header)
	}
	var recipe Recipe
	if err == nil {
		recipe, err = startingPoint(header, depth)
	}
	if err == nil {
		err = overlay(recipe, content)
	}
	if err == nil && depth == 0 {
		err = validate(recipe)
	}
	if err != nil {
		return nil, fmt.Errorf("recipe %s: %w", nameOrPath, err)
	}
	return recipe, nil
}

func startingPoint(header Header, depth int) (recipe Recipe, err error) {
	const deepest = 8
	network := cmp.Or(header.Network, dadp.Name)
	switch {
	case header.Extends != "" && header.Network != "":
		return nil, errors.New("network and extends exclude each other")
	case header.Extends != "" && depth == deepest:
		return nil, errors.New("extends goes round in a circle")
	case header.Extends != "":
		return loadRecipe(header.Extends, depth+1)
	case network == dadp.Name:
		recipe = &DADPRecipe{}
	case network == anp.Name:
		recipe = &ANPRecipe{}
	default:
		return nil, fmt.Errorf("network is %q; it must be %s or %s", network, dadp.Name, anp.Name)
	}
	defaults, err := recipes.ReadFile("recipes/" + network + ".yaml")
	if err != nil {
		return nil, err
	}
	return recipe, overlay(recipe, defaults)
}

func readRecipe(nameOrPath string) (content []byte, err error) {
	if slices.Contains(BuiltinRecipes(), nameOrPath) {
		return recipes.ReadFile("recipes/" + nameOrPath + ".yaml")
	}
	file, err := os.Open(nameOrPath)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	text, err := textfile.NewReader(file)
	if err != nil {
		return nil, err
	}
	const most = 1 << 20
	if content, err = io.ReadAll(io.LimitReader(text, most+1)); len(content) > most {
		return nil, errors.New("the file is over 1 MiB")
	}
	return content, err
}

func overlay(recipe Recipe, content []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(recipe); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func validate(recipe Recipe) error {
	if recipe.About().Name == "" {
		return errors.New("name is needed")
	}
	return cmp.Or(recipe.validate(), bundle.CheckDomain(recipe.About().Domain))
}
