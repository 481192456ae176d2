package pipeline

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"spanstream/config"
	"spanstream/consumers"
	"spanstream/internal/decode"
	"spanstream/internal/plumbing/exit"
	"spanstream/internal/refine"
	"spanstream/internal/schemaregistry"
	"spanstream/model"
	"spanstream/wire"
)

// inputBytes is charged for a record besides its size, so that empty posts are bounded too.
const inputBytes = 1 << 10

// job is one post on its way through one domain's model. Between start and
// finish only the scheduler touches it, and then the one goroutine that finishes it.
type job struct {
	input    *input
	post     decode.Post
	queued   time.Time
	finished time.Time
	pieces   int64 // held until the job is finished
	passages []model.Passage
	taken    int
	tagged   int

	model      model.Info
	candidates []model.Span
	own        []model.Span // the model's entities, before any rule or list
	found      []model.Span // the entities before the filter
	entities   []refine.Entity
	listed     []refine.Listed
	pooled     []float32 // of the first passage
	fault      *wire.Fault
	dropped    bool
}

// engine is the part of the stage that knows nothing of Kafka: records in, tagged jobs out.
type engine struct {
	cfg        config.Config
	decoder    *decode.Decoder
	registry   *schemaregistry.Client // or nil
	refiners   refine.Chain
	log        *slog.Logger
	metrics    *metrics
	passedOver *prometheus.CounterVec
	languages  *languages
	repeats    repeats
	parallel   int // batches that the models take at once
	watch      func(Tagged)
	delivered  func(refine.Delivery)                                // or nil
	shadow     func(domain, version, text string, own []model.Span) // or nil

	// Both serve their waiters in order, so no partition starves another.
	pieces, bytes *semaphore.Weighted

	mu      sync.Mutex
	batcher batcher
	stopped bool
	wake    chan struct{}
}

func newEngine(cfg config.Config, models *model.Registry, log *slog.Logger, registerer prometheus.Registerer, live refine.Live) (*engine, error) {
	refiners, err := newRefiners(cfg, live, models.Domains(), log)
	if err != nil {
		return nil, exit.With(exit.Usage, err)
	}
	parallel, suited, types := 1, []int(nil), append(refiners.Types(), hiddenTypes(models)...)
	eachModel(models, func(domain string, info model.Info) {
		parallel, suited = max(parallel, info.Parallel), append(suited, info.BatchPieces)
		types = append(types, cfg.WithNewTypes(domain, info.Types)...)
	})
	if len(suited) == 0 {
		suited = []int{0}
	}
	cfg.FitBatches(slices.Min(suited)) // a slow model's batch holds up the others
	decoder, err := decode.New(cfg, models)
	if err = errors.Join(err, CheckEntityTypes(cfg.EntityTypes, types)); err != nil {
		return nil, exit.With(exit.Usage, err)
	}
	registry, err := schemaregistry.Open(cfg.Registry, log, registerer)
	if err != nil {
		return nil, exit.With(exit.Usage, err)
	}
	return &engine{
		parallel:   parallel,
		cfg:        cfg,
		decoder:    decoder.With(registry.Codec(cfg.Feed)),
		registry:   registry,
		refiners:   refiners,
		shadow:     live.Shadow,
		delivered:  live.Delivered,
		log:        log,
		metrics:    newMetrics(registerer, models),
		passedOver: newPassedOverCounter(registerer),
		languages:  newLanguages(cfg, log, registerer),
		pieces:     semaphore.NewWeighted(int64(cfg.Queue.Pieces)),
		bytes:      semaphore.NewWeighted(int64(cfg.Queue.Bytes)),
		batcher:    batcher{budget: cfg.Batch.Pieces, parallel: parallel, wait: cfg.Batch.Wait},
		wake:       make(chan struct{}, 1),
	}, nil
}

// admit decodes and tokenizes a record on the caller's goroutine and queues its
// jobs, waiting for room; this is the back-pressure. It returns nil if intake ends
// first. The caller must pass the input to forget in the end.
//
// No post is charged more than half a queue, so one of any size gets in and
// leaves room for others to take turns with it.
func (e *engine) admit(intake, wanted context.Context, record consumers.Record, decoder *decode.Decoder) *input {
	in := &input{wanted: wanted, record: record, read: time.Now(), done: make(chan struct{})}
	in.bytes = int64(min(record.Size()+inputBytes, e.cfg.Queue.Bytes/2))
	if e.bytes.Acquire(intake, in.bytes) != nil {
		return nil
	}
	e.metrics.queueBytes.Add(float64(in.bytes))
	var decoded decode.Decoded
	if !record.Gap {
		var err error
		if decoded, in.fault, err = decoder.Decode(intake, decode.Record{
			Source: record.Source, Value: record.Value, Domain: record.Domain(), Cut: record.Cut, SchemaID: schemaregistry.IDHeader(record.Headers),
		}); err != nil {
			e.forget(in)
			return nil
		}
	}
	in.passedOver, in.unwanted = decoded.PassedOver, decoded.Unwanted
	for _, post := range decoded.Posts {
		in.jobs = append(in.jobs, &job{input: in, post: post})
		in.long = in.long || post.Document != nil && len(post.Document.Windows) > 1
	}
	if in.unfinished.Store(int32(len(in.jobs))); len(in.jobs) == 0 {
		close(in.done)
	}
	for i, j := range in.jobs {
		if !e.start(intake, j) {
			decode.Release(decoded.Posts[i:])
			e.forget(in)
			return nil
		}
	}
	return in
}

// start queues a job, or finishes one that the model needn't see. It reports false if intake ends first.
func (e *engine) start(intake context.Context, j *job) bool {
	if j.post.Document == nil {
		e.blameTokenizer(j)
		return true
	}
	if j.passages = j.post.Document.Passages(); len(j.passages) == 0 {
		e.finish(j)
		return true
	}
	if e.repeats.recall(j) {
		e.metrics.repeats.Inc()
		e.finish(j)
		return true
	}
	pieces := int64(min(len(j.post.Document.Pieces), e.cfg.Queue.Pieces/2))
	if e.pieces.Acquire(intake, pieces) != nil {
		return false
	}
	j.pieces, j.queued = pieces, time.Now()
	e.metrics.queuePieces.Add(float64(pieces))
	e.enqueue(j)
	return true
}

func (e *engine) enqueue(j *job) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped {
		e.drop(j)
		return
	}
	e.batcher.add(j)
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// forget gives back the room of an input that has been delivered or given up.
func (e *engine) forget(in *input) {
	e.metrics.queueBytes.Sub(float64(in.bytes))
	e.bytes.Release(in.bytes)
}

func (e *engine) drop(j *job) {
	j.dropped = true
	e.finish(j)
}

// finish refines a job that was tagged, lets go of the model and the document, and hands the job back to its input.
func (e *engine) finish(j *job) {
	j.model, j.finished = j.post.Handle.Info(), time.Now()
	if !j.dropped && j.fault == nil {
		if j.tagged > 0 {
			e.repeats.note(j)
		}
		e.refine(j)
	}
	j.post.Handle.Release()
	j.post.Handle, j.post.Document, j.passages, j.candidates = nil, nil, nil, nil
	e.metrics.queuePieces.Sub(float64(j.pieces))
	e.pieces.Release(j.pieces)
	j.input.jobFinished()
}
