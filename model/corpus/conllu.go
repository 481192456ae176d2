package corpus

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The CoNLL-U columns in use.
const (
	idColumn       = 0
	formColumn     = 1
	posColumn      = 3
	headColumn     = 6
	relationColumn = 7
	miscColumn     = 9
	conlluWidth    = 10
)

func resemblesCoNLLU(line string) bool {
	cells := strings.Fields(line)
	return len(cells) > headColumn && isNumber(cells[idColumn][:1]) && !resemblesColumns(line)
}

// parseCoNLLU reads a treebank. The text is rebuilt from the words, not taken
// from "# text", which many files lack and some get wrong.
func parseCoNLLU(content text) ([]Example, error) {
	var examples []Example
	var current tree
	finish := func() error {
		if len(current.words) == 0 && len(current.ranges) == 0 {
			return nil
		}
		example, err := current.example()
		examples, current = append(examples, example), tree{}
		return err
	}
	for number, line := range content.lines() {
		switch {
		case isBlank(line):
			if err := finish(); err != nil {
				return nil, err
			}
		case !strings.HasPrefix(line, "#"):
			if err := current.add(number, strings.Split(strings.TrimSpace(line), "\t")); err != nil {
				return nil, atLine(number, err)
			}
		}
	}
	if err := finish(); err != nil {
		return nil, err
	}
	return examples, nil
}

// tree is a sentence being read.
type tree struct {
	words  []treeWord
	ranges []wordRange
}

type treeWord struct {
	Token
	line       int
	form       string
	spaceAfter bool
}

// wordRange is a multiword token, such as "don't" over "do" and "n't".
type wordRange struct {
	line       int
	from, to   int // indexes of words, half-open
	form       string
	spaceAfter bool
}

func (t *tree) add(line int, cells []string) error {
	if len(cells) != conlluWidth {
		return fmt.Errorf("CoNLL-U has %d columns separated by tabs, and this line has %d", conlluWidth, len(cells))
	}
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	id, form, next := cells[idColumn], cells[formColumn], len(t.words)+1
	if word, node, ok := strings.Cut(id, "."); ok && isNumber(word) && isNumber(node) {
		return nil // an empty node is in neither the text nor the basic tree
	}
	first, last, isRange := strings.Cut(id, "-")
	if first != strconv.Itoa(next) {
		return fmt.Errorf("id %.60q where word %d should come; a blank line must end each sentence", id, next)
	}
	if form == "" {
		return errors.New("the word's form is empty")
	}
	spaceAfter := !slices.Contains(strings.Split(cells[miscColumn], "|"), "SpaceAfter=No")
	if isRange {
		to, err := strconv.Atoi(last)
		if err != nil || to < next {
			return fmt.Errorf("%.60q is not a range of words", id)
		}
		if len(t.ranges) > 0 && t.ranges[len(t.ranges)-1].to >= next {
			return fmt.Errorf("range %s overlaps the one before it", id)
		}
		t.ranges = append(t.ranges, wordRange{line: line, from: next - 1, to: to, form: form, spaceAfter: spaceAfter})
		return nil
	}
	head, err := strconv.Atoi(cells[headColumn])
	if err != nil || head < 0 {
		return fmt.Errorf("head %.60q is not a word's id or 0", cells[headColumn])
	}
	token := Token{POS: cells[posColumn], Head: head - 1, Relation: cells[relationColumn]}
	t.words = append(t.words, treeWord{Token: token, line: line, form: form, spaceAfter: spaceAfter})
	return nil
}

func (t *tree) example() (Example, error) {
	if err := t.spaceRanges(); err != nil {
		return Example{}, err
	}
	if err := t.checkHeads(); err != nil {
		return Example{}, err
	}
	var sentence strings.Builder
	tokens := make([]Token, len(t.words))
	for i, word := range t.words {
		if i > 0 && t.words[i-1].spaceAfter {
			sentence.WriteByte(' ')
		}
		word.Start, word.End = sentence.Len(), sentence.Len()+len(word.form)
		sentence.WriteString(word.form)
		tokens[i] = word.Token
	}
	return Example{Text: sentence.String(), Tokens: tokens}, nil
}

// spaceRanges closes up the parts of a multiword token if they spell it. Those
// that don't ("de" and "le" for "du") stay apart, so every token is a slice of the text.
func (t *tree) spaceRanges() error {
	for _, r := range t.ranges {
		if r.to > len(t.words) {
			return atLine(r.line, fmt.Errorf("the range ends at word %d, but the sentence has %d", r.to, len(t.words)))
		}
		parts := t.words[r.from:r.to]
		var spelled strings.Builder
		for _, part := range parts {
			spelled.WriteString(part.form)
		}
		for i := range parts {
			parts[i].spaceAfter = spelled.String() != r.form
		}
		parts[len(parts)-1].spaceAfter = r.spaceAfter
	}
	return nil
}

// checkHeads makes sure that every word leads to a root. There may be several:
// a tweet is often more than one sentence.
func (t *tree) checkHeads() error {
	for _, word := range t.words {
		if word.Head >= len(t.words) {
			return atLine(word.line, fmt.Errorf("head %d, but the sentence has %d words", word.Head+1, len(t.words)))
		}
	}
	reachedFrom := make([]int, len(t.words)) // id of the first word whose climb passed here
	for start := range t.words {
		at := start
		for ; at >= 0 && reachedFrom[at] == 0; at = t.words[at].Head {
			reachedFrom[at] = start + 1
		}
		if at >= 0 && reachedFrom[at] == start+1 {
			return atLine(t.words[at].line, fmt.Errorf("word %d is its own ancestor", at+1))
		}
	}
	return nil
}
