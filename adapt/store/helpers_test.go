package store

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"spanstream/model"
	"spanstream/model/bundle"
	"spanstream/model/corpus"
	"spanstream/model/safetensors"
)

const testGroup = "stage"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls whose failure is not what a test is about: must(call())(t).
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func failsAs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func failsSaying(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
	if strings.Contains(err.Error(), testSecret) {
		t.Fatalf("the error holds a secret: %v", err)
	}
}

func openDomain(t *testing.T, state string) *Domain {
	t.Helper()
	return must(must(Open(t.Context(), state, testGroup))(t).Domain("social"))(t)
}

// newBundle makes a bundle whose version depends on weights alone. A nil parent makes a base.
func newBundle(t *testing.T, weights string, parent *bundle.Bundle) *bundle.Bundle {
	t.Helper()
	manifest := bundle.Manifest{Name: "model-" + weights, Domain: "social", Types: []string{"person"}, Threshold: 0.5}
	if parent != nil {
		manifest.Name, manifest.Parent = parent.Name, parent.Version
	}
	return must(bundle.New(manifest, map[string]safetensors.Tensor{"w": {DType: "I8", Shape: []int64{int64(len(weights))}, Data: []byte(weights)}}))(t)
}

// startLine starts a history and promotes a version for each name after the first.
func startLine(t *testing.T, d *Domain, names ...string) []*bundle.Bundle {
	t.Helper()
	line := []*bundle.Bundle{newBundle(t, names[0], nil)}
	must(d.Start(t.Context(), line[0], Cause{}))(t)
	for i, name := range names[1:] {
		next := newBundle(t, name, line[i])
		check(t, d.PutVersion(t.Context(), next))
		must(d.Promote(t.Context(), next.Version, Cause{ID: name}))(t)
		line = append(line, next)
	}
	return line
}

// versions names the whole versions, the last written first.
func versions(t *testing.T, d *Domain) (names []string) {
	t.Helper()
	for _, version := range must(d.listVersions(t.Context()))(t) {
		if version.whole {
			names = append(names, version.name)
		}
	}
	return names
}

// pruned prunes, and names the versions that are gone.
func pruned(t *testing.T, d *Domain, keep int, spare ...string) (gone []string) {
	t.Helper()
	before := versions(t, d)
	check(t, d.Prune(t.Context(), keep, spare...))
	after := versions(t, d)
	for _, name := range before {
		if !slices.Contains(after, name) {
			gone = append(gone, name)
		}
	}
	return gone
}

func allCorrections(t *testing.T, d *Domain) []corpus.Example {
	t.Helper()
	examples, _, err := d.Corrections(t.Context(), math.MaxInt, math.MaxInt)
	check(t, err)
	return examples
}

func labelled(text, kind string) corpus.Example {
	return corpus.Example{Text: text, Spans: []model.Span{{Start: 0, End: len(text), Type: kind}}}
}

func overwrite(t *testing.T, backend blobs, key, content string) {
	t.Helper()
	check(t, backend.delete(t.Context(), key))
	check(t, backend.put(t.Context(), key, []byte(content)))
}

func skipAhead(d *Domain, by time.Duration) { d.now = func() time.Time { return time.Now().Add(by) } }

// rivals is how many writers race for a key. SeaweedFS makes each one that waits sleep for seconds.
func rivals(state string) int {
	if inBucket(state) {
		return 2
	}
	return 6
}

func inBucket(state string) bool { return strings.HasPrefix(state, "s3:") }

func together(n int, do func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

// hooked runs each operation of a backend through around.
type hooked struct {
	blobs
	around func(verb, key string, do func() error) error
}

func (h hooked) get(ctx context.Context, key string) (content []byte, err error) {
	err = h.around("get", key, func() error { content, err = h.blobs.get(ctx, key); return err })
	return content, err
}

func (h hooked) list(ctx context.Context, prefix string) (found []blob, err error) {
	err = h.around("list", prefix, func() error { found, err = h.blobs.list(ctx, prefix); return err })
	return found, err
}

func (h hooked) put(ctx context.Context, key string, content []byte) error {
	return h.around("put", key, func() error { return h.blobs.put(ctx, key, content) })
}

func (h hooked) delete(ctx context.Context, key string) error {
	return h.around("delete", key, func() error { return h.blobs.delete(ctx, key) })
}

func countOperations(d *Domain) *atomic.Int64 {
	var count atomic.Int64
	d.blobs = hooked{d.blobs, func(_, _ string, do func() error) error { count.Add(1); return do() }}
	return &count
}

// interrupt runs other once, just before d's first such operation on a key with part in it.
func interrupt(d *Domain, verb, part string, other func()) {
	once := sync.OnceFunc(other)
	d.blobs = hooked{d.blobs, func(v, key string, do func() error) error {
		if v == verb && strings.Contains(key, part) {
			once()
		}
		return do()
	}}
}
