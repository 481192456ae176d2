package adapt

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	scratchPrefix = "spanstream-round-"
	// scratchMargin is how long past adapt.timeout a round's folder is left alone.
	scratchMargin = 10 * time.Minute
)

// newScratch makes a round's folder under temp, after sweeping those that killed stages left there.
func newScratch(temp string, timeout time.Duration) (path string, remove func(), err error) {
	sweepScratch(temp, timeout+scratchMargin)
	if path, err = os.MkdirTemp(temp, scratchPrefix); err != nil {
		return "", nil, err
	}
	// Age is not enough to spare it, as another stage may have a shorter timeout.
	unlock, _ := lockFolder(path)
	return path, func() {
		_ = os.RemoveAll(path)
		unlock()
	}, nil
}

// sweepScratch removes this user's old folders that no round holds. What it fails to, the next round may.
func sweepScratch(temp string, age time.Duration) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		info, err := entry.Info()
		if err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || time.Since(info.ModTime()) < age {
			continue
		}
		path := filepath.Join(temp, entry.Name())
		unlock, locked := lockFolder(path)
		if locked {
			_ = os.RemoveAll(path)
		}
		unlock()
	}
}

// lockFolder never waits. The kernel drops the lock on any exit.
func lockFolder(path string) (unlock func(), locked bool) {
	folder, err := os.Open(path)
	if err != nil {
		return func() {}, false
	}
	return func() { _ = folder.Close() }, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
