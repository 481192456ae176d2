// Package dadp is the network of Dou et al., "Domain-Adapted Dependency Parsing
// for Cross-Domain Named Entity Recognition", and its losses. Comments name the
// paper's equations. It reaches libtorch only through package tensor.
package dadp

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"spanstream/model"
	"spanstream/model/encoder"
	"spanstream/model/layers"
	"spanstream/model/network"
	"spanstream/model/tensor"
	"spanstream/model/tokenize"
)

// Blueprint is all that a network is built from, short of trained weights.
type Blueprint struct {
	Architecture
	EncoderDir string
	// Tokenizer is the version of the rules that cut text; 0 means the newest.
	Tokenizer int
	// Types and Relations are the classes from 1 up; class 0 is "none".
	Types, Relations []string
	Dropout          Dropout
	Seed             uint64
}

// Dropout holds the rates used in training.
type Dropout struct {
	Encoder float64 `yaml:"encoder"`
	Head    float64 `yaml:"head"` // before and after the BiLSTM
}

// Network is DADP as a network.Network.
type Network struct {
	Blueprint
	// Weights is what training changes and a bundle stores. Names start with
	// "encoder.", "shared.", "dp." or "ner.".
	Weights tensor.Weights

	tokenizer        *tokenize.Tokenizer
	encoder          *encoder.Encoder
	memory           network.Memory
	packed           tensor.Packed // of Weights, while they only serve
	shapes           *tensor.Tensor
	lstm             layers.BiLSTM // eq. 3 and 4
	dpStart, dpEnd   mlp
	nerStart, nerEnd mlp
	dp, ner          biaffine
}

type mlp struct{ layers.Linear }

func (m mlp) forward(s *tensor.Scope, x *tensor.Tensor) *tensor.Tensor {
	return s.GELU(m.Forward(s, x))
}

// New builds an untrained network on the pretrained encoder.
func New(s *tensor.Scope, blueprint Blueprint) (*Network, error) { return build(s, blueprint, false) }

func build(s *tensor.Scope, blueprint Blueprint, toSettle bool) (*Network, error) {
	if err := blueprint.Validate(); err != nil {
		return nil, err
	}
	n := &Network{Blueprint: blueprint}
	random := rand.New(rand.NewPCG(n.Seed, 0))
	built := false
	defer func() { // also when an operation fails, as when the device's memory runs out
		if !built {
			n.Free()
		}
	}()
	var err error
	if n.tokenizer, err = tokenize.Load(n.EncoderDir); err != nil {
		return nil, err
	}
	n.Tokenizer = cmp.Or(n.Tokenizer, tokenize.Version)
	if err := n.tokenizer.SetVersion(n.Tokenizer); err != nil {
		return nil, err
	}
	n.tokenizer.LowerShouting, n.tokenizer.GuessCase = n.LowerShouting, n.GuessCase
	n.encoder, err = encoder.Load(s, n.EncoderDir, encoder.Tuning{
		AdapterRank: n.AdapterRank, Layers: n.Layers, WordLayers: n.WordLayers, ContentLayers: n.ContentLayers, FixedLayers: n.FixedLayers,
		Full: n.FullTuning, Dropout: n.Dropout.Encoder, Trained: &n.Weights, Random: random, ToSettle: toSettle,
	})
	if err != nil {
		return nil, err
	}
	if most := n.encoder.MaxPieces() - 2; n.WindowPieces > most {
		return nil, fmt.Errorf("window_pieces is %d, but the encoder reads %d at most", n.WindowPieces, most)
	}

	b := layers.Builder{Scope: s, Weights: &n.Weights, Random: random}
	if n.ShapeSize > 0 {
		n.shapes = b.Uniform("shared.shapes", 1, model.ShapeCount, n.ShapeSize)
	}
	n.lstm = b.BiLSTM("shared.lstm", n.encoder.Width()+n.ShapeSize, n.LSTMSize, n.LSTMLayers)
	newMLP := func(name string) mlp { return mlp{b.Linear(name, 2*n.LSTMSize, n.MLPSize, 2)} }
	n.dpStart, n.dpEnd = newMLP("dp.start"), newMLP("dp.end")
	n.dp = newBiaffine(b, "dp.biaffine", n.MLPSize, 1+len(n.Relations))
	n.nerStart, n.nerEnd = newMLP("ner.start"), newMLP("ner.end")
	n.ner = newBiaffine(b, "ner.biaffine", 3*n.MLPSize, 1+len(n.Types))
	built = true
	return n, nil
}

// Trainable implements network.Network.
func (n *Network) Trainable() *tensor.Weights { return &n.Weights }

