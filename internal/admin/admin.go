// Package admin serves health, readiness, metrics and the API over HTTP. It starts
// before the models load, so that a probe can tell a slow start from a dead process.
//
// It imports no other package of this module.
package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const maxBodyBytes = 64 << 10

// Server is a running admin server.
type Server struct {
	metrics *prometheus.Registry
	address string
	http    *http.Server
	ready   atomic.Pointer[func() error]
	api     atomic.Pointer[http.Handler]
}

// Start serves at address, where port 0 picks a free one. The server is not ready until SetReady says so.
func Start(address string, log *slog.Logger) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("the admin server can't start: %w\nGive --listen a free address", err)
	}
	s := &Server{metrics: prometheus.NewRegistry(), address: listener.Addr().String()}
	s.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.SetReady(func() error { return errors.New("starting") })
	s.SetAPI(Refuse(http.StatusServiceUnavailable, "the stage is still starting"))

	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, nil) })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { answer(w, (*s.ready.Load())()) })
	routes.Handle("GET /metrics", promhttp.HandlerFor(s.metrics, promhttp.HandlerOpts{}))
	routes.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) { (*s.api.Load()).ServeHTTP(w, r) })
	// Being on loopback doesn't keep a web page in the operator's browser from posting.
	sameSite := http.NewCrossOriginProtection()
	sameSite.SetDenyHandler(Refuse(http.StatusForbidden, "a request from another site can't change anything"))
	s.http = &http.Server{
		Handler:        http.MaxBytesHandler(sameSite.Handler(routes), maxBodyBytes),
		ReadTimeout:    10 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	go func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("the admin server stopped", "error", err)
		}
	}()
	return s, nil
}

func answer(w http.ResponseWriter, problem error) {
	if problem != nil {
		http.Error(w, "not ready: "+problem.Error(), http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}

// SetReady makes /readyz answer by check: ready on nil, otherwise not, with the reason.
func (s *Server) SetReady(check func() error) { s.ready.Store(&check) }

// SetAPI makes handler answer all that is under /v1/.
func (s *Server) SetAPI(handler http.Handler) { s.api.Store(&handler) }

// Refuse answers every request with the API's form of an error.
func Refuse(status int, reason string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		Reply(w, status, map[string]string{"error": reason})
	})
}

// Reply answers with body as JSON.
func Reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // only the caller's going away can fail it
}

// Metrics is where to register what /metrics shows.
func (s *Server) Metrics() prometheus.Registerer { return s.metrics }

// Address returns the host and port that the server listens at.
func (s *Server) Address() string { return s.address }

// Close stops the server at once.
func (s *Server) Close() { _ = s.http.Close() }
