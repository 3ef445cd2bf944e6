package tools_test

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheToolReferenceAgreesWithTheRegistry(t *testing.T) {
	page, err := os.ReadFile("../docs/tools.md")
	must(t, err)
	documented := map[string][]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| `([^`]*)` \\|").FindAllStringSubmatch(string(page), -1) {
		documented[row[1]] = slices.Sorted(strings.SplitSeq(row[2], ", "))
	}
	for _, spec := range newFixture(t, nil).List() {
		var schema struct {
			Properties map[string]any
			Required   []string
		}
		must(t, json.Unmarshal(spec.InputSchema, &schema))
		var arguments []string
		for name := range schema.Properties {
			if !slices.Contains(schema.Required, name) {
				name += "?"
			}
			arguments = append(arguments, name)
		}
		if slices.Sort(arguments); !slices.Equal(arguments, documented[spec.Name]) {
			t.Errorf("%s takes %v, and docs/tools.md says %v", spec.Name, arguments, documented[spec.Name])
		}
		delete(documented, spec.Name)
	}
	if len(documented) > 0 {
		t.Errorf("docs/tools.md lists tools that don't exist: %v", slices.Sorted(maps.Keys(documented)))
	}
}
