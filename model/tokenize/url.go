package tokenize

import "strings"

var schemes = []string{"http://", "https://", "ftp://"}

// linkSuffixes end the hosts that make a URL without a scheme when a path
// follows. The list is short because "mg.kg/day" has the same form.
var linkSuffixes = []string{".com", ".org", ".net", ".edu", ".gov", ".io", ".co", ".ly", ".be", ".gl", ".me", ".tv", ".uk"}

// urlSize returns the bytes of the URL that starts text, or 0. Punctuation at
// its end, and a bracket that it did not open, belong to the sentence.
func urlSize(text string) int {
	if !startsWithScheme(text) && !startsWithLinkHost(text) {
		return 0
	}
	size, open := 0, 0
	for at := 0; ; {
		c := firstCharacter(text[at:])
		at += c.size
		switch {
		case c.isAlnum(), strings.ContainsRune("/=_-+%", c.base):
			size = at
		case strings.ContainsRune("([", c.base):
			open++
		case strings.ContainsRune(")]", c.base) && open > 0:
			open--
			size = at
		case !strings.ContainsRune(".,:;!?'*&#@$~|", c.base):
			return size
		}
	}
}

func startsWithScheme(text string) bool {
	// This runs at every letter, so most calls must end here.
	if first := text[0] | 0x20; first != 'h' && first != 'f' {
		return false
	}
	for _, scheme := range schemes {
		if hasPrefixFold(text, scheme) {
			return firstCharacter(text[len(scheme):]).isAlnum()
		}
	}
	return false
}

// startsWithLinkHost leaves out a bare "example.com", which often names a company.
func startsWithLinkHost(text string) bool {
	host := firstHost(text)
	dot := strings.LastIndexByte(host, '.')
	if dot < 0 {
		return false
	}
	if hasPrefixFold(host[:dot], "www.") {
		return true
	}
	for _, suffix := range linkSuffixes {
		if host[dot:] == suffix {
			return strings.HasPrefix(text[len(host):], "/")
		}
	}
	return false
}

// firstHost returns the ASCII labels, joined by dots, that start text.
func firstHost(text string) string {
	const longestHost = 64 // keeps "a.b.c.d…" linear, though each of its words is tried
	size := 0
	for at := range min(len(text), longestHost) {
		switch b := text[at]; {
		case isASCIIAlnum(b):
			size = at + 1
		case (b != '.' && b != '-') || at != size || at == 0:
			return text[:size]
		}
	}
	return text[:size]
}

func isASCIIAlnum(b byte) bool {
	return ('a' <= b|0x20 && b|0x20 <= 'z') || ('0' <= b && b <= '9')
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
