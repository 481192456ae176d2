package corpus

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// repository stands in for GitHub or a mirror, and records what it is asked for.
type repository struct {
	url, cache string
	mu         sync.Mutex
	requests   []string
}

// newRepository also gives the test an empty cache and no data folder.
func newRepository(t *testing.T, files map[string]string) *repository {
	r := &repository{cache: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.requests = append(r.requests, request.URL.Path)
		content, ok := files[request.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, content)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	replace(t, &upstreamBase, server.URL)
	t.Setenv("SPANSTREAM_CACHE", r.cache)
	t.Setenv("SPANSTREAM_DATA", "")
	t.Setenv("SPANSTREAM_DATA_MIRROR", "")
	return r
}

// wantRequests checks those made since it was last called.
func (r *repository) wantRequests(t *testing.T, want ...string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.requests, want) {
		t.Errorf("requests %q, want %q", r.requests, want)
	}
	r.requests = nil
}

func replace[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

var toyFiles = map[string]string{"train.tsv": "Rio\tB-LOC\n", "dev.tsv": "Oslo\tB-LOC\n", "test.tsv": "a\tO\n\nb\tO\n"}

// useToyCatalog has a plain, a gzipped and a two-part split. It returns the upstream files.
func useToyCatalog(t *testing.T) map[string]string {
	sum := func(file string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(toyFiles[file]))) }
	replace(t, &sources, []source{{name: "toy", repository: "lab/toy", commit: "abc", splits: []split{
		{file: "train.tsv", upstream: []string{"data/big"}, revision: "v1", sha256: sum("train.tsv")},
		{file: "dev.tsv", upstream: []string{"dev.gz"}, sha256: sum("dev.tsv")},
		{file: "test.tsv", upstream: []string{"one", "two"}, sha256: sum("test.tsv")},
	}}})
	return map[string]string{
		"/lab/toy/v1/data/big": toyFiles["train.tsv"],
		"/lab/toy/abc/dev.gz":  gzipped(t, toyFiles["dev.tsv"]),
		"/lab/toy/abc/one":     "a\tO\n",
		"/lab/toy/abc/two":     "b\tO\n",
	}
}

func wantPulled(t *testing.T, wantDir string) {
	t.Helper()
	dir, err := Pull(t.Context(), "toy", nil)
	if err != nil || dir != wantDir {
		t.Fatalf("got %q, %v; want %q", dir, err, wantDir)
	}
	for file, want := range toyFiles {
		if got, err := os.ReadFile(filepath.Join(dir, file)); err != nil || string(got) != want {
			t.Errorf("%s holds %q, %v", file, got, err)
		}
	}
}

func TestPullFetchesOnceAndMendsDamage(t *testing.T) {
	server := newRepository(t, useToyCatalog(t))
	dir := filepath.Join(server.cache, "corpora", "toy")
	wantPulled(t, dir)
	server.wantRequests(t, "/lab/toy/v1/data/big", "/lab/toy/abc/dev.gz", "/lab/toy/abc/one", "/lab/toy/abc/two")
	wantPulled(t, dir)
	server.wantRequests(t)
	save(t, filepath.Join(dir, "dev.tsv"), "Osl")
	wantPulled(t, dir)
	server.wantRequests(t, "/lab/toy/abc/dev.gz")
}

func TestPullFromAMirror(t *testing.T) {
	useToyCatalog(t)
	files := map[string]string{}
	for file, content := range toyFiles {
		files["/corpora/toy/"+file] = content
	}
	server := newRepository(t, files)
	t.Setenv("SPANSTREAM_DATA_MIRROR", server.url+"/corpora/")
	wantPulled(t, filepath.Join(server.cache, "corpora", "toy"))
}

func TestPullLeavesACompleteDataFolderAlone(t *testing.T) {
	server := newRepository(t, useToyCatalog(t))
	data := t.TempDir()
	t.Setenv("SPANSTREAM_DATA", data)
	for file, content := range toyFiles {
		save(t, filepath.Join(data, "toy", file), content)
	}
	wantPulled(t, filepath.Join(data, "toy"))
	server.wantRequests(t)
}

func TestLoadPullsOnlyTheSplitThatIsLacking(t *testing.T) {
	server := newRepository(t, useToyCatalog(t))
	data := t.TempDir()
	t.Setenv("SPANSTREAM_DATA", data)
	var progress strings.Builder
	if examples, err := Load(t.Context(), "toy/dev", &progress); err != nil || marked(examples) != "[Oslo:loc]" {
		t.Errorf("got %q, %v", marked(examples), err)
	}
	server.wantRequests(t, "/lab/toy/abc/dev.gz")
	if !strings.Contains(progress.String(), "toy/dev") {
		t.Errorf("progress %q does not name the split", progress.String())
	}
	if entries, err := os.ReadDir(data); err != nil || len(entries) > 0 {
		t.Errorf("the data folder now holds %v, %v", entries, err)
	}
}

func TestBadDownloadNeverReachesTheCache(t *testing.T) {
	for _, c := range []struct{ name, split, path, content, want string }{
		{"changed", "train", "/lab/toy/v1/data/big", "Rio\tO\n", "checksum mismatch"},
		{"changed part", "test", "/lab/toy/abc/two", "c\tO\n", "checksum mismatch"},
		{"not gzip", "dev", "/lab/toy/abc/dev.gz", "<html>sign in</html>", "dev.gz: gzip: invalid header"},
		{"gone", "test", "/lab/toy/abc/two", "", "404"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := useToyCatalog(t)
			if files[c.path] = c.content; c.content == "" {
				delete(files, c.path)
			}
			server := newRepository(t, files)
			_, err := Load(t.Context(), "toy/"+c.split, nil)
			wantError(t, err, c.want)
			wantError(t, err, "$SPANSTREAM_DATA/toy/"+c.split+".tsv")
			if entries, _ := os.ReadDir(filepath.Join(server.cache, "corpora", "toy")); len(entries) > 0 {
				t.Errorf("the cache holds %v", entries)
			}
		})
	}
}

func TestPullRefuses(t *testing.T) {
	newRepository(t, useToyCatalog(t))
	_, err := Pull(t.Context(), "tot", nil)
	wantError(t, err, `no corpus is named "tot"; the catalog has toy`)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Pull(ctx, "toy", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
