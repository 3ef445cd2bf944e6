package schema

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

var reference = regexp.MustCompile(`"\$(ref|dynamicRef)"`)

// Foreign takes a decoded schema that another program wrote. What can't be understood of it is left for that program
// to check.
func Foreign(decoded any) *Schema {
	published, _ := decoded.(map[string]any)
	published = maps.Clone(published)
	if published == nil {
		published = map[string]any{}
	}
	// Providers refuse a request in which any tool's schema is not that of an object.
	delete(published, "$schema")
	if published["type"] = "object"; published["properties"] == nil {
		published["properties"] = map[string]any{}
	}
	s := &Schema{JSON: must(json.Marshal(published)), object: new(jsonschema.Schema), isForeign: true}
	if json.Unmarshal(s.JSON, s.object) != nil {
		s.object = new(jsonschema.Schema)
	}
	maps.DeleteFunc(s.object.Properties, func(_ string, property *jsonschema.Schema) bool { return property == nil })
	s.object.PropertyOrder = slices.Sorted(maps.Keys(s.object.Properties))
	s.properties = map[string]*jsonschema.Resolved{}
	for name, property := range s.object.Properties {
		// References are never followed, since they can form a loop.
		if encoded, err := json.Marshal(property); err == nil && !reference.Match(encoded) {
			s.properties[name], _ = property.Resolve(nil)
		}
	}
	return s
}
