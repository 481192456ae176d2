// Package builtin holds the indexes that come with the program. They take no
// memory until they are read. NOTICE credits their sources.
package builtin

import "spanstream/internal/refine/link/index"

// Names returns the names of the built-in vocabularies.
func Names() []string { return []string{"mesh", "geonames", "hgnc"} }

// Read returns the vocabulary of one of the Names.
func Read(name string) (*index.Index, error) {
	file, err := files.ReadFile(name + ".index")
	if err != nil {
		return nil, err
	}
	return index.Decode(file)
}
