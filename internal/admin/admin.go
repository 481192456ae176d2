// Package admin serves health, readiness and metrics over HTTP. It starts
// before the models load, so that a probe can tell a slow start from a dead process.
//
// It imports no other package of this module.
package admin

import (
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

// Server is a running admin server.
type Server struct {
	metrics *prometheus.Registry
	address string
	http    *http.Server
	ready   atomic.Pointer[func() error]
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

	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, nil) })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { answer(w, (*s.ready.Load())()) })
	routes.Handle("GET /metrics", promhttp.HandlerFor(s.metrics, promhttp.HandlerOpts{}))
	s.http = &http.Server{
		Handler:        routes,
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

// Metrics is where to register what /metrics shows.
func (s *Server) Metrics() prometheus.Registerer { return s.metrics }

// Address returns the host and port that the server listens at.
func (s *Server) Address() string { return s.address }

// Close stops the server at once.
func (s *Server) Close() { _ = s.http.Close() }
