package model

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// version is a Tagger that only counts how often it is freed.
type version struct {
	Tagger
	frees atomic.Int32
}

func setVersion(r *Registry, domain string) *version {
	v := &version{}
	r.Set(domain, v, func() { v.frees.Add(1) })
	return v
}

func mustAcquire(t *testing.T, r *Registry, domain string) *Handle {
	t.Helper()
	handle, ok := r.Acquire(domain)
	if !ok {
		t.Fatalf("no model for %q", domain)
	}
	return handle
}

func wantFrees(t *testing.T, v *version, want int32) {
	t.Helper()
	if got := v.frees.Load(); got != want {
		t.Fatalf("freed %d times, want %d", got, want)
	}
}

func TestRegistryKnowsItsDomains(t *testing.T) {
	var r Registry
	if _, ok := r.Acquire("social"); ok {
		t.Error("an empty registry gave a model")
	}
	social := setVersion(&r, "social")
	r.Set("biomedical", &version{}, nil)
	if got := r.Domains(); !slices.Equal(got, []string{"biomedical", "social"}) {
		t.Errorf("Domains() = %v", got)
	}
	if handle := mustAcquire(t, &r, "social"); handle.Tagger != social || handle.Domain != "social" {
		t.Errorf("got the handle %+v", handle)
	}
	r.Close()
	if _, ok := r.Acquire("social"); ok || len(r.Domains()) > 0 {
		t.Error("a closed registry still has models")
	}
}

func TestReplacedModelLivesUntilItsLastRelease(t *testing.T) {
	var r Registry
	old := setVersion(&r, "social")
	first, second := mustAcquire(t, &r, "social"), mustAcquire(t, &r, "social")
	if first != second {
		t.Error("holders of one version got different handles")
	}
	current := setVersion(&r, "social")
	third := mustAcquire(t, &r, "social")
	if third.Tagger != current || first.Tagger != old {
		t.Error("the swap must show in new handles only")
	}
	first.Release()
	wantFrees(t, old, 0)
	second.Release()
	wantFrees(t, old, 1)

	r.Close()
	wantFrees(t, current, 0)
	third.Release()
	wantFrees(t, current, 1)
}

func TestSwapsUnderLoadFreeEachModelOnceAndNeverEarly(t *testing.T) {
	var r Registry
	versions := []*version{setVersion(&r, "social")}
	var holders sync.WaitGroup
	for range 4 {
		holders.Go(func() {
			for range 2000 {
				handle, _ := r.Acquire("social")
				if handle.Tagger.(*version).frees.Load() != 0 {
					t.Error("a held model was freed")
				}
				handle.Release()
			}
		})
	}
	for range 500 {
		versions = append(versions, setVersion(&r, "social"))
	}
	holders.Wait()
	r.Close()
	for _, v := range versions {
		wantFrees(t, v, 1)
	}
}
