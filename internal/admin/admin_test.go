package admin

import (
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
)

func TestRoutes(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	server, err := Start("127.0.0.1:0", log)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	expect := func(path string, status int, text string) {
		t.Helper()
		response, err := http.Get("http://" + server.Address() + path)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		if body, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(body), text) {
			t.Errorf("%s: got %d %.80q, want %d %q", path, response.StatusCode, body, status, text)
		}
	}
	expect("/healthz", http.StatusOK, "ok")
	expect("/readyz", http.StatusServiceUnavailable, "not ready: starting")
	expect("/metrics", http.StatusOK, "go_goroutines")
	expect("/metrics", http.StatusOK, "process_cpu_seconds_total")
	server.SetReady(func() error { return nil })
	expect("/readyz", http.StatusOK, "ok")

	if _, err := Start(server.Address(), log); err == nil || !strings.Contains(err.Error(), "--listen") {
		t.Errorf("a second server on one address gave %v", err)
	}
}
