package model

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Registry holds each domain's current model. Its zero value is empty and ready.
type Registry struct {
	// CardMemory, if set before use, tells the bytes that the models' process holds on a GPU.
	CardMemory func() (int64, error)

	mu      sync.RWMutex
	current map[string]*Handle
}

// Handle is a counted reference to a model. All holders of one version share
// one *Handle, so it can key a batch.
type Handle struct {
	Tagger
	Domain  string
	holders atomic.Int64
	free    func()
}

// Release gives back what one Acquire took.
func (h *Handle) Release() {
	if h.holders.Add(-1) == 0 && h.free != nil {
		h.free()
	}
}

// Acquire returns the domain's current model, which stays usable until it is
// released, even if it is replaced meanwhile.
func (r *Registry) Acquire(domain string) (*Handle, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	handle, ok := r.current[domain]
	if ok {
		handle.holders.Add(1)
	}
	return handle, ok
}

// Set makes tagger the domain's model. free, which may be nil, runs once the
// model has been replaced and its last handle released.
func (r *Registry) Set(domain string, tagger Tagger, free func()) {
	handle := &Handle{Tagger: tagger, Domain: domain, free: free}
	handle.holders.Store(1)
	r.mu.Lock()
	if r.current == nil {
		r.current = map[string]*Handle{}
	}
	replaced := r.current[domain]
	r.current[domain] = handle
	r.mu.Unlock()
	if replaced != nil {
		replaced.Release()
	}
}

// Domains returns the domains that have a model, sorted.
func (r *Registry) Domains() []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Sorted(maps.Keys(r.current))
}

// Close lets go of every model.
func (r *Registry) Close() {
	r.mu.Lock()
	handles := r.current
	r.current = nil
	r.mu.Unlock()
	for _, handle := range handles {
		handle.Release()
	}
}
