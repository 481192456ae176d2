// Package anp is the network of Bai et al., "Adversarial Named Entity
// Recognition with POS label embedding", and its losses. Comments name the
// paper's equations. It reaches libtorch only through package tensor.
//
// It computes in fp32 whatever the precision: its matrices are too small to gain from less.
package anp

import (
	"cmp"
	"errors"
	"math/rand/v2"

	"spanstream/model"
	"spanstream/model/crf"
	"spanstream/model/layers"
	"spanstream/model/network"
	"spanstream/model/tensor"
	"spanstream/model/tokenize"
)

// Blueprint is all that a network is built from, short of trained weights.
type Blueprint struct {
	Architecture
	Types   []string
	Lexicon []string
	// Tokenizer is the version of the rules that cut text; 0 means the newest.
	Tokenizer int
	// WordVectors has a row for each piece of Lexicon. If frozen, the rows may be
	// wider than WordSize, and the network learns to project them down.
	WordVectors *tensor.Tensor
	// LabelVectors, if not nil, has a row to start each POS tag's embedding from.
	LabelVectors *tensor.Tensor
	Dropout      Dropout
	Seed         uint64
}

// Dropout holds the rates used in training.
type Dropout struct {
	Pieces float64 `yaml:"pieces"` // shown as unknown
	Units  float64 `yaml:"units"`  // before and after each BiLSTM
}

// Network is ANP as a network.Network.
type Network struct {
	Blueprint
	weights tensor.Weights // named "words.", "shared.", "pos.", "ner." or "discriminator."

	tokenizer     *tokenize.Tokenizer
	words         wordEmbedding
	shared        layers.BiLSTM
	pos, ner      task
	labels        labelEmbedding
	discriminator layers.Linear
}

// task is the layers that one task has to itself.
type task struct {
	class       int64 // as the discriminator tells them
	encoder     layers.BiLSTM
	emitter     layers.Linear  // L of eq. 13
	transitions *tensor.Tensor // G of eq. 12
}

// New builds an untrained network.
func New(s *tensor.Scope, blueprint Blueprint) (_ *Network, err error) {
	defer s.Exactly()()
	if err := blueprint.Validate(); err != nil {
		return nil, err
	}
	if blueprint.POSTask && len(blueprint.POSTags) == 0 {
		return nil, errors.New("pos_task is on, but there are no POS tags")
	}
	n := &Network{Blueprint: blueprint}
	if n.tokenizer, err = tokenize.FromLexicon(n.Lexicon); err != nil {
		return nil, err
	}
	n.Tokenizer = cmp.Or(n.Tokenizer, tokenize.Version)
	if err := n.tokenizer.SetVersion(n.Tokenizer); err != nil {
		return nil, err
	}
	built := false
	defer func() { // also when an operation fails, as when the device's memory runs out
		if !built {
			n.Free()
		}
	}()
	b := layers.Builder{Scope: s, Weights: &n.weights, Random: rand.New(rand.NewPCG(n.Seed, 0))}
	newTask := func(name string, class int64, in, features, classes int) task {
		tags := crf.Tags(classes)
		return task{
			class: class, encoder: b.BiLSTM(name+".lstm", in, n.LSTMSize, n.LSTMLayers),
			emitter: b.Linear(name+".emitter", features, tags, 1), transitions: b.Uniform(name+".transitions", 0, tags, tags),
		}
	}
	n.words.tokenizer = n.tokenizer
	n.words.build(b, blueprint)
	word, state := n.WordSize+n.SpellingSize+n.ShapeSize, 2*n.LSTMSize
	nerInput, nerFeatures := word, state
	if n.POSTask {
		n.shared = b.BiLSTM("shared.lstm", word, n.LSTMSize, n.LSTMLayers)
		n.pos = newTask("pos", 0, word, 2*state, len(n.POSTags))
		n.discriminator = b.Linear("discriminator", state, 2, 1)
		n.labels.build(b, blueprint)
		nerFeatures += state
		switch n.POSLabels {
		case Attended:
			nerFeatures += n.POSSize
		case Concatenated:
			nerInput += n.POSSize
		}
	}
	n.ner = newTask("ner", 1, nerInput, nerFeatures, len(n.Types))
	n.WordVectors, n.LabelVectors = nil, nil // they belong to the caller's scope
	built = true
	return n, nil
}

// Prepare implements network.Network.
func (n *Network) Prepare(text string) *model.Document {
	return n.tokenizer.Document(text, n.WindowPieces)
}

// CoreBatchPieces implements finder.Batched.
func (n *Network) CoreBatchPieces() int { return 1024 }

// Trainable implements network.Network.
func (n *Network) Trainable() *tensor.Weights { return &n.weights }

// Tune implements network.Network.
func (n *Network) Tune(dropout float64) { n.Dropout.Units = dropout }

// Remember implements network.Network. Looking pieces up costs no more than remembering them would.
func (n *Network) Remember(network.Memory) {}

// Free releases the network's weights.
func (n *Network) Free() {
	n.weights.Free()
	n.words.frozen.Free()
}

// reading is what both tasks need of a batch: a row for each word, passage after passage.
type reading struct {
	passages []model.Passage
	words    tensor.Ragged
	embedded *tensor.Tensor // E of III-A1
	// These are unset without the POS task.
	shared    *tensor.Tensor // E_sha
	attention tensor.Attention
}

func (n *Network) read(s *tensor.Scope, passages []model.Passage) reading {
	words, shapes := network.Words(passages)
	r := reading{passages: passages, words: words, embedded: n.words.forward(s, passages, shapes, n.Dropout)}
	if n.POSTask {
		r.shared, r.attention = n.shared.Forward(s, r.embedded, words, n.Dropout.Units), tensor.NewAttention(s, words)
	}
	return r
}

// output is one task's view of a reading.
type output struct {
	*task
	states    *tensor.Tensor // E_task
	common    *tensor.Tensor // R of eq. 4; nil without the POS task
	emissions *tensor.Tensor // u·M of eq. 12
}

// run is eq. 1 to 4 and 13 for one task. extra joins the features that the emitter sees.
func (n *Network) run(s *tensor.Scope, t *task, r reading, input *tensor.Tensor, extra ...*tensor.Tensor) output {
	o := output{task: t, states: t.encoder.Forward(s, input, r.words, n.Dropout.Units)}
	features := append([]*tensor.Tensor{o.states}, extra...)
	if n.POSTask {
		o.common = r.attention.Apply(s, r.shared, o.states, o.states, 1)
		features = append(features, o.common)
	}
	o.emissions = t.emitter.Forward(s, s.Concat(1, features...))
	return o
}

func (n *Network) runPOS(s *tensor.Scope, r reading) output { return n.run(s, &n.pos, r, r.embedded) }

// runNER takes each word's POS tag, or nil to have the POS branch find them.
func (n *Network) runNER(s *tensor.Scope, r reading, posTags []int64) output {
	if !n.POSTask {
		return n.run(s, &n.ner, r, r.embedded)
	}
	if posTags == nil {
		posTags = n.findPOS(s, r)
	}
	var o output
	switch n.POSLabels {
	case Attended:
		o = n.run(s, &n.ner, r, r.embedded, n.labels.dependencies(s, posTags, r.attention, n.Heads))
	case Concatenated:
		o = n.run(s, &n.ner, r, s.Concat(1, r.embedded, n.labels.embed(s, posTags)))
	default:
		o = n.run(s, &n.ner, r, r.embedded)
	}
	o.emissions = s.Mul(o.emissions, s.Working(s.FromFloats(n.nounWeights(posTags), len(posTags), 1)))
	return o
}
