package hub

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func mustReadSettings(t *testing.T) settings {
	t.Helper()
	s, err := readSettings()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEachCacheVariableOutranksTheOneBefore(t *testing.T) {
	home := clearVariables(t)
	for _, step := range []struct{ name, value, want string }{
		{"HOME", home, home + "/.cache/huggingface/hub"},
		{"XDG_CACHE_HOME", "/xdg", "/xdg/huggingface/hub"},
		{"HF_HOME", "~/hf", home + "/hf/hub"},
		{"HF_HUB_CACHE", "/models", "/models"},
	} {
		t.Setenv(step.name, step.value)
		if got := mustReadSettings(t).cacheDir; got != step.want {
			t.Errorf("with %s the cache is %s, want %s", step.name, got, step.want)
		}
	}
}

func TestTokenVariableOutranksASavedLogin(t *testing.T) {
	write(t, filepath.Join(clearVariables(t), ".cache", "huggingface", "token"), "\ufeffsaved\r\n")
	for variable, want := range map[string]string{"": "saved", "given\n": "given"} {
		t.Setenv("HF_TOKEN", variable)
		if got := mustReadSettings(t).token; got != want {
			t.Errorf("got the token %q, want %q", got, want)
		}
	}
}

func TestTimeouts(t *testing.T) {
	clearVariables(t)
	t.Setenv("HF_HUB_ETAG_TIMEOUT", "2.5")
	t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "99999999999999")
	if s := mustReadSettings(t); s.lookupTimeout != 2500*time.Millisecond || s.downloadTimeout < time.Hour {
		t.Errorf("got %v and %v", s.lookupTimeout, s.downloadTimeout)
	}
}

func TestBadVariableIsNamed(t *testing.T) {
	for name, value := range map[string]string{
		"HF_ENDPOINT": "mirror.example", "HF_HUB_ETAG_TIMEOUT": "10s", "HF_HUB_DOWNLOAD_TIMEOUT": "-1", "HOME": "",
	} {
		clearVariables(t)
		t.Setenv(name, value)
		if _, err := readSettings(); !strings.Contains(fmt.Sprint(err), name) {
			t.Errorf("%s=%q gave %v", name, value, err)
		}
	}
}