// CoreBatchPieces implements finder.Batched. A small encoder tags tweets a fifth faster in large batches, and a full-size one no faster.
func (n *Network) CoreBatchPieces() int {
	const smallEncoder = 40e6 // operations a piece; MiniLM takes 21 million, and nine layers of RoBERTa 127
	if n.encoder.Operations() < smallEncoder {
		return 768
	}
	return 0
}

// Prepare implements network.Network.
func (n *Network) Prepare(text string) *model.Document {
	return n.tokenizer.Document(text, n.WindowPieces)
}

// Free releases the network's weights.
func (n *Network) Free() {
	n.Weights.Free()
	n.packed.Free()
	if n.encoder != nil {
		n.encoder.Free()
	}
}

// Reading is what the shared layers and the DP MLPs make of a batch of
// passages: a row for each word, passage after passage.
type Reading struct {
	Passages       []model.Passage
	Words          tensor.Ragged
	Embedded       *tensor.Tensor // w of eq. 3
	States         *tensor.Tensor // h of eq. 4
	DPStart, DPEnd *tensor.Tensor // s and e of eq. 5
}

// features are the vectors of eq. 8.
func (r Reading) features() network.Features {
	return network.Features{"dp_start": r.DPStart, "dp_end": r.DPEnd}
}

// part is the reading of some of the passages.
func (r Reading) part(s *tensor.Scope, from, to int) Reading {
	words := tensor.NewRagged(r.Words.Lengths[from:to])
	rows := func(t *tensor.Tensor) *tensor.Tensor { return s.Narrow(t, 0, r.Words.Starts[from], words.Total) }
	return Reading{r.Passages[from:to], words, rows(r.Embedded), rows(r.States), rows(r.DPStart), rows(r.DPEnd)}
}

// layOut returns the passages' pieces as the encoder takes them, and each word's range of them.
func (n *Network) layOut(passages []model.Passage) (ids []int64, sequences tensor.Ragged, words []encoder.Word) {
	begin, end := n.tokenizer.Specials()
	lengths := make([]int, len(passages))
	for i, passage := range passages {
		ids = append(ids, int64(begin))
		shift := len(ids) - int(passage.Words()[0].FirstPiece)
		var minor []bool
		if n.ContentLayers > 0 {
			minor = minorWords(passage)
		}
		for at, word := range passage.Words() {
			words = append(words, encoder.Word{From: shift + int(word.FirstPiece), To: shift + int(word.EndPiece), Minor: minor != nil && minor[at]})
		}
		for _, id := range passage.Pieces() {
			ids = append(ids, int64(id))
		}
		ids = append(ids, int64(end))
		lengths[i] = len(passage.Pieces()) + 2
	}
	return ids, tensor.NewRagged(lengths), words
}

// embed returns the encoder's vector for each word.
func (n *Network) embed(s *tensor.Scope, passages []model.Passage) *tensor.Tensor {
	ids, sequences, words := n.layOut(passages)
	return s.Within(func(s *tensor.Scope) *tensor.Tensor {
		return n.encoder.ForwardWords(s, ids, sequences, words)
	})
}

// Read runs the layers that both tasks need over one or more passages.
func (n *Network) Read(s *tensor.Scope, passages []model.Passage) Reading {
	var embedded *tensor.Tensor
	if n.memory != nil {
		embedded = n.recall(s, passages)
	} else {
		embedded = n.embed(s, passages)
	}
	words, shapes := network.Words(passages)
	x := s.Dropout(embedded, n.Dropout.Head)
	if n.shapes != nil {
		x = s.Concat(1, x, s.Working(s.Rows(n.shapes, s.FromInts(shapes))))
	}
	x = n.lstm.Forward(s, x, words, n.Dropout.Head)
	return Reading{
		Passages: passages, Words: words, Embedded: embedded, States: x,
		DPStart: n.dpStart.forward(s, x), DPEnd: n.dpEnd.forward(s, x),
	}
}

// arcScores is eq. 5: a row of relation scores for each pair of head and dependent.
func (n *Network) arcScores(s *tensor.Scope, r Reading, pairs []pair) *tensor.Tensor {
	return n.dp.forward(s, r.DPStart, r.DPEnd, r.Words, pairs)
}

// spanScores is eq. 6: a row of type scores for each pair of first and last word.
func (n *Network) spanScores(s *tensor.Scope, r Reading, pairs []pair) *tensor.Tensor {
	start := s.Concat(1, n.nerStart.forward(s, r.States), r.DPStart, r.DPEnd)
	end := s.Concat(1, n.nerEnd.forward(s, r.States), r.DPEnd, r.DPStart)
	return n.ner.forward(s, start, end, r.Words, pairs)
}
