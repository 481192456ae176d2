package corpus

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Set before the command line is parsed, so -rapid.seed still overrides it.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

func save(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, content string) []Example {
	t.Helper()
	examples, err := ReadFile(save(t, filepath.Join(t.TempDir(), "sample"), content))
	if err != nil {
		t.Fatal(err)
	}
	return examples
}

// marked shows examples as "in [Lisbon:location]", joined by " / ". Spans must not overlap.
func marked(examples []Example) string {
	texts := make([]string, len(examples))
	for i, example := range examples {
		texts[i] = example.Text
		for _, span := range slices.Backward(example.Spans) {
			texts[i] = fmt.Sprintf("%s[%s:%s]%s", texts[i][:span.Start], texts[i][span.Start:span.End], span.Type, texts[i][span.End:])
		}
	}
	return strings.Join(texts, " / ")
}

// A fixture pairs a file's content with its marked examples or its error.
type fixture struct{ name, content, want string }

func checkReads(t *testing.T, fixtures []fixture) {
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			if got := marked(read(t, f.content)); got != f.want {
				t.Errorf("got  %q\nwant %q", got, f.want)
			}
		})
	}
}

func checkRefuses(t *testing.T, fixtures []fixture) {
	for _, f := range fixtures {
		t.Run(f.name, func(t *testing.T) {
			path := save(t, filepath.Join(t.TempDir(), "sample"), f.content)
			_, err := ReadFile(path)
			wantError(t, err, path+": "+f.want)
		})
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, content)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var samples = map[string]string{
	"tabs":       "Zoë\tB-person\n🎉\tO\n\nSão\tB-location\nPaulo\tI-location\n",
	"spaces":     "B-person Zoë\nO 🎉\n\nB-location São\nI-location Paulo\n",
	"CoNLL-U":    treebank,
	"PubTator":   abstracts,
	"JSON lines": `{"text":"🎉 Zoë","entities":[{"start":2,"end":5,"type":"person"}]}` + "\n" + `{"text":"no"}` + "\n",
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	ends := func(end string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, "\n", end) }
	}
	ways := map[string]func(string) string{
		"CRLF":              ends("\r\n"),
		"CRLF twice":        ends("\r\r\n"),
		"CR":                ends("\r"),
		"trailing spaces":   ends("  \n"),
		"trailing tabs":     ends("\t\n"),
		"mixed line ends":   func(s string) string { return strings.Replace(s, "\n", "\r\n", 1) },
		"no last line end":  func(s string) string { return strings.TrimRight(s, "\n") },
		"spare blank lines": func(s string) string { return "\n \n" + strings.ReplaceAll(s, "\n\n", "\n\n\n") + "\n\n" },
		"byte order mark":   func(s string) string { return "\ufeff" + s },
		"gzip":              func(s string) string { return gzipped(t, s) },
		"UTF-16": func(s string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune("\ufeff" + ends("\r\n")(s))) {
				data = binary.LittleEndian.AppendUint16(data, unit)
			}
			return string(data)
		},
	}
	for format, clean := range samples {
		want := read(t, clean)
		for way, change := range ways {
			t.Run(format+"/"+way, func(t *testing.T) {
				if got := read(t, change(clean)); !reflect.DeepEqual(got, want) {
					t.Errorf("got  %+v\nwant %+v", got, want)
				}
			})
		}
	}
}

func TestRefusesWhatIsNoCorpus(t *testing.T) {
	checkRefuses(t, []fixture{
		{"empty", "", "the file has no examples"},
		{"only comments", "# nothing yet\n\n", "the file has no examples"},
		{"Latin-1", "a\tO\ncaf\xe9\tO\n", "line 2: invalid UTF-8"},
		{"UTF-16 without a mark", "a\x00\t\x00O\x00", "line 1: a NUL byte"},
		{"cut gzip", gzipped(t, samples["tabs"])[:30], "the gzip data is damaged or cut short"},
		{"long line", "a\tO\n" + strings.Repeat("a", maxLineSize) + "\tO\n", "line 2: longer than the limit of 4 MiB"},
	})
	_, err := ReadFile(t.TempDir())
	wantError(t, err, "is a folder")
}

func TestSizeLimit(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "sparse"), "")
	if err := os.Truncate(path, maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	_, err := ReadFile(path)
	wantError(t, err, path+": larger than the limit of 512 MiB")

	_, err = decode(strings.NewReader(gzipped(t, strings.Repeat("a\tO\n", 1<<19))), 1<<20)
	wantError(t, err, "larger than the limit of 1 MiB")
}

func TestDamagedFilesGiveAnErrorOrSoundExamples(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"", "\t", "\n", " ", "0", "1", "9", "-", "#", `"`, "é", "O", "I-", "|", "{", "]"})
	for format, clean := range samples {
		t.Run(format, rapid.MakeCheck(func(t *rapid.T) {
			content := []rune(clean)
			for range rapid.IntRange(1, 3).Draw(t, "edits") {
				at := rapid.IntRange(0, len(content)).Draw(t, "at")
				end := min(len(content), at+rapid.IntRange(0, 2).Draw(t, "cut"))
				content = slices.Replace(content, at, end, []rune(pieces.Draw(t, "piece"))...)
			}
			examples, err := parseAny(text(content))
			if err != nil && !strings.Contains(err.Error(), "line ") {
				t.Fatalf("no line is named: %v", err)
			}
			for _, example := range examples {
				for _, span := range example.Spans {
					if slice := example.Text[span.Start:span.End]; slice == "" || !utf8.ValidString(slice) || span.Type == "" {
						t.Fatalf("span %+v of %q", span, example.Text)
					}
				}
				for _, token := range example.Tokens {
					if example.Text[token.Start:token.End] == "" || token.Head < -1 || token.Head >= len(example.Tokens) {
						t.Fatalf("token %+v of %q", token, example.Text)
					}
				}
			}
		}))
	}
}
