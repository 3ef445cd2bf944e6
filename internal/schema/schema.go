// Package schema describes a tool's arguments in JSON Schema, checks a call against that, and words what is wrong
// for a model.
package schema

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is the schema of one tool's arguments.
type Schema struct {
	// JSON is the schema as it is published.
	JSON json.RawMessage

	object *jsonschema.Schema
	// properties check one argument each, so that every wrong one can be named.
	properties map[string]*jsonschema.Resolved
	// isForeign lets through the arguments that properties lacks.
	isForeign bool
}

// For infers a schema from the fields of Args. It panics on a type that no schema can describe: that is a mistake
// in the tool, not in a call.
func For[Args any]() *Schema {
	object := must(jsonschema.For[Args](nil))
	if object.Properties == nil {
		object.Properties = map[string]*jsonschema.Schema{} // some model servers refuse an object without it
	}
	s := &Schema{object: object, properties: map[string]*jsonschema.Resolved{}}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Args]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := object.Properties[name]; property != nil {
			refine(property, field.Tag.Get("enum"))
			s.properties[name] = must(property.Resolve(nil))
		}
	}
	s.JSON = must(json.Marshal(object))
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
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

// Usage shows the right form of a call: {path: string, limit?: integer}.
func (s *Schema) Usage() string {
	var parameters []string
	for _, name := range s.object.PropertyOrder {
		optional := "?"
		if slices.Contains(s.object.Required, name) {
			optional = ""
		}
		parameters = append(parameters, name+optional+": "+typeName(s.object.Properties[name]))
	}
	return "{" + strings.Join(parameters, ", ") + "}"
}

func typeName(property *jsonschema.Schema) string {
	switch {
	case property.Enum != nil:
		var values []string
		for _, value := range property.Enum {
			values = append(values, string(must(json.Marshal(value))))
		}
		return strings.Join(values, "|")
	case property.Type == "":
		return cmp.Or(strings.Join(property.Types, "|"), "any")
	case property.Items != nil:
		return "[" + typeName(property.Items) + "]"
	}
	return property.Type
}
