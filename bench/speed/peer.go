package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
)

// peer is a worker under bench/peers. It stays loaded, and idle between its turns.
type peer struct {
	// bare says that it is only an encoder. It then gets one piece for a URL, as ours does.
	bare    bool
	cmd     *exec.Cmd
	in      io.WriteCloser
	answers *json.Decoder
}

func startPeer(ctx context.Context, python, name, encoder string, bare bool) (*peer, error) {
	p := &peer{bare: bare, cmd: exec.CommandContext(ctx, python, "bench/peers/worker.py", name, encoder)}
	p.cmd.Stderr = os.Stderr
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

var url = regexp.MustCompile(`https?://\S+`)

func (p *peer) run(_ context.Context, w workload) (t turn, err error) {
	texts := w.texts()
	for i := 0; i < len(texts) && p.bare; i++ {
		texts[i] = url.ReplaceAllString(texts[i], "http")
	}
	if err := json.NewEncoder(p.in).Encode(map[string]any{"kind": w.kind, "texts": texts, "limit": turnTime.Seconds()}); err != nil {
		return t, err
	}
	err = p.answers.Decode(&t)
	t.peakMB = memoryMB(p.cmd.Process.Pid, "VmHWM")
	return t, err
}
