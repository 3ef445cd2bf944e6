package schema

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	// maxForeign is the size of the largest schema that is used. A tool with a larger one takes any arguments.
	maxForeign = 256 << 10
	// maxDepth is the deepest JSON of a property that is checked, since compiling one takes the square of that.
	maxDepth = 32
)

// Foreign takes a schema that another program wrote, and mends what would make a provider refuse the whole request.
// What can't be understood of it is left for that program to check.
func Foreign(written []byte) *Schema {
	var published map[string]any
	if len(written) > maxForeign || json.Unmarshal(written, &published) != nil || published == nil {
		published = map[string]any{}
	}
	s := &Schema{object: &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{}}, isForeign: true}
	s.properties = map[string]*jsonschema.Resolved{}
	properties := flatten(published)
	for name, value := range properties {
		if _, isObject := value.(map[string]any); !isObject {
			properties[name] = map[string]any{}
		}
		s.object.Properties[name], s.properties[name] = compileForeign(properties[name])
	}
	s.object.PropertyOrder = slices.Sorted(maps.Keys(properties))
	required, _ := published["required"].([]any)
	for _, value := range required {
		if name, ok := value.(string); ok && !slices.Contains(s.object.Required, name) {
			s.object.Required = append(s.object.Required, name)
		}
	}
	if published["required"] = s.object.Required; s.object.Required == nil {
		delete(published, "required")
	}
	s.JSON = must(json.Marshal(published))
	return s
}

// flatten makes a schema that of one plain object, as providers demand, and returns its properties.
// Those of its alternatives become optional ones.
func flatten(published map[string]any) map[string]any {
	properties := map[string]any{}
	add := func(schema any) {
		object, _ := schema.(map[string]any)
		own, _ := object["properties"].(map[string]any)
		for name, value := range own {
			if earlier, isTaken := properties[name]; isTaken {
				value = map[string]any{"anyOf": []any{earlier, value}}
			}
			properties[name] = value
		}
	}
	add(published)
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not", "enum", "$schema"} {
		alternatives, _ := published[keyword].([]any)
		for _, alternative := range alternatives[:min(len(alternatives), maxDepth)] {
			add(alternative)
		}
		delete(published, keyword)
	}
	published["type"], published["properties"] = "object", properties
	return properties
}

// compileForeign gives no checker for a property that is too deep, unreadable, or has references, which can loop.
func compileForeign(value any) (*jsonschema.Schema, *jsonschema.Resolved) {
	property := new(jsonschema.Schema)
	if has(value, func(_ string, depth int) bool { return depth > maxDepth }, 0) ||
		json.Unmarshal(must(json.Marshal(value)), property) != nil {
		return new(jsonschema.Schema), nil
	}
	if has(value, func(key string, _ int) bool { return key == "$ref" || key == "$dynamicRef" }, 0) {
		return property, nil
	}
	resolved, _ := property.Resolve(nil)
	return property, resolved
}

// has reports whether any member of decoded JSON is wanted. A list's members have no key.
func has(value any, wanted func(key string, depth int) bool, depth int) bool {
	if list, ok := value.([]any); ok {
		return slices.ContainsFunc(list, func(member any) bool {
			return wanted("", depth) || has(member, wanted, depth+1)
		})
	}
	object, _ := value.(map[string]any)
	for key, member := range object {
		if wanted(key, depth) || has(member, wanted, depth+1) {
			return true
		}
	}
	return false
}
