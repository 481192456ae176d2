package train

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// say prints a line of progress. A reader that has gone away doesn't stop training.
func say(progress io.Writer, format string, values ...any) {
	_, _ = fmt.Fprintf(progress, format+"\n", values...)
}

// meter shows an epoch: a bar on a terminal, otherwise a line now and then.
type meter struct {
	out            io.Writer
	label          string
	bar            *progressbar.ProgressBar
	done, total    int
	losses         float64
	steps          int
	started, spoke time.Time
}

func newMeter(out io.Writer, label string, done, total int) *meter {
	m := &meter{out: out, label: label, done: done, total: total, started: time.Now(), spoke: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		m.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(out), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(200*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	return m
}

func (m *meter) add(loss float64) {
	m.done, m.steps, m.losses = m.done+1, m.steps+1, m.losses+loss
	switch {
	case m.bar != nil:
		m.bar.Describe(fmt.Sprintf("%s, loss %.4f", m.label, m.meanLoss()))
		_ = m.bar.Set(m.done)
	case time.Since(m.spoke) > 30*time.Second:
		m.spoke = time.Now()
		say(m.out, "%s: batch %d/%d, loss %.4f", m.label, m.done, m.total, m.meanLoss())
	}
}

func (m *meter) meanLoss() float64 { return m.losses / float64(max(m.steps, 1)) }

func (m *meter) finish(result string) {
	say(m.out, "%s: loss %.4f, %s, %s", m.label, m.meanLoss(), result, time.Since(m.started).Round(time.Second))
}
