package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"tenon/workspace"
)

// schema describes and checks the arguments of one tool.
type schema struct {
	object *jsonschema.Schema
	json   json.RawMessage
}

// schemaFor panics on a type that no schema can describe: that is a mistake in the tool, not in a call.
func schemaFor[Args any]() *schema {
	object, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(err)
	}
	if object.Properties == nil {
		object.Properties = map[string]*jsonschema.Schema{} // some model servers refuse an object without it
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Args]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := object.Properties[name]; property != nil {
			refine(property, field.Tag.Get("enum"))
		}
	}
	encoded, err := json.Marshal(object)
	if err != nil {
		panic(err)
	}
	return &schema{object, encoded}
}

// refine adds a property's values and gives it one type. Pointers and slices are inferred as
// "null or T", which local model servers mishandle.
func refine(property *jsonschema.Schema, enum string) {
	if n := len(property.Types); n > 0 {
		property.Type, property.Types = property.Types[n-1], nil
	}
	if enum != "" {
		for value := range strings.SplitSeq(enum, ",") {
			property.Enum = append(property.Enum, value)
		}
	}
}

// decode fills args from raw, or says everything that is wrong with it. Null counts as left out.
func (s *schema) decode(raw json.RawMessage, args any) error {
	if len(bytes.TrimSpace(raw)) == 0 {
		raw = json.RawMessage("{}")
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal(raw, &given); err != nil {
		if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
			return fmt.Errorf("they are not valid JSON (%w)", err)
		}
		return errors.New("they must be a JSON object")
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if problems := s.problems(given); len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	if s.trimFractions(given) {
		raw, _ = json.Marshal(given) // every value has just been parsed
	}
	err := json.Unmarshal(raw, args)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && s.object.Properties[mismatch.Field] != nil {
		return fmt.Errorf("%q must be of type %s, not %s", mismatch.Field, typeName(s.object.Properties[mismatch.Field]), mismatch.Value)
	}
	return err
}

// trimFractions rewrites an integer given as 3.0, which JSON Schema allows and encoding/json doesn't.
func (s *schema) trimFractions(given map[string]json.RawMessage) (trimmed bool) {
	for name, value := range given {
		if whole, ok := bytes.CutSuffix(value, []byte(".0")); ok && s.object.Properties[name].Type == "integer" {
			given[name], trimmed = whole, true
		}
	}
	return trimmed
}

func (s *schema) problems(given map[string]json.RawMessage) []string {
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch property := s.object.Properties[name]; {
		case property == nil:
			problems = append(problems, fmt.Sprintf("there is no argument %.40q", name))
		case property.Enum != nil && !isOneOf(given[name], property.Enum):
			problems = append(problems, fmt.Sprintf("%q must be %s", name, typeName(property)))
		}
	}
	for _, name := range s.object.Required {
		if given[name] == nil {
			problems = append(problems, fmt.Sprintf("%q is missing", name))
		}
	}
	return problems
}

func isOneOf(raw json.RawMessage, values []any) bool {
	var value string
	return json.Unmarshal(raw, &value) == nil && slices.Contains(values, any(value))
}

// explain turns a decoding error into one that shows the right form of the call.
func (s *schema) explain(tool string, err error) error {
	var parameters []string
	for _, name := range s.object.PropertyOrder {
		optional := "?"
		if slices.Contains(s.object.Required, name) {
			optional = ""
		}
		parameters = append(parameters, name+optional+": "+typeName(s.object.Properties[name]))
	}
	return workspace.Errorf(workspace.InvalidArgument, "Bad arguments for %s: %w. Nothing was done. Call it again with {%s}.",
		tool, err, strings.Join(parameters, ", "))
}

func typeName(property *jsonschema.Schema) string {
	switch {
	case property.Enum != nil:
		var values []string
		for _, value := range property.Enum {
			values = append(values, fmt.Sprintf("%q", value))
		}
		return strings.Join(values, "|")
	case property.Items != nil:
		return "[" + typeName(property.Items) + "]"
	}
	return property.Type
}
