package symbols

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"
)

// Data files are checked by their own parsers, which are exact but stop at the first error.

const (
	maxDataSize = 8 << 20
	// maxNesting keeps the recursive parsers from exhausting the stack.
	maxNesting = 1000
)

var (
	// takesComments matches the JSON files whose readers allow comments and trailing commas.
	takesComments = regexp.MustCompile(`\.jsonc$|(^|/)(\.vscode/|\.zed/|[tj]sconfig[^/]*$|\.?devcontainer\.json$|\.eslintrc)`)
	lineInMessage = regexp.MustCompile(`^.*\bline (\d+)(?:, column \d+)?(?: \(last key .*?\))?: `)
)

// dataParsers lists the parsers that a file may be meant for, strictest first, or none for any other file.
func dataParsers(name string) []func(string) error {
	switch strings.ToLower(path.Ext(name)) {
	case ".json", ".jsonc":
		if takesComments.MatchString(name) {
			return []func(string) error{parseCommentedJSON}
		}
		return []func(string) error{parseJSON, parseCommentedJSON}
	case ".ipynb":
		return []func(string) error{parseNotebook, parseJSON}
	case ".toml":
		return []func(string) error{parseTOML}
	case ".yaml", ".yml":
		return []func(string) error{parseYAML}
	}
	return nil
}

// newDataError holds after to the strictest parser that took before. A file that none took, such as a template,
// can't be judged.
func newDataError(parsers []func(string) error, before, after string) []SyntaxError {
	if strings.TrimSpace(after) == "" || !isWithinLimits(before) || !isWithinLimits(after) {
		return nil
	}
	for _, parse := range parsers {
		if strings.TrimSpace(before) != "" && parse(before) != nil {
			continue
		}
		if err := parse(after); err != nil {
			return []SyntaxError{locate(err, before, after)}
		}
		break
	}
	return nil
}

func isWithinLimits(text string) bool {
	depth := 0
	for i := 0; i < len(text) && depth <= maxNesting; i++ {
		switch text[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return len(text) <= maxDataSize && depth <= maxNesting
}

// locate takes the line from the parser's error, or else the first line that changed.
func locate(err error, before, after string) SyntaxError {
	lines := strings.Split(strings.TrimSuffix(after, "\n"), "\n")
	line, message := changeBetween(strings.Split(before, "\n"), lines).first, err.Error()
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line = 1 + strings.Count(after[:max(0, syntax.Offset-1)], "\n")
	} else if match := lineInMessage.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	line = max(1, min(line, len(lines)))
	return SyntaxError{Line: line, EndLine: line, Message: message}
}

func parseJSON(text string) error {
	return json.Unmarshal([]byte(text), new(json.RawMessage))
}

func parseCommentedJSON(text string) error {
	_, err := hujson.Parse([]byte(text + "\n"))
	return err
}

func parseNotebook(text string) error {
	if err := parseJSON(text); err != nil {
		return err
	}
	var notebook struct {
		Cells []struct {
			Type   string          `json:"cell_type"`
			Source json.RawMessage `json:"source"`
		} `json:"cells"`
	}
	if json.Unmarshal([]byte(text), &notebook) != nil || notebook.Cells == nil {
		return errors.New(`a notebook needs a list of "cells"`)
	}
	for _, cell := range notebook.Cells {
		if cell.Type == "" || cell.Source == nil {
			return errors.New(`every cell of a notebook needs a "cell_type" and a "source"`)
		}
	}
	return nil
}

// parseTOML passes a text whose keys may have thousands of parts, since the parser takes the square of that.
func parseTOML(text string) error {
	const mostWork = 2_000_000
	work := 0
	for line := range strings.Lines(text) {
		if dots := strings.Count(line, "."); dots > 20 {
			work += dots * dots
		}
	}
	if work > mostWork {
		return nil
	}
	_, err := toml.Decode(text, new(map[string]any))
	return err
}

// parseYAML reads nodes and not values, so that unknown tags are no error and aliases aren't expanded.
func parseYAML(text string) error {
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		if err := documents.Decode(new(yaml.Node)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
