package adapt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"spanstream/adapt/store"
	"spanstream/internal/admin"
	"spanstream/wire"
)

// changeExpiry is short, because a rollback that ran an hour late would be a surprise.
const changeExpiry = 2 * time.Minute

// Ticket is the answer to a command that was passed on.
type Ticket struct {
	Schema int    `json:"schema"`
	ID     string `json:"id"`
	Domain string `json:"domain"`
	// Deadline is when to stop waiting for its report.
	Deadline wire.Time `json:"deadline"`
}

// Handler returns the routes under /v1/. Call it after Connect.
func (a *Adapter) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/domains", func(w http.ResponseWriter, r *http.Request) {
		admin.Reply(w, http.StatusOK, a.overview(r.Context()))
	})
	// answer returns a body, or an error in its place, and the status for either.
	route := func(pattern string, answer func(*domain, *http.Request) (any, int, error)) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var body any
			status := http.StatusNotFound
			d, err := a.domain(r.PathValue("domain"))
			if err == nil {
				body, status, err = answer(d, r)
			}
			if err != nil {
				admin.Refuse(status, err.Error()).ServeHTTP(w, r)
				return
			}
			admin.Reply(w, status, body)
		})
	}
	route("GET /v1/domains/{domain}/history", (*domain).getHistory)
	route("GET /v1/domains/{domain}/reports/{id}", (*domain).getReport)
	for _, action := range []wire.Action{wire.Run, wire.Promote, wire.Rollback, wire.Rebase} {
		route("POST /v1/domains/{domain}/"+string(action), func(d *domain, r *http.Request) (any, int, error) { return d.post(r, action) })
	}
	return routes
}

func (d *domain) getHistory(r *http.Request) (any, int, error) {
	const usual, most = "20", 200
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), usual))
	if err != nil || limit < 1 || limit > most {
		return nil, http.StatusBadRequest, fmt.Errorf("limit must be from 1 to %d", most)
	}
	history, err := d.history(r.Context(), limit)
	if err != nil {
		return nil, http.StatusServiceUnavailable, err
	}
	return history, http.StatusOK, nil
}

func (d *domain) getReport(r *http.Request) (any, int, error) {
	id := r.PathValue("id")
	if err := store.CheckID(id); err != nil {
		return nil, http.StatusBadRequest, err
	}
	report, err := d.store.Report(r.Context(), id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, http.StatusNotFound, err
	} else if err != nil {
		return nil, http.StatusServiceUnavailable, err
	}
	// Whoever reads of a new version here should find it on this replica's next event. follow reports a failure.
	_ = d.refresh(r.Context())
	return report, http.StatusOK, nil
}

func (d *domain) post(r *http.Request, action wire.Action) (any, int, error) {
	c, status, err := d.readCommand(r, action)
	if err != nil {
		return nil, status, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), storePatience/2)
	defer cancel()
	// A trainer that dies is replaced after one session, and its command given up after another.
	deadline := timeOf(c.ExpiresAt).Add(2*d.cfg.SessionTimeout + storePatience)
	switch {
	case action == wire.Run:
		deadline = deadline.Add(d.cfg.Adapt.Timeout)
		if err = d.samples.Flush(ctx); err != nil {
			err = fmt.Errorf("writing to %s: %w", d.cfg.SamplesTopic(), cmp.Or(d.client.Trouble(), err))
		}
	case action == wire.Rebase && c.Version == "":
		// During an upgrade the trainer may not have this replica's bundle.
		c.Version, err = d.configured.Version, d.store.PutVersion(ctx, d.configured)
	}
	if err == nil {
		err = d.send(ctx, c)
	}
	if err != nil {
		return nil, http.StatusServiceUnavailable, err
	}
	return Ticket{Schema: wire.SchemaVersion, ID: c.ID, Domain: d.name, Deadline: wireTime(deadline)}, http.StatusAccepted, nil
}

// readCommand takes the action and the domain from the path, and any other field from the body.
func (d *domain) readCommand(r *http.Request, action wire.Action) (c wire.Command, status int, err error) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return c, http.StatusRequestEntityTooLarge, err
	} else if err != nil {
		return c, http.StatusBadRequest, err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	expiry := changeExpiry
	if action == wire.Run {
		expiry = usualExpiry
	}
	c, err = wire.DecodeCommand(body, wire.Command{
		ID: newID(), Action: action, Domain: d.name, Trigger: wire.ByOperator, ExpiresAt: wireTime(time.Now().Add(expiry)),
	})
	switch left := time.Until(timeOf(c.ExpiresAt)); {
	case err != nil:
	case r.URL.RawQuery != "":
		err = errors.New("a command takes no query; give its fields in a JSON body")
	case c.Action != action || c.Domain != d.name || c.Trigger != wire.ByOperator:
		err = errors.New("the body can't name another action or domain than the path does, nor a trigger")
	case left <= 0 || left > longestExpiry:
		err = errors.New("expires_at must be within the next two days")
	default:
		err = store.CheckID(c.ID)
	}
	return c, http.StatusBadRequest, err
}
