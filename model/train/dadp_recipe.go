package train

import (
	"cmp"
	"errors"
	"fmt"

	"spanstream/model/dadp"
)

// DADPRecipe trains DADP in the paper's two phases.
type DADPRecipe struct {
	Header       `yaml:",inline"`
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
	AlsoScore  []string `yaml:"also_score"` // treebanks that the chosen parser is scored on
	Schedule   `yaml:",inline"`
}

// Tagging is the paper's second phase: a small λ, β = 1.
type Tagging struct {
	Train []string `yaml:"train"`
	Mix   []Mixed  `yaml:"mix"`
	Dev   string   `yaml:"dev"`
	// After is a recipe whose result this one goes on from, in place of the first phase.
	After string `yaml:"after" json:",omitzero"`
	// Teacher is a model that labels the text of ModelLabelled; the labels in those corpora are not read.
	Teacher       string   `yaml:"teacher"`
	ModelLabelled []string `yaml:"model_labelled"`
	Lambda        float64  `yaml:"lambda"`
	EntityWeight  float64  `yaml:"entity_weight"`
	// BoundarySmoothing is the share of an entity's probability that goes to its neighbouring spans.
	BoundarySmoothing float64 `yaml:"boundary_smoothing"`
	// These shares are drawn anew each epoch: of the model-labelled texts that are read, of the texts without an
	// entity that are left out, of the names that are replaced, and of the texts shown all in lower or upper case.
	TeacherShare float64 `yaml:"teacher_share"`
	SkipEmpty    float64 `yaml:"skip_empty"`
	SwapMentions float64 `yaml:"swap_mentions"`
	Recase       float64 `yaml:"recase"`
	Schedule     `yaml:",inline"`
	Breadth      `yaml:",inline"`
}

func (r DADPRecipe) validate() error {
	parsing, tagging := r.Parsing, r.Tagging
	switch {
	case r.Encoder == "":
		return errors.New("encoder is needed")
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
	case !isShare(tagging.Recase) || !isShare(tagging.SkipEmpty) || !isShare(tagging.SwapMentions) || !isShare(tagging.BoundarySmoothing):
		return errors.New("tagging.recase, skip_empty, swap_mentions and boundary_smoothing must be from 0 to below 1")
	case len(tagging.ModelLabelled) > 0 && tagging.Teacher == "":
		return errors.New("tagging.model_labelled needs tagging.teacher")
	case !(tagging.TeacherShare > 0 && tagging.TeacherShare <= 1):
		return errors.New("tagging.teacher_share must be above 0 and at most 1")
	}
	if err := r.Architecture.Validate(); err != nil {
		return fmt.Errorf("architecture: %w", err)
	}
	if err := parsing.validate(); err != nil {
		return fmt.Errorf("parsing: %w", err)
	}
	if err := cmp.Or(tagging.Schedule.validate(), tagging.Breadth.validate(tagging.Teacher), validateMix(tagging.Mix)); err != nil {
		return fmt.Errorf("tagging: %w", err)
	}
	return nil
}

func (r DADPRecipe) usesTreebank() bool { return r.Parsing.Epochs > 0 || r.Tagging.Lambda > 0 }
