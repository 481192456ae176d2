package config

import (
	"os"
	"path/filepath"
	"testing"
)

func FuzzLoad(f *testing.F) {
	f.Add("brokers: [a:1, b:2]\ntopics:\n  input: tweets\ndomains:\n  social:\n  law: {model: /m}\nqueue: {bytes: 1MiB}\n", "BATCH_WAIT=5ms")
	f.Add("a: &a [*a]\nlog: &l {level: debug}\n<<: *l\n---\nx: 1\n", "MAX_TEXT_BYTES=9999999999999GiB")
	f.Add("\ufeffsession_timeout: 6s\r\nadapt.enabled: no\r\n", "DOMAINS_SOCIAL_MODEL=anp")
	path := filepath.Join(f.TempDir(), "settings.yaml")
	f.Fuzz(func(t *testing.T, yaml, variable string) {
		if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg, err := Load(path, []string{"SPANSTREAM_" + variable}, nil)
		cfg.FitBatches(0)
		if err == nil && (len(cfg.Brokers) == 0 || cfg.Group == "" || cfg.MaxTextBytes < 1 || cfg.Batch.Pieces < 1 || cfg.Queue.Pieces/2 < cfg.Batch.Pieces) {
			t.Fatalf("settings that no stage could run on were accepted: %+v", cfg)
		}
	})
}
