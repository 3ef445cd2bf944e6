// Package plan reads and describes lists of tool calls that run in order.
package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"tenon/internal/lazy"
	"tenon/internal/plaintext"
)

// Step is one call of a plan.
type Step struct {
	Tool        string          `json:"tool"`
	Arguments   json.RawMessage `json:"arguments"`
	Description string          `json:"description,omitempty"`
}

// RunScript is the Tool of a step that runs the package.json script or make target in its "name" argument.
// It becomes a command only when its turn comes, since an earlier step may write the file that defines it.
const RunScript = "run_script"

// LatestJob is the "id" with which a job step names the job that its plan last started.
const LatestJob = "latest"

const (
	maxBytes = 16 << 20
	maxSteps = 1000
)

// Parse reads a plan file. Its error names every bad line.
func Parse(data []byte) ([]Step, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	var steps []Step
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "[") || strings.HasPrefix(start, "{") {
		steps, err = parseJSON(text)
	} else if steps, err = parseLines(text, false); steps == nil && jsonPlanStart().MatchString(text) {
		steps, err = parseJSON(markdownFence().ReplaceAllString(text, "")) // as pasted from a chat, or under a comment
	}
	if err != nil {
		return nil, err
	}
	return steps, Check(steps)
}

var markdownFence = lazy.Regexp("(?m)^```\\w*$")

var jsonPlanStart = lazy.Regexp(`(?m)^[ \t]*(\{\s*"(plan|steps)"\s*:\s*)?\[\s*\{\s*"(tool|description)"`)

// Extract reads the plan in a model's answer, which may have prose around it. It returns nothing if all is prose.
func Extract(answer string) ([]Step, error) {
	answer = strings.ReplaceAll(answer, "\r\n", "\n")
	steps, err := parseLines(answer, true)
	if start := jsonPlanStart().FindStringIndex(answer); steps == nil && err == nil && start != nil {
		var value json.RawMessage
		if err = json.NewDecoder(strings.NewReader(answer[start[0]:])).Decode(&value); err != nil {
			return nil, fmt.Errorf("it is not valid JSON: %w", err)
		}
		steps, err = parseJSON(string(value))
	}
	if steps == nil || err != nil {
		return nil, err
	}
	return steps, Check(steps)
}

// Check refuses a plan that is malformed as a whole. Whether a step's arguments suit its tool is that step's result.
func Check(steps []Step) error {
	switch {
	case len(steps) == 0:
		return errors.New("it has no steps")
	case len(steps) > maxSteps:
		return fmt.Errorf("it has more than %d steps", maxSteps)
	}
	for i, step := range steps {
		if step.Tool == "" {
			return fmt.Errorf(`step %d has no "tool"`, i+1)
		}
		var object map[string]json.RawMessage
		if len(step.Arguments) > 0 && json.Unmarshal(step.Arguments, &object) != nil {
			return fmt.Errorf(`the "arguments" of step %d are not a JSON object`, i+1)
		}
	}
	return nil
}

func decode(data []byte) (string, error) {
	text, ok := plaintext.Decode(data)
	if !ok || !utf8.ValidString(text) {
		return "", errors.New("it is not text in UTF-8 or UTF-16")
	}
	return text, nil
}

// parseJSON reads a list of steps, which may be the "plan" or "steps" of an object.
func parseJSON(text string) ([]Step, error) {
	var items []json.RawMessage
	err := json.Unmarshal([]byte(text), &items)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
	}
	if err != nil {
		var object struct{ Plan, Steps []json.RawMessage }
		if json.Unmarshal([]byte(text), &object) != nil || object.Plan == nil && object.Steps == nil {
			return nil, errors.New(`in JSON it must be a list of {"tool", "arguments", "description"}`)
		}
		items = append(object.Plan, object.Steps...)
	}
	steps := make([]Step, len(items))
	offset := 0
	for i, item := range items {
		offset += max(strings.Index(text[offset:], string(item)), 0)
		decoder := json.NewDecoder(bytes.NewReader(item))
		decoder.DisallowUnknownFields()
		if decoder.Decode(&steps[i]) != nil {
			return nil, fmt.Errorf(`line %d: step %d must be an object with `+
				`"tool", "arguments" and perhaps "description"`,
				1+strings.Count(text[:offset], "\n"), i+1)
		}
	}
	return steps, nil
}
