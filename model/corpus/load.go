package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

// Load reads "corpus/split" from the catalog, or else the file at the path ref.
//
// A catalog file is taken from $SPANSTREAM_DATA if it is there, and otherwise
// from the cache, into which it is pulled on first use with progress shown on
// progress, which may be nil. Its entity types are put in lower case. A user's
// own file keeps its types as written.
func Load(ctx context.Context, ref string, progress io.Writer) ([]Example, error) {
	name, splitName, _ := strings.Cut(ref, "/")
	source, known := findSource(name)
	if split, ok := source.split(splitName); ok {
		return source.load(ctx, split, progress)
	}
	examples, err := ReadFile(ref)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case known && (missing || err != nil && splitName == ""):
		return nil, fmt.Errorf("%q is neither a file nor a split of %s; use %s/%s",
			ref, name, name, strings.Join(source.describe().Splits, ", "+name+"/"))
	case missing:
		return nil, fmt.Errorf("%w, and it is no corpus/split of the catalog (%s)", err, catalogNames())
	}
	return examples, err
}

func (s source) load(ctx context.Context, split split, progress io.Writer) ([]Example, error) {
	path, ok := s.provided(split)
	if !ok {
		var err error
		if path, err = s.cached(ctx, split, progress); err != nil {
			return nil, err
		}
	}
	parse := split.parse
	if parse == nil {
		parse = parseAny
	}
	examples, err := readFile(path, parse)
	for _, example := range examples {
		for i, span := range example.Spans {
			example.Spans[i].Type = s.entityType(span.Type)
		}
	}
	return examples, err
}

func (s source) entityType(written string) string {
	if s.onlyType != "" {
		return s.onlyType
	}
	return strings.ToLower(written)
}
