package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func mustFetch(t *testing.T, name, checksum string) Encoder {
	t.Helper()
	encoder, err := FetchExact(t.Context(), name, checksum, nil)
	if err != nil {
		t.Fatal(err)
	}
	return encoder
}

func wantError(t *testing.T, name, checksum string, parts ...string) {
	t.Helper()
	_, err := FetchExact(t.Context(), name, checksum, nil)
	for _, part := range append(parts, name) {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("the error %q doesn't say %q", fmt.Sprint(err), part)
		}
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestFetchWritesThePythonClientsLayout(t *testing.T) {
	h := startHub(t)
	var progress strings.Builder
	got, err := Fetch(t.Context(), testRepo, &progress)
	repo := filepath.Join(h.cache, "models--acme--tiny")
	if want := (Encoder{testRepo, filepath.Join(repo, "snapshots", h.commit), sum("weights")}); got != want {
		t.Fatalf("got %+v (%v), want %+v", got, err, want)
	}
	for file, blob := range map[string]string{
		weightsFile: sum("weights"),
		configFile:  "9e26dfeeb6e641a33dae4961196235bdb965b21b", // git hash-object of "{}"
	} {
		if target, err := os.Readlink(filepath.Join(got.Dir, file)); target != "../../blobs/"+blob {
			t.Errorf("%s links to %q (%v)", file, target, err)
		}
	}
	if ref, err := os.ReadFile(filepath.Join(repo, "refs", "main")); string(ref) != h.commit {
		t.Errorf("refs/main holds %q (%v)", ref, err)
	}
	if !strings.Contains(progress.String(), "acme/tiny/model.safetensors: downloaded") {
		t.Errorf("progress was %q", progress.String())
	}
}

func TestFetchTakesOnlyTheBestTokenizerForm(t *testing.T) {
	for _, test := range []struct{ offered, want string }{
		{"tokenizer.json tokenizer_config.json vocab.txt", "tokenizer.json tokenizer_config.json"},
		{"tokenizer.json vocab.json merges.txt", "tokenizer.json"},
		{"vocab.txt tokenizer_config.json", "tokenizer_config.json vocab.txt"},
		{"vocab.json merges.txt", "merges.txt vocab.json"},
	} {
		h := startHub(t)
		delete(h.files, "tokenizer.json")
		for name := range strings.FieldsSeq(test.offered) {
			h.files[name] = name
		}
		entries, _ := os.ReadDir(mustFetch(t, testRepo, "").Dir)
		var got []string
		for _, entry := range entries {
			if name := entry.Name(); name != configFile && name != weightsFile {
				got = append(got, name)
			}
		}
		if !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("of %s it took %v", test.offered, got)
		}
	}
}

func TestCachedEncoderIsNeitherAskedForNorHashedAgain(t *testing.T) {
	h := startHub(t)
	first := mustFetch(t, testRepo, "")
	h.requests = 0
	write(t, filepath.Join(first.Dir, weightsFile), "only hashing would notice this")
	for _, checksum := range []string{"", strings.ToUpper(first.Checksum)} {
		if again := mustFetch(t, testRepo, checksum); again != first || h.requests != 0 {
			t.Errorf("got %+v after %d requests, want %+v after none", again, h.requests, first)
		}
	}
}

func TestPartlyCachedEncoderIsCompleted(t *testing.T) {
	h := startHub(t)
	mustFetch(t, testRepo, "")
	blob := newRepoCache(h.cache, testRepo).blob(sum("weights"))
	leftover := blob + ".123.incomplete"
	if err := os.Rename(blob, leftover); err != nil {
		t.Fatal(err)
	}
	mustFetch(t, testRepo, "")
	if h.downloads[weightsFile] != 2 || h.downloads[configFile] != 1 {
		t.Errorf("downloads: %v", h.downloads)
	}
	if _, err := os.Stat(leftover); err == nil {
		t.Error("a killed download's file is still there")
	}
}

