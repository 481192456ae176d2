package config

import "testing"

func TestFitBatches(t *testing.T) {
	for _, c := range []struct{ batch, queue, suited, wantBatch, wantQueue int }{
		{0, 0, 0, 192, 8192},
		{0, 0, 8192, 8192, 65536},
		{0, 1000, 8192, 500, 1000},
		{64, 0, 8192, 64, 8192},
	} {
		cfg := Default()
		cfg.Batch.Pieces, cfg.Queue.Pieces = c.batch, c.queue
		if cfg.FitBatches(c.suited); cfg.Batch.Pieces != c.wantBatch || cfg.Queue.Pieces != c.wantQueue {
			t.Errorf("%+v: got %d and %d", c, cfg.Batch.Pieces, cfg.Queue.Pieces)
		}
	}
}
