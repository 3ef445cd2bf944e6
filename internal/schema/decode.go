package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"github.com/google/jsonschema-go/jsonschema"
)

// Decode fills args from raw, or says everything that is wrong with it. Null counts as left out.
// With unquote, a number, boolean or list may come as a string, which is how some models' servers send them.
func (s *Schema) Decode(raw json.RawMessage, unquote bool, args any) error {
	given, err := readObject(raw)
	if err != nil {
		return err
	}
	asWritten := !s.isForeign // raw can go straight into args
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] == nil {
			delete(given, name)
			asWritten = false
			continue
		}
		property := s.properties[name]
		if property == nil {
			if !s.isForeign {
				problems = append(problems, fmt.Sprintf("there is no argument %.40q", name))
			}
			continue
		}
		if text, isText := given[name].(string); isText && unquote && property.Schema().Type != "string" &&
			property.Validate(text) != nil {
			given[name], asWritten = unquoted(text), false
		}
		if _, isObject := given[name].(map[string]any); isObject {
			asWritten = false // it may hold long numbers
		}
		switch err := property.Validate(given[name]); {
		case given[name] == nil || err == nil:
		case s.isForeign:
			problems = append(problems, fmt.Sprintf("%q is wrong (%.300s)", name, err.Error()))
		default:
			problems = append(problems, mismatch(name, property.Schema(), jsonType(given[name])))
		}
	}
	for _, name := range s.object.Required {
		if given[name] == nil {
			problems = append(problems, fmt.Sprintf("%q is missing", name))
		}
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	if asWritten && json.Unmarshal(raw, args) == nil {
		return nil
	}
	return s.fill(args, given, keepLongNumbers(raw, given))
}

// fill puts checked arguments in args.
func (s *Schema) fill(args any, given map[string]any, hasLongNumbers bool) error {
	// Encoding it again also writes 3.0 as 3, the only spelling of an integer that encoding/json takes.
	decoder := json.NewDecoder(bytes.NewReader(must(json.Marshal(given))))
	if hasLongNumbers {
		decoder.UseNumber()
	}
	err := decoder.Decode(args)
	if tooLarge, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && s.properties[tooLarge.Field] != nil {
		return errors.New(mismatch(tooLarge.Field, s.properties[tooLarge.Field].Schema(), tooLarge.Value))
	}
	return err
}

// longNumber has more digits than a float64 is sure to keep, as many services' ids do.
var longNumber = lazy.Regexp(`\d{16}`)

// keepLongNumbers puts back as they were written the values that reading may have rounded, and reports whether it did.
func keepLongNumbers(raw json.RawMessage, given map[string]any) (kept bool) {
	var written map[string]json.RawMessage
	_ = json.Unmarshal(raw, &written) // readObject has taken it
	for name, value := range written {
		if _, isText := given[name].(string); isText || !longNumber().Match(value) {
			continue
		}
		if quoted := ""; json.Unmarshal(value, &quoted) == nil {
			value = json.RawMessage(quoted)
		}
		given[name], kept = value, true
	}
	return kept
}

func readObject(raw json.RawMessage) (given map[string]any, err error) {
	if len(bytes.TrimSpace(raw)) == 0 {
		return nil, nil
	}
	if err := json.Unmarshal(raw, &given); err != nil {
		if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
			return nil, fmt.Errorf("they are not valid JSON (%w)", err)
		}
		if given != nil {
			return nil, errors.New("a number is too large")
		}
		return nil, errors.New("they must be a JSON object")
	}
	return given, nil
}

// unquoted is the value that text spells in JSON or Python, or else text. An empty string counts as left out.
func unquoted(text string) (value any) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true":
		return true
	case "false":
		return false
	case "", "none":
		return nil
	}
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}

func mismatch(name string, property *jsonschema.Schema, got string) string {
	if property.Enum != nil {
		return fmt.Sprintf("%q must be %s", name, typeName(property))
	}
	return fmt.Sprintf("%q must be of type %s, not %s", name, typeName(property), got)
}

func jsonType(value any) string {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "bool"
	case float64:
		return fmt.Sprint("number ", value)
	case []any:
		return "array"
	}
	return "object"
}