func TestOffline(t *testing.T) {
	h := startHub(t)
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantError(t, testRepo, "", "HF_HUB_OFFLINE", h.cache)
	if h.requests != 0 {
		t.Errorf("made %d requests", h.requests)
	}
	t.Setenv("HF_HUB_OFFLINE", "0")
	want := mustFetch(t, testRepo, "")
	t.Setenv("HF_HUB_OFFLINE", "True")
	if got := mustFetch(t, testRepo, ""); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFetchExactWhenTheHubHasMovedOn(t *testing.T) {
	h := startHub(t)
	old := mustFetch(t, testRepo, "")
	h.commit, h.files[weightsFile] = strings.Repeat("b", 40), "retrained"

	wantError(t, testRepo, sum("other"), sum("other"), sum("retrained"))
	if h.downloads[weightsFile] != 1 {
		t.Error("downloaded weights that could not match")
	}
	if got := mustFetch(t, testRepo, sum("retrained")); filepath.Base(got.Dir) != h.commit {
		t.Errorf("the new weights are in %s", got.Dir)
	}
	h.requests = 0
	if got := mustFetch(t, testRepo, old.Checksum); got != old || h.requests != 0 {
		t.Errorf("got %+v after %d requests, want %+v after none", got, h.requests, old)
	}
}

func TestDamagedDownloadIsNotCached(t *testing.T) {
	for _, file := range []string{weightsFile, configFile} {
		h := startHub(t)
		h.damaged = file
		wantError(t, testRepo, "", file, "checksum mismatch")
		h.damaged = ""
		if got, err := os.ReadFile(filepath.Join(mustFetch(t, testRepo, "").Dir, file)); string(got) != h.files[file] {
			t.Errorf("%s holds %q (%v)", file, got, err)
		}
	}
}

func TestPrivateEncoderNeedsAToken(t *testing.T) {
	h := startHub(t)
	h.token = "hf_test"
	wantError(t, testRepo, "", "401", "HF_TOKEN")
	t.Setenv("HF_TOKEN", h.token)
	mustFetch(t, testRepo, sum("weights"))
}

// Each fetch opens its own lock file, so goroutines contend as processes do.
func TestFetchesAtOnceDownloadOnce(t *testing.T) {
	h := startHub(t)
	var fetches sync.WaitGroup
	for range 6 {
		fetches.Go(func() {
			if got, err := Fetch(t.Context(), testRepo, nil); got.Checksum != sum("weights") {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	fetches.Wait()
	if h.downloads[weightsFile] != 1 {
		t.Errorf("downloads: %v", h.downloads)
	}
}

func TestWaitForALockCanBeCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "blob.lock")
	held, err := lockFile(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = held.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := lockFile(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestUnusableRepositoryCostsNoDownload(t *testing.T) {
	for want, change := range map[string]func(*testHub){
		"no such model":            func(h *testHub) { h.files = nil },
		"has no model.safetensors": func(h *testHub) { delete(h.files, weightsFile) },
		"has no tokenizer":         func(h *testHub) { delete(h.files, "tokenizer.json") },
		"is HF_ENDPOINT a":         func(h *testHub) { h.commit = "../elsewhere" },
	} {
		h := startHub(t)
		change(h)
		wantError(t, testRepo, "", want)
		if len(h.downloads) > 0 {
			t.Errorf("%s, yet it downloaded %v", want, h.downloads)
		}
	}
}

func TestFolder(t *testing.T) {
	startHub(t)
	dir := t.TempDir()
	for _, name := range []string{filepath.Join(dir, "absent"), "./absent", "a/b/c", "a--b", ""} {
		wantError(t, name, "", "neither a folder nor a hub name")
	}
	wantError(t, dir, "", "has no config.json")
	write(t, filepath.Join(dir, configFile), "{}")
	wantError(t, dir, "", "has no model.safetensors")
	write(t, filepath.Join(dir, weightsFile), "mine")
	write(t, filepath.Join(dir, "vocab.json"), "{}")
	wantError(t, dir, "", "has no tokenizer")
	write(t, filepath.Join(dir, "merges.txt"), "")
	if got, want := mustFetch(t, dir, ""), (Encoder{dir, dir, sum("mine")}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	wantError(t, dir, sum("theirs"), sum("mine"), sum("theirs"))
}
