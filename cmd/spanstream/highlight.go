package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"spanstream/wire"
)

// style marks entities: [Lisbon|location] in plain text, or in a colour for each type.
type style struct{ colour bool }

const (
	resetCode = "\x1b[0m"
	faintCode = "\x1b[2m"
)

var typeColours = map[string]int{
	"person": 35, "location": 32, "group": 36, "corporation": 34, "product": 33, "creative-work": 95,
	"disease": 31, "chemical": 96,
}

func styleFor(out io.Writer) style {
	file, ok := out.(*os.File)
	return style{colour: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// line shows an event on one line: as its post with the entities marked, or as
// the entities alone if post is nil or is not what the event was made from.
func (s style) line(event wire.Event, post []byte) string {
	var line strings.Builder
	line.WriteString(s.faint(fmt.Sprintf("%-10s %s", printable(event.Domain), printable(event.ID))) + "  ")
	if decoded, fault := wire.DecodePost(post, math.MaxInt); fault == nil {
		if marks, ok := locate(decoded.Text, event); ok {
			s.write(&line, decoded.Text, 0, len(decoded.Text), marks, "")
			return line.String()
		}
	}
	for _, entity := range event.Entities {
		s.write(&line, entity.Text, 0, len(entity.Text), []mark{{0, len(entity.Text), entity.Type}}, "")
		line.WriteByte(' ')
	}
	return line.String() + s.faint("(post not available)")
}

// mark is an entity in bytes.
type mark struct {
	start, end int
	kind       string
}

// locate finds an event's entities in a text, and fails unless each is where the event says.
func locate(text string, event wire.Event) ([]mark, bool) {
	var marks []mark
	at, counted := 0, 0
	for _, entity := range event.Entities {
		for counted < entity.Start && at < len(text) {
			_, size := utf8.DecodeRuneInString(text[at:])
			at, counted = at+size, counted+event.OffsetUnit.Len(text[at:at+size])
		}
		if counted != entity.Start || entity.Text == "" || !strings.HasPrefix(text[at:], entity.Text) {
			return nil, false
		}
		marks = append(marks, mark{at, at + len(entity.Text), entity.Type})
	}
	return marks, true
}

// write writes text[from:to] with the marks that start in it, and returns the
// rest of them. outer is the colour to go back to after a nested one.
func (s style) write(line *strings.Builder, text string, from, to int, marks []mark, outer string) []mark {
	for len(marks) > 0 && marks[0].start < to {
		m := marks[0]
		m.end = min(m.end, to)
		opening, closing := "[", "|"+printable(m.kind)+"]"
		if s.colour {
			colour := cmp.Or(typeColours[m.kind], 31+int(crc32.ChecksumIEEE([]byte(m.kind))%6))
			opening = fmt.Sprintf("\x1b[1;%dm", colour)
			closing = fmt.Sprintf("%s\x1b[2;%dm[%s]%s%s", resetCode, colour, printable(m.kind), resetCode, outer)
		}
		line.WriteString(printable(text[from:m.start]) + opening)
		marks = s.write(line, text, m.start, m.end, marks[1:], opening)
		line.WriteString(closing)
		from = m.end
	}
	line.WriteString(printable(text[from:to]))
	return marks
}

func (s style) faint(text string) string {
	if s.colour {
		return faintCode + text + resetCode
	}
	return text
}

// steersTerminal reports whether a character can move the cursor, start an escape sequence or reorder a line.
func steersTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// printable spells such characters out, as \n or \x1b.
func printable(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// printableJSON escapes those that JSON lets through. In compact JSON they can
// only be inside strings, so the value stays the same.
func printableJSON(compact []byte) string {
	return escape(string(compact), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

func escape(text string, spell func(rune) string) string {
	var escaped strings.Builder
	escaped.Grow(len(text))
	for _, r := range text {
		if (r < ' ' || r > '~') && steersTerminal(r) {
			escaped.WriteString(spell(r))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
