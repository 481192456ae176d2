package dadp

import (
	"errors"
	"fmt"
)

// Architecture is a network's sizes, as recipes and bundles give them.
type Architecture struct {
	// AdapterRank is the rank of the encoder's adapters. FullTuning trains the whole encoder instead.
	AdapterRank int  `json:"adapter_rank" yaml:"adapter_rank"`
	FullTuning  bool `json:"full_tuning" yaml:"full_tuning"`
	// Layers is how many of the encoder's lowest layers are used. 0 means all.
	Layers int `json:"layers,omitzero" yaml:"layers"`
	// WordLayers is how many of the highest of those read a vector for each word, instead of one for each piece.
	WordLayers int `json:"word_layers,omitzero" yaml:"word_layers"`
	// ContentLayers is how many of the highest word layers skip punctuation, URLs and English function words.
	ContentLayers int `json:"content_layers,omitzero" yaml:"content_layers"`
	// FixedLayers is how many of the encoder's lowest layers get no adapters, and so cost no backward pass.
	FixedLayers int `json:"fixed_layers,omitzero" yaml:"fixed_layers"`
	// LowerShouting shows the encoder a text in capitals as lower case, which it has seen far more of.
	LowerShouting bool `json:"lower_shouting,omitzero" yaml:"lower_shouting"`
	// GuessCase shows the encoder each word of a text without capitals in its usual case, so that names stay whole pieces.
	GuessCase bool `json:"guess_case,omitzero" yaml:"guess_case"`
	// ShapeSize is the width of an embedding of each word's case, which the paper doesn't have. 0 leaves it out.
	ShapeSize  int `json:"shape_size" yaml:"shape_size"`
	LSTMSize   int `json:"lstm_size" yaml:"lstm_size"` // of one direction
	LSTMLayers int `json:"lstm_layers" yaml:"lstm_layers"`
	MLPSize    int `json:"mlp_size" yaml:"mlp_size"` // the paper's d
	// WindowPieces is the most that the encoder reads at once, and MaxSpanWords the longest entity.
	WindowPieces int `json:"window_pieces" yaml:"window_pieces"`
	MaxSpanWords int `json:"max_span_words" yaml:"max_span_words"`
}

// Validate bounds every size, so that a manifest can't ask for absurd allocations.
func (a Architecture) Validate() error {
	if a.FullTuning && a.AdapterRank > 0 {
		return errors.New("full_tuning and adapter_rank exclude each other")
	}
	if a.FullTuning && a.FixedLayers > 0 {
		return errors.New("full_tuning and fixed_layers exclude each other")
	}
	for _, size := range []struct {
		name            string
		value, low, top int
	}{
		{"adapter_rank", a.AdapterRank, 0, 256},
		{"layers", a.Layers, 0, 48},
		{"word_layers", a.WordLayers, 0, 48},
		{"content_layers", a.ContentLayers, 0, 48},
		{"fixed_layers", a.FixedLayers, 0, 48},
		{"shape_size", a.ShapeSize, 0, 256},
		{"lstm_size", a.LSTMSize, 1, 2048},
		{"lstm_layers", a.LSTMLayers, 1, 4},
		{"mlp_size", a.MLPSize, 1, 512},
		{"window_pieces", a.WindowPieces, 32, 510},
		{"max_span_words", a.MaxSpanWords, 1, 510},
	} {
		if size.value < size.low || size.value > size.top {
			return fmt.Errorf("%s is %d; it must be from %d to %d", size.name, size.value, size.low, size.top)
		}
	}
	return nil
}
