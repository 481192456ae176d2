package model

import "context"

// Tagger is one version of one domain's model. Its methods are safe for
// concurrent use.
type Tagger interface {
	Info() Info
	// Prepare cuts any string for this model. It is pure Go and runs on the caller's goroutine.
	Prepare(text string) *Document
	// Tag returns one Finding for each passage, in order. The passages must come
	// from this Tagger's Prepare. Calls take turns on the device: ctx ends the
	// wait for it, not a batch that has started.
	Tag(ctx context.Context, passages []Passage) ([]Finding, error)
}

// Info names a model.
type Info struct {
	Name     string
	Version  string
	Types    []string
	Decoding Decoding
	// Parallel is how many calls of Tag can run at once; 0 means 1.
	Parallel int
	// BatchPieces is the size of batch that suits the model and the device; 0 means the smallest that suits a CPU core.
	BatchPieces int
}

// Finding is what a model saw in one passage.
type Finding struct {
	// Candidates start at words that the window owns, and may clash. Decoding
	// turns those of all a document's windows into its entities.
	Candidates []Span
	// Pooled is the mean of the passage's word vectors. That of a post's first
	// passage stands for the post when drift is measured.
	Pooled []float32
}
