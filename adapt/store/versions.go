package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"spanstream/model/bundle"
)

func (d *Domain) versionKey(version, file string) string {
	return d.key("versions/" + version + "/" + file)
}

// PutVersion stores a bundle under its Version, without making it serve. Storing
// it again changes nothing.
func (d *Domain) PutVersion(ctx context.Context, b *bundle.Bundle) error {
	if err := checkName("version", b.Version); err != nil {
		return err
	}
	manifest, weights, err := b.Bytes()
	if err != nil {
		return err
	}
	// The manifest goes last: a version exists once it does.
	weightsErr := d.blobs.put(ctx, d.versionKey(b.Version, bundle.WeightsFile), weights)
	if err := unless(errExists, weightsErr); err != nil {
		return err
	}
	if err := unless(errExists, d.blobs.put(ctx, d.versionKey(b.Version, bundle.ManifestFile), manifest)); err != nil || weightsErr == nil {
		return err
	}
	stored, err := d.Version(ctx, b.Version)
	if err == nil && stored.WeightsSHA256 != b.WeightsSHA256 {
		err = fmt.Errorf("%s already holds other weights under that version", d.blobs.place(d.versionKey(b.Version, "")))
	}
	return err
}

// Version reads a stored bundle and checks it against its manifest. The error
// wraps [ErrNotFound] if it was never stored or was pruned.
func (d *Domain) Version(ctx context.Context, version string) (*bundle.Bundle, error) {
	if err := checkName("version", version); err != nil {
		return nil, err
	}
	var weights []byte
	manifest, err := d.blobs.get(ctx, d.versionKey(version, bundle.ManifestFile))
	if err == nil {
		weights, err = d.blobs.get(ctx, d.versionKey(version, bundle.WeightsFile))
	}
	if errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("version %s of %s is %w: it was pruned, or never stored", version, d.name, ErrNotFound)
	} else if err != nil {
		return nil, err
	}
	b, err := bundle.FromBytes(manifest, weights)
	if err == nil && b.Version != version {
		err = fmt.Errorf("%s is of version %s", bundle.ManifestFile, b.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.blobs.place(d.versionKey(version, "")), err)
	}
	return b, nil
}

type listedVersion struct {
	name    string
	written time.Time
	whole   bool // false while it is being written or pruned, or if that was cut short
}

func (d *Domain) listVersions(ctx context.Context) ([]listedVersion, error) {
	prefix := d.key("versions/")
	files, err := sortedList(ctx, d.blobs, prefix)
	if err != nil {
		return nil, err
	}
	var versions []listedVersion
	for _, file := range files {
		name, base, _ := strings.Cut(strings.TrimPrefix(file.key, prefix), "/")
		if base != bundle.ManifestFile && base != bundle.WeightsFile {
			continue
		}
		if len(versions) == 0 || versions[len(versions)-1].name != name {
			versions = append(versions, listedVersion{name: name, written: file.written})
			continue
		}
		version := &versions[len(versions)-1]
		version.whole = true
		if file.written.After(version.written) {
			version.written = file.written
		}
	}
	slices.SortFunc(versions, func(a, b listedVersion) int {
		return cmp.Or(b.written.Compare(a.written), cmp.Compare(a.name, b.name))
	})
	return versions, nil
}
