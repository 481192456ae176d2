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

func TestTheAPIRefusesChangesFromOtherSites(t *testing.T) {
	server, err := Start("127.0.0.1:0", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	expect := func(origin string, status int) {
		t.Helper()
		request, _ := http.NewRequest(http.MethodPost, "http://"+server.Address()+"/v1/change", nil)
		request.Header.Set("Origin", origin)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.StatusCode != status {
			t.Errorf("from %q: got %d, want %d", origin, response.StatusCode, status)
		}
	}
	expect("", http.StatusServiceUnavailable)
	server.SetAPI(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { Reply(w, http.StatusAccepted, nil) }))
	expect("", http.StatusAccepted)
	expect("http://"+server.Address(), http.StatusAccepted)
	expect("https://example.com", http.StatusForbidden)
}
