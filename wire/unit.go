package wire

import (
	"unicode/utf16"
	"unicode/utf8"
)

// Unit is what an event's offsets count.
type Unit string

// The units.
const (
	Codepoint Unit = "codepoint"
	Byte      Unit = "byte"
	UTF16     Unit = "utf16"
)

// Len returns the length of valid UTF-8 text in the unit.
func (u Unit) Len(text string) int {
	switch u {
	case Byte:
		return len(text)
	case UTF16:
		length := 0
		for _, r := range text {
			length += utf16.RuneLen(r)
		}
		return length
	default:
		return utf8.RuneCountInString(text)
	}
}
