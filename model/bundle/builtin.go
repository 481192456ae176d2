package bundle

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// builtin is laid out as builtin/NAME/DOMAIN.
//
//go:embed builtin
var builtin embed.FS

// BuiltinNames lists the models inside the binary.
func BuiltinNames() []string { return builtinFolders("builtin") }

func builtinFolders(dir string) []string {
	entries, _ := builtin.ReadDir(dir) // an embedded folder that exists can be read
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Open returns the bundles that a user's word for a model stands for: one for
// each domain of a built-in name, or the one in a folder.
func Open(nameOrPath string) ([]*Bundle, error) {
	if !slices.Contains(BuiltinNames(), nameOrPath) {
		if _, err := os.Stat(nameOrPath); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("model %q is neither built in (%s) nor a bundle's folder", nameOrPath, strings.Join(BuiltinNames(), ", "))
		}
		b, err := Read(nameOrPath)
		if err != nil {
			return nil, err
		}
		return []*Bundle{b}, nil
	}
	var bundles []*Bundle
	for _, domain := range builtinFolders(path.Join("builtin", nameOrPath)) {
		folder, err := fs.Sub(builtin, path.Join("builtin", nameOrPath, domain))
		if err != nil {
			return nil, err
		}
		b, err := read(folder)
		if err != nil {
			return nil, fmt.Errorf("built-in model %s for %s: %w", nameOrPath, domain, err)
		}
		bundles = append(bundles, b)
	}
	return bundles, nil
}

// OpenFor returns one bundle of a model. A folder's bundle serves whatever
// domain it is given; domain may be empty if the model has only one.
func OpenFor(nameOrPath, domain string) (*Bundle, error) {
	bundles, err := Open(nameOrPath)
	if err != nil {
		return nil, err
	}
	if len(bundles) == 1 {
		return bundles[0], nil
	}
	var domains []string
	for _, b := range bundles {
		if b.Domain == domain {
			return b, nil
		}
		domains = append(domains, b.Domain)
	}
	return nil, fmt.Errorf("model %s has no domain %q; it has %s", nameOrPath, domain, strings.Join(domains, " and "))
}
