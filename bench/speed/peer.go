package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"

	"spanstream/bench/internal/usage"
)

// peer is a worker under bench/peers. It stays loaded, and idle between its turns.
type peer struct {
	// bare says that it is only an encoder. It then gets one piece for a URL, as ours does.
	bare    bool
	cmd     *exec.Cmd
	in      io.WriteCloser
	answers *json.Decoder
}

// startPeer takes the size of our windows for a bare encoder, and 0 for a peer that cuts text in its own way.
func startPeer(ctx context.Context, python, name, encoder string, windowPieces int) (*peer, error) {
	p := &peer{bare: windowPieces > 0, cmd: exec.CommandContext(ctx, python, "bench/peers/worker.py", name, encoder)}
	p.cmd.Stderr = os.Stderr
	if p.bare {
		p.cmd.Env = append(os.Environ(), fmt.Sprint("SEQUENCE_PIECES=", windowPieces+2))
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(out)
	var loaded string
	if err := p.answers.Decode(&loaded); err != nil {
		p.close()
		return nil, fmt.Errorf("the peer %s didn't load: %w", name, err)
	}
	return p, nil
}

func (p *peer) close() {
	_ = p.in.Close()
	_ = p.cmd.Wait()
}

var link = regexp.MustCompile(`https?://\S+`)

func (p *peer) run(_ context.Context, w workload) (turn, error) { return p.runFor(w, *turnTime) }

func (p *peer) runFor(w workload, limit time.Duration) (t turn, err error) {
	texts := w.texts()
	for i := 0; i < len(texts) && p.bare; i++ {
		texts[i] = link.ReplaceAllString(texts[i], "http")
	}
	if err := json.NewEncoder(p.in).Encode(map[string]any{"kind": w.kind, "texts": texts, "limit": limit.Seconds()}); err != nil {
		return t, err
	}
	err = p.answers.Decode(&t)
	t.peakMB = usage.MemoryMB(p.cmd.Process.Pid, "VmHWM")
	return t, err
}
