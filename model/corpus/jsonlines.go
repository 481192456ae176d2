package corpus

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// entityKeys are the names under which our events, spaCy, Prodigy and doccano list entities.
var entityKeys = []string{"entities", "ents", "spans", "label", "labels"}

// parseJSONLines reads an object a line, such as
//
//	{"text": "Landed in Lisbon", "entities": [{"start": 10, "end": 16, "type": "location"}]}
//
// with offsets in code points.
func parseJSONLines(content text) ([]Example, error) {
	var examples []Example
	annotated := false
	for number, line := range content.lines() {
		if isBlank(line) {
			continue
		}
		var record jsonRecord
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
				return nil, atLine(number, fmt.Errorf("not one whole JSON object: %w", err))
			}
			return nil, atLine(number, errors.New("not a JSON object"))
		}
		// Prodigy keeps the texts that an annotator turned down.
		if answer := record["answer"]; answer == "reject" || answer == "ignore" {
			continue
		}
		example, listed, err := record.example()
		if err != nil {
			return nil, atLine(number, err)
		}
		examples, annotated = append(examples, example), annotated || listed
	}
	// A line may leave out an empty list, but if all do, the list has a name we don't know.
	if len(examples) > 0 && !annotated {
		return nil, errors.New(`no line has a list of "entities" or "spans"`)
	}
	return examples, nil
}

type jsonRecord map[string]any

// example also reports whether the record had a list of entities, even an empty one.
func (r jsonRecord) example() (example Example, listed bool, err error) {
	text, ok := r["text"].(string)
	if !ok {
		return Example{}, false, errors.New(`"text" is missing or not a string`)
	}
	if unit := r["offset_unit"]; unit != nil && unit != "codepoint" {
		return Example{}, false, fmt.Errorf(`"offset_unit" is %.60v, but offsets must count code points`, unit)
	}
	entities, err := r.entities()
	if err != nil {
		return Example{}, false, err
	}
	document := newStandoff(text)
	for i, entity := range entities {
		if err := addEntity(document, entity); err != nil {
			return Example{}, false, fmt.Errorf("entity %d: %w", i+1, err)
		}
	}
	return document.example(), entities != nil, nil
}

// entities returns the first list that has any, since spaCy may write several.
// It is nil only if there is no list at all.
func (r jsonRecord) entities() ([]any, error) {
	var entities []any
	for _, key := range entityKeys {
		list, isList := r[key].([]any)
		switch {
		case !isList && r[key] != nil && key == "entities":
			return nil, errors.New(`"entities" is not a list`)
		case strings.HasPrefix(key, "label") && slices.ContainsFunc(list, isString):
			// These classify the whole text.
		case len(list) > 0:
			return list, nil
		case isList:
			entities = list
		}
	}
	return entities, nil
}

func isString(value any) bool {
	_, ok := value.(string)
	return ok
}

func addEntity(document *standoff, entity any) error {
	fields, isObject := entity.(map[string]any)
	if triple, isList := entity.([]any); isList && len(triple) == 3 {
		fields = map[string]any{"start": triple[0], "end": triple[1], "type": triple[2]}
	} else if !isObject {
		return errors.New(`expected {"start", "end", "type"} or [start, end, type]`)
	}
	start, startErr := offset(fields, "start")
	end, endErr := offset(fields, "end")
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	kind, _ := fields["type"].(string)
	label, _ := fields["label"].(string)
	mention, _ := fields["text"].(string)
	return document.add(start, end, cmp.Or(kind, label), mention)
}

func offset(fields map[string]any, key string) (int, error) {
	value, isNumber := fields[key].(float64)
	if !isNumber || value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
		return 0, fmt.Errorf("%q is missing or not a whole number within the text", key)
	}
	return int(value), nil
}
