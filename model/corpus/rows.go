package corpus

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// row is a line of a file that has a token a line and a blank line after each sentence.
type row struct {
	line  int
	cells []string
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
		if between && isComment(line) || len(sentences) == 0 && isHeading(cells) {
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
	rows := slices.Concat(sentences...)
	unquote(rows)
	return sentences, checkWidths(rows)
}

// checkWidths blames the rows that differ from most, which may include the first.
func checkWidths(rows []row) error {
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

// splitCells cuts at tabs if one is between cells, and then leaves the token untrimmed:
// tweet corpora have tokens that are empty or hold spaces.
func splitCells(line string) []string {
	if trimmed := strings.TrimRight(line, " \t"); !strings.Contains(trimmed, "\t") {
		return strings.FieldsFunc(trimmed, func(r rune) bool { return r == ' ' })
	}
	cells := strings.Split(line, "\t")
	if len(cells) == 2 {
		return cells
	}
	// Further tabs may only align the columns.
	return append(cells[:1], slices.DeleteFunc(cells[1:], isBlank)...)
}

// isComment tells "# id = 7" from the token "#" and from hashtags.
func isComment(line string) bool {
	return strings.HasPrefix(line+" ", "# ") && !resemblesColumns(line)
}

// isHeading recognises the row of column names that spreadsheets and data frames write.
func isHeading(cells []string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool {
			return slices.Contains(names, strings.TrimSuffix(strings.ToLower(strings.Trim(cell, ` "`)), "s"))
		})
	}
	return has("token", "word", "text") && has("tag", "label", "ner", "ner_tag")
}

var quotedCell = regexp.MustCompile(`^"([^"]|"")*"$`)

// unquote undoes a spreadsheet's quoting. Quotation marks are also tokens, so it
// acts only if every one in the file fits that reading and some cell has no other.
func unquote(rows []row) {
	proven := false
	for _, row := range rows {
		for _, cell := range row.cells {
			if !strings.Contains(cell, `"`) {
				continue
			}
			if !quotedCell.MatchString(cell) {
				return
			}
			inner := cell[1 : len(cell)-1]
			proven = proven || isTag(inner) || strings.Contains(inner, `""`)
		}
	}
	if !proven {
		return
	}
	for _, row := range rows {
		for i, cell := range row.cells {
			if strings.HasPrefix(cell, `"`) {
				row.cells[i] = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
			}
		}
	}
}
