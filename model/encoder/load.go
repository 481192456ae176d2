package encoder

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"spanstream/model/internal/pretrained"
	"spanstream/model/tensor"
)

const pieceEmbeddings = "embeddings.word_embeddings.weight"

// Tuning says what of the encoder learns. The zero value freezes it.
type Tuning struct {
	AdapterRank int  // above 0, each linear layer gets an adapter of this rank
	FixedLayers int  // how many of the lowest layers get no adapters
	Full        bool // every pretrained weight learns
	Dropout     float64
	Layers      int // above 0, only so many of the lowest layers are loaded
	WordLayers  int // how many of the highest of those read words instead of pieces
	// ContentLayers is how many of the highest of the word layers skip minor words.
	ContentLayers int
	// ToSettle promises a call of Settle before any other. That then reads the linear layers
	// one at a time, so that they are never all in memory at full precision.
	ToSettle bool
	// Trained receives the weights that learn, named "encoder.…".
	Trained *tensor.Weights
	Random  *rand.Rand
}

// Load reads config.json and model.safetensors from dir onto the scope's device.
func Load(s *tensor.Scope, dir string, tuning Tuning) (loaded *Encoder, err error) {
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	e := &Encoder{dropout: tuning.Dropout, fixedLayers: tuning.FixedLayers, wordLayers: tuning.WordLayers, contentLayers: tuning.ContentLayers, closeFile: f.close}
	defer func() {
		if loaded == nil {
			e.Free()
		} else if !tuning.ToSettle {
			_ = e.closeFile() // it was only read
		}
	}()
	c := f.config

	if tuning.Layers > c.Layers {
		return nil, fmt.Errorf("layers is %d, but the encoder has %d", tuning.Layers, c.Layers)
	}
	c.Layers = cmp.Or(tuning.Layers, c.Layers)
	if tuning.FixedLayers > c.Layers {
		return nil, fmt.Errorf("fixed_layers is %d, but the encoder has %d layers", tuning.FixedLayers, c.Layers)
	}
	if most := c.Layers - tuning.FixedLayers; tuning.WordLayers > most {
		return nil, fmt.Errorf("word_layers is %d, but the encoder has %d layers that aren't fixed", tuning.WordLayers, most)
	}
	if tuning.ContentLayers > tuning.WordLayers {
		return nil, fmt.Errorf("content_layers is %d, but word_layers is only %d", tuning.ContentLayers, tuning.WordLayers)
	}
	e.config = c
	l := &loader{Tuning: tuning, scope: s, encoder: e, folder: f}
	if tuning.Full {
		e.pieces = l.weight("pieces", []int{c.Vocabulary, c.Width}, pieceEmbeddings)
	} else if e.table, l.err = holdTable(s, f); l.err == nil {
		e.pieces = e.table.rows
	}
	e.positions = l.weight("positions", []int{c.Positions, c.Width}, "embeddings.position_embeddings.weight")
	if c.ModelType != pretrained.DistilBERT {
		e.segments = l.weight("segments", []int{c.Segments, c.Width}, "embeddings.token_type_embeddings.weight")
	}
	e.norm = l.norm("norm", "embeddings.LayerNorm")
	for i := 0; i < c.Layers && l.err == nil; i++ {
		name, source := fmt.Sprintf("%d.", i), fmt.Sprintf("encoder.layer.%d.", i)
		self := source + "attention.self."
		e.layers = append(e.layers, &layer{
			queryKeyValue: l.linear(name+"query_key_value", c.Width, c.Width, self+"query", self+"key", self+"value"),
			attended:      l.linear(name+"attended", c.Width, c.Width, source+"attention.output.dense"),
			attentionNorm: l.norm(name+"attention_norm", source+"attention.output.LayerNorm"),
			expand:        l.linear(name+"expand", c.Width, c.InnerWidth, source+"intermediate.dense"),
			contract:      l.linear(name+"contract", c.InnerWidth, c.Width, source+"output.dense"),
			outputNorm:    l.norm(name+"output_norm", source+"output.LayerNorm"),
		})
	}
	if l.err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, l.err)
	}
	return e, nil
}

// loader keeps its first error and then loads nothing more.
type loader struct {
	Tuning
	folder
	scope   *tensor.Scope
	encoder *Encoder
	err     error
}

// weight stacks the stored sources, each of the given shape, into one weight.
func (l *loader) weight(name string, shape []int, sources ...string) *tensor.Tensor {
	if l.check(shape, sources); l.err != nil {
		return nil
	}
	return l.read(l.scope, name, sources)
}

func (l *loader) check(shape []int, sources []string) {
	for _, source := range sources {
		l.err = cmp.Or(l.err, tensor.CheckStored(l.stored, source, shape...))
	}
}

// read takes sources that have been checked.
func (l *loader) read(s *tensor.Scope, name string, sources []string) (kept *tensor.Tensor) {
	s.Briefly(func(s *tensor.Scope) {
		parts := make([]*tensor.Tensor, len(sources))
		for i, source := range sources {
			parts[i] = s.FromStored(l.stored[source])
		}
		l.shed() // or the file and its copy would both be resident
		whole := parts[0]
		if len(parts) > 1 {
			whole = s.Concat(0, parts...)
		}
		if l.Full {
			kept = l.Trained.Trainable(s, "encoder."+name, whole)
		} else {
			kept = l.encoder.frozen.Keep(s, name, s.Working(whole))
		}
	})
	return kept
}

func (l *loader) linear(name string, in, out int, sources ...string) linear {
	var weights, biases []string
	for _, source := range sources {
		weights, biases = append(weights, source+".weight"), append(biases, source+".bias")
	}
	layer := linear{name: name}
	if l.ToSettle && !l.Full {
		l.check([]int{out, in}, weights)
		layer.readWeight = func(s *tensor.Scope) *tensor.Tensor { return l.read(s, name+".weight", weights) }
	} else {
		layer.weight = l.weight(name+".weight", []int{out, in}, weights...)
	}
	layer.bias = l.weight(name+".bias", []int{out}, biases...)
	if s := l.scope; l.AdapterRank > 0 && len(l.encoder.layers) >= l.FixedLayers && l.err == nil {
		// up starts at zero, so a new adapter changes nothing.
		layer.down = l.Trained.Trainable(s, "encoder."+name+".down", s.Uniform(l.Random, 1/math.Sqrt(float64(in)), in, l.AdapterRank))
		layer.up = l.Trained.Trainable(s, "encoder."+name+".up", s.Zeros(tensor.Float32, l.AdapterRank, out*len(sources)))
	}
	return layer
}

// IsAdapter reports whether a weight of Tuning.Trained is half of an adapter.
func IsAdapter(name string) bool {
	return strings.HasPrefix(name, "encoder.") && (strings.HasSuffix(name, ".down") || strings.HasSuffix(name, ".up"))
}

func (l *loader) norm(name, source string) norm {
	c := l.encoder.config
	return norm{
		scale:   l.weight(name+".scale", []int{c.Width}, source+".weight"),
		shift:   l.weight(name+".shift", []int{c.Width}, source+".bias"),
		epsilon: c.Epsilon,
	}
}
