package bundle

import (
	"encoding/json"
	"testing/fstest"
)

// Bytes returns the content of the bundle's two files, for keeping it elsewhere
// than in a folder. The caller must not change weights.
func (b *Bundle) Bytes() (manifest, weights []byte, err error) {
	manifest, err = json.MarshalIndent(b.Manifest, "", "  ")
	return append(manifest, '\n'), b.weights, err
}

// FromBytes is Read for the content of a bundle's two files.
func FromBytes(manifest, weights []byte) (*Bundle, error) {
	return read(fstest.MapFS{manifestFile: {Data: manifest}, weightsFile: {Data: weights}})
}
