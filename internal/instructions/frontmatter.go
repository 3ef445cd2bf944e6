package instructions

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	maxFields = 100
	// maxYAML is the longest value that is parsed, since the parser can take the square of that.
	maxYAML = 8 << 10
)

var (
	frontMatter = regexp.MustCompile(`(?s)^\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)`)
	fieldStart  = regexp.MustCompile(`(?m)^([A-Za-z][\w-]*)[ \t]*:`)
)

// splitFrontMatter returns the fields at the head of a Markdown file, each on one line, and the text after them.
// Each is read by itself, and taken as written if it isn't a YAML string: other agents accept
// "description: Use when: …" and "argument-hint: [file] [line]", so people have them.
func splitFrontMatter(text string) (fields map[string]string, body string) {
	match := frontMatter.FindStringSubmatch(text)
	if match == nil {
		return nil, strings.TrimSpace(text)
	}
	head, fields := match[1], map[string]string{}
	starts := fieldStart.FindAllStringSubmatchIndex(head, maxFields)
	if len(starts) == 0 && strings.TrimSpace(head) != "" { // prose between two rules
		return nil, strings.TrimSpace(text)
	}
	for i, start := range starts {
		end := len(head)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		value := head[start[1]:end]
		var field struct{ Value string }
		if len(value) <= maxYAML && yaml.Unmarshal([]byte("value: "+value), &field) == nil {
			value = field.Value
		}
		fields[strings.ToLower(head[start[2]:start[3]])] = strings.Join(strings.Fields(value), " ")
	}
	return fields, strings.TrimSpace(text[len(match[0]):])
}
