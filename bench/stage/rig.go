package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"spanstream/internal/embedded"
	"spanstream/internal/process"
)

// rig is a broker, a stage and a client of both.
type rig struct {
	texts []string
	novel bool // whether some posts get a word that was never seen before
	sent  int

	dir, admin    string
	broker, stage *exec.Cmd
	client        *kgo.Client
}

func beBroker(ctx context.Context) error {
	broker, err := embedded.Start("127.0.0.1:0", *brokerDir)
	if err != nil {
		return err
	}
	defer broker.Close()
	fmt.Println(broker.Address())
	<-ctx.Done()
	return nil
}

func startRig(ctx context.Context, texts []string) (_ *rig, err error) {
	r := &rig{texts: texts}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	if r.dir, err = os.MkdirTemp("", "spanstream-bench"); err != nil {
		return nil, err
	}
	r.broker = exec.Command(os.Args[0], "-be-broker", r.dir)
	brokerOutput, err := r.broker.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := r.broker.Start(); err != nil {
		return nil, err
	}
	var brokers string
	if _, err := fmt.Fscanln(brokerOutput, &brokers); err != nil {
		return nil, fmt.Errorf("the broker gave no address: %w", err)
	}
	listen, err := process.FreeAddress()
	if err != nil {
		return nil, err
	}
	r.admin = "http://" + listen
	r.stage = exec.Command(*binary, "serve", "--brokers", brokers, "--listen", listen, "--state", r.dir, "--model", *modelName)
	r.stage.Env = append(os.Environ(), "SPANSTREAM_TOPICS_CREATE=true", "SPANSTREAM_LOG_LEVEL=warn")
	r.stage.Stderr = os.Stderr
	if err := r.stage.Start(); err != nil {
		return nil, err
	}
	if err := process.AwaitReady(ctx, r.admin); err != nil {
		return nil, err
	}
	r.client, err = kgo.NewClient(kgo.SeedBrokers(brokers), kgo.DefaultProduceTopic("posts"), kgo.ConsumeTopics("entities.social"),
		kgo.ProducerLinger(0), kgo.FetchMaxWait(time.Second))
	return r, err
}

func (r *rig) close() {
	if r.client != nil {
		r.client.Close()
	}
	for _, cmd := range []*exec.Cmd{r.stage, r.broker} {
		if cmd != nil && cmd.Process != nil {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
		}
	}
	_ = os.RemoveAll(r.dir)
}

// residentMB reads VmRSS or VmHWM of the stage's process; -1 if it can't.
func (r *rig) residentMB(field string) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.stage.Process.Pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	number, _, _ := strings.Cut(rest, "kB")
	kilobytes, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil {
		return -1
	}
	return kilobytes >> 10
}
