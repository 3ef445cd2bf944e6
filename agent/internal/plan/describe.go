package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Describe lists steps for the person who approves them. It shows every argument in full, except a file's
// new text, which they will review as a diff.
func Describe(steps []Step) string {
	var lines []string
	for i, step := range steps {
		line := fmt.Sprintf("%d. %s", i+1, step)
		if step.Description != "" {
			line += "\n   " + visible(strings.Join(strings.Fields(step.Description), " "))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// String says what the step does. What widens a command's reach comes before it, where its length can't hide that.
func (s Step) String() string {
	var arguments map[string]any
	_ = json.Unmarshal(s.Arguments, &arguments) // Check has refused any but an object or nothing
	var subject string
	for _, name := range []string{"command", "action", "path", "name"} {
		if text, ok := arguments[name].(string); ok {
			subject = ": " + text
			delete(arguments, name)
			break
		}
	}
	var details []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		details = append(details, detail(name, arguments[name]))
	}
	if details == nil {
		return visible(s.Tool + subject)
	}
	return visible(fmt.Sprintf("%s (%s)%s", s.Tool, strings.Join(details, ", "), subject))
}

func detail(name string, value any) string {
	text, isText := value.(string)
	switch {
	case name == "live" && value == true:
		return "LIVE: on your real files, with the network"
	case name == "network" && value == true:
		return "with the network"
	case isText && (name == "content" || name == "old_str" || name == "new_str"):
		return fmt.Sprintf("%s of %d bytes", name, len(text))
	}
	encoded, _ := json.Marshal(value) // it was just decoded
	return name + " " + string(encoded)
}

// visible escapes what could hide text in a terminal, and marks further lines so that none passes for a step.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			shown.WriteString("\n   | ")
		case r == '\t' || unicode.IsGraphic(r):
			shown.WriteRune(r)
		default:
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}
