package report

import (
	"encoding/json"
	"strings"
)

// plainGoOutput turns the events of `go test -json` back into the text of `go test -v`, a package at a time.
func plainGoOutput(text string) string {
	if !strings.Contains(text, `"Action":"`) {
		return text
	}
	var plain strings.Builder
	var order []string
	packages := map[string]*strings.Builder{}
	for line := range strings.Lines(text) {
		var event struct{ Action, Package, Output string }
		if line[0] != '{' || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			plain.WriteString(line)
			continue
		}
		if packages[event.Package] == nil {
			packages[event.Package], order = &strings.Builder{}, append(order, event.Package)
		}
		packages[event.Package].WriteString(event.Output)
	}
	for _, name := range order {
		plain.WriteString("\n" + packages[name].String())
	}
	return plain.String()
}
