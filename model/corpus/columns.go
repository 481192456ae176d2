package corpus

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// row is a line of a file that has a token a line and a blank line after each sentence.
type row struct {
	line  int
	cells []string
}

// parseColumns reads entity tags. An example's text is its tokens joined by one space.
func parseColumns(content text) ([]Example, error) {
	return parseTagged(content, " ", func(cell string) (string, error) { return cell, nil })
}

// parseCharacters reads Weibo's layout, where a token is a character followed by
// its position in a word. The text is the characters with nothing between them.
func parseCharacters(content text) ([]Example, error) {
	return parseTagged(content, "", func(cell string) (string, error) {
		// The character may itself be a digit, or a run of U+FFFD where an emoji was.
		_, first := utf8.DecodeRuneInString(cell)
		size := first + len(strings.TrimRight(cell[first:], "0123456789"))
		if size == len(cell) {
			return "", fmt.Errorf("%.60q is not a character followed by its position", cell)
		}
		return cell[:size], nil
	})
}

func parseTagged(content text, gap string, word func(cell string) (string, error)) ([]Example, error) {
	sentences, err := splitSentences(content)
	if err != nil {
		return nil, err
	}
	wordColumn, tagColumn := findColumns(sentences)
	var examples []Example
	for _, rows := range sentences {
		words, tags := make([]string, len(rows)), make([]string, len(rows))
		for i, row := range rows {
			if tags[i] = strings.TrimSpace(row.cells[tagColumn]); !isTag(tags[i]) {
				return nil, atLine(row.line, fmt.Errorf("%.60q is not a tag such as O, B-person or I-person", tags[i]))
			}
			if words[i], err = word(row.cells[wordColumn]); err != nil {
				return nil, atLine(row.line, err)
			}
		}
		if joined, tokens := join(words, gap); joined != "" {
			examples = append(examples, Example{Text: joined, Spans: spansOf(tokens, tags)})
		}
	}
	return examples, nil
}

// parsePartsOfSpeech reads a token and its part of speech a line, without trees.
func parsePartsOfSpeech(content text) ([]Example, error) {
	sentences, err := splitSentences(content)
	if err != nil {
		return nil, err
	}
	examples := make([]Example, len(sentences))
	for i, rows := range sentences {
		words := make([]string, len(rows))
		for j, row := range rows {
			words[j] = row.cells[0]
		}
		examples[i].Text, examples[i].Tokens = join(words, " ")
		for j, row := range rows {
			examples[i].Tokens[j].POS = row.cells[1]
		}
	}
	return examples, nil
}

func join(words []string, gap string) (string, []Token) {
	var joined strings.Builder
	tokens := make([]Token, len(words))
	for i, word := range words {
		if joined.Len() > 0 {
			joined.WriteString(gap)
		}
		tokens[i] = Token{Start: joined.Len(), End: joined.Len() + len(word), Head: -1}
		joined.WriteString(word)
	}
	return joined.String(), tokens
}

// splitSentences groups the rows, which must all have the same number of cells:
// otherwise a token with a space in it would lose its second half unnoticed.
func splitSentences(content text) ([][]row, error) {
	var sentences [][]row
	between := true
	for number, line := range content.lines() {
		if isBlank(line) || strings.HasPrefix(line, "-DOCSTART-") {
			between = true
			continue
		}
		cells := splitCells(line)
		if between && isComment(line, cells) || len(sentences) == 0 && isHeading(cells) {
			continue
		}
		if len(cells) < 2 {
			return nil, atLine(number, errors.New("one column; expected a token and its tag with a tab or a space between them"))
		}
		if between {
			sentences, between = append(sentences, nil), false
		}
		last := &sentences[len(sentences)-1]
		*last = append(*last, row{line: number, cells: cells})
	}
	return sentences, checkWidths(sentences)
}

// checkWidths blames the rows that differ from most, which may include the first.
func checkWidths(sentences [][]row) error {
	rows := slices.Concat(sentences...)
	usual, counts := 0, map[int]int{}
	for _, row := range rows {
		width := len(row.cells)
		if counts[width]++; counts[width] > counts[usual] {
			usual = width
		}
	}
	for _, row := range rows {
		if len(row.cells) != usual {
			return atLine(row.line, fmt.Errorf("%d columns where other lines have %d", len(row.cells), usual))
		}
	}
	return nil
}

// splitCells cuts at tabs if there is one, and then leaves the token untrimmed:
// tweet corpora have tokens that are empty or hold spaces.
func splitCells(line string) []string {
	if !strings.Contains(line, "\t") {
		return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
	}
	cells := strings.Split(line, "\t")
	if len(cells) == 2 {
		return cells
	}
	// Further tabs may only align the columns.
	return append(cells[:1], slices.DeleteFunc(cells[1:], isBlank)...)
}

// isComment tells "# id = 7" from the token "#" and from hashtags.
func isComment(line string, cells []string) bool {
	return strings.HasPrefix(line, "#") && (len(cells) == 1 && strings.Trim(line, "# ") == "" ||
		strings.HasPrefix(line, "# ") && !isTag(strings.TrimSpace(cells[len(cells)-1])))
}

// isHeading recognises the row of column names that spreadsheets and data frames write.
func isHeading(cells []string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool {
			return slices.Contains(names, strings.TrimSuffix(strings.ToLower(strings.TrimSpace(cell)), "s"))
		})
	}
	return has("token", "word", "text") && has("tag", "label", "ner", "ner_tag")
}

// findColumns takes a vote of the whole file, since "O" and "E-mail" are also tokens.
func findColumns(sentences [][]row) (word, tag int) {
	last, tagsFirst, tagsLast, numbered := 0, 0, 0, true
	for _, rows := range sentences {
		for _, row := range rows {
			last = len(row.cells) - 1
			first := strings.TrimSpace(row.cells[0])
			if isTag(first) {
				tagsFirst++
			}
			if isTag(strings.TrimSpace(row.cells[last])) {
				tagsLast++
			}
			numbered = numbered && isNumber(first)
		}
	}
	switch {
	case tagsFirst > tagsLast:
		return last, 0
	case numbered && last > 1:
		return 1, last
	}
	return 0, last
}
