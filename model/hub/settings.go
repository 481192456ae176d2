package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// settings are the HF_* variables, read as the Python client reads them.
type settings struct {
	endpoint        string
	cacheDir        string
	token           string
	offline         bool
	lookupTimeout   time.Duration // zero for the default
	downloadTimeout time.Duration // zero for the default
}

func readSettings() (settings, error) {
	home := homeDir()
	s := settings{
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		cacheDir: cmp.Or(pathVariable("HF_HUB_CACHE"), pathVariable("HUGGINGFACE_HUB_CACHE"), under(home, "hub")),
		token:    readToken(home),
		offline:  isTrue("HF_HUB_OFFLINE") || isTrue("TRANSFORMERS_OFFLINE"),
	}
	if s.cacheDir == "" {
		return settings{}, errors.New("no folder for the cache: set HOME, HF_HOME or HF_HUB_CACHE")
	}
	if u, err := url.Parse(s.endpoint); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return settings{}, fmt.Errorf("HF_ENDPOINT is %q, not an http or https URL", s.endpoint)
	}
	var lookupErr, downloadErr error
	s.lookupTimeout, lookupErr = secondsVariable("HF_HUB_ETAG_TIMEOUT")
	s.downloadTimeout, downloadErr = secondsVariable("HF_HUB_DOWNLOAD_TIMEOUT")
	return s, errors.Join(lookupErr, downloadErr)
}

// homeDir is under ~/.cache on every system, unlike os.UserCacheDir.
func homeDir() string {
	user, _ := os.UserHomeDir()
	caches := cmp.Or(pathVariable("XDG_CACHE_HOME"), under(user, ".cache"))
	return cmp.Or(pathVariable("HF_HOME"), under(caches, "huggingface"))
}

// under joins a path, keeping an unknown folder unknown.
func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

func readToken(home string) string {
	if token := cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN")); token != "" {
		return strings.TrimSpace(token)
	}
	// Most users have never logged in, and public encoders need no token.
	saved, _ := os.ReadFile(cmp.Or(pathVariable("HF_TOKEN_PATH"), under(home, "token")))
	return strings.TrimSpace(strings.TrimPrefix(string(saved), "\ufeff"))
}

func pathVariable(name string) string {
	path := os.Getenv(name)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		user, _ := os.UserHomeDir()
		return under(user, rest)
	}
	return path
}

func isTrue(name string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv(name)))
}

func secondsVariable(name string) (time.Duration, error) {
	value := os.Getenv(name)
	if value == "" {
		return 0, nil
	}
	seconds, err := strconv.ParseFloat(value, 64)
	if err != nil || !(seconds > 0) {
		return 0, fmt.Errorf("%s is %q, not a positive number of seconds", name, value)
	}
	const longest = 1e9 // people write huge numbers for "never", which would overflow
	return time.Duration(min(seconds, longest) * float64(time.Second)), nil
}
