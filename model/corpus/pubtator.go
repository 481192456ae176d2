package corpus

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	pubTatorText = regexp.MustCompile(`^([^\s|]+)\|([ta])\|`)
	relationName = regexp.MustCompile(`^[A-Za-z][A-Za-z_:-]*$`)
)

// parsePubTator reads documents of the form
//
//	id|t|title
//	id|a|abstract
//	id TAB start TAB end TAB mention TAB type [TAB concept ...]
//
// where offsets count code points of the title, a space and the abstract.
func parsePubTator(content text) ([]Example, error) {
	var reader pubTatorReader
	for number, line := range content.lines() {
		if isBlank(line) || strings.HasPrefix(line, "#") {
			continue
		}
		if err := reader.add(line); err != nil {
			return nil, atLine(number, err)
		}
	}
	reader.finish()
	return reader.examples, nil
}

type pubTatorReader struct {
	examples  []Example
	id        string
	document  *standoff // nil before the first title
	onlyTitle bool
}

func (r *pubTatorReader) finish() {
	if r.document != nil {
		r.examples = append(r.examples, r.document.example())
	}
}

func (r *pubTatorReader) add(line string) error {
	match := pubTatorText.FindStringSubmatch(line)
	if match == nil {
		return r.annotate(strings.Split(strings.TrimSpace(line), "\t"))
	}
	id, part, passage := match[1], match[2], line[len(match[0]):]
	switch {
	case part == "t":
		r.finish()
		r.id, r.document, r.onlyTitle = id, newStandoff(passage), true
	case id == r.id && r.onlyTitle:
		r.document, r.onlyTitle = newStandoff(r.document.text+" "+passage), false
	default:
		return fmt.Errorf("the abstract of document %.60s does not follow its title", id)
	}
	return nil
}

func (r *pubTatorReader) annotate(cells []string) error {
	r.onlyTitle = false
	isRelation := (len(cells) == 4 || len(cells) == 5) && relationName.MatchString(cells[1])
	switch {
	case len(cells) < 5 && !isRelation:
		return errors.New("expected id|t|title, id|a|abstract, or an id, start, end, mention and type separated by tabs")
	case cells[0] != r.id:
		return fmt.Errorf("an annotation of document %.60s inside document %.60s", cells[0], r.id)
	case isRelation:
		return nil
	}
	start, startErr := strconv.Atoi(strings.TrimSpace(cells[1]))
	end, endErr := strconv.Atoi(strings.TrimSpace(cells[2]))
	if startErr != nil || endErr != nil {
		return fmt.Errorf("offsets %.60q and %.60q are not both whole numbers", cells[1], cells[2])
	}
	return r.document.add(start, end, cells[4], cells[3])
}
