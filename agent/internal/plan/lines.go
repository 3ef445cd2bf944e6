package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"tenon/internal/lazy"
	"tenon/tools"
)

const mostProblems = 20

// directives gives each keyword's tool, and the argument that the rest of its line is.
var directives = map[string]struct{ tool, argument string }{
	"EXECUTE":    {"bash", "command"},
	"READ_FILE":  {"view", "path"},
	"MAKE_DIR":   {"make_dir", "path"},
	"RUN_SCRIPT": {RunScript, "name"},
	"WRITE_FILE": {"write_file", "path"},
}

var (
	directiveLine = lazy.Regexp(`^([A-Z][A-Z_]+):(.*)$`)
	listMarker    = lazy.Regexp(`^(#+\s+)?((?i:step) \d+[.:)]\s+|\d+[.)]\s+|[-*+]\s+)?`)
	// emphasised is a keyword in bold, with its colon inside or out, or a whole line in bold.
	emphasised = lazy.Regexp(`^\*\*([A-Z_]+)(?::\*\*(.*)|\*\*:(.*)|:(.*)\*\*)$`)
	// unfinished is a command that goes on in the next line.
	unfinished = lazy.Regexp(`(\\|&&|\|)$|(^|[^<])<<-?\s*['"]?[A-Z]`)
	fenceLine  = lazy.Regexp("^([ \t]*)(```+|~~~+)([^`]*)$")
	// proseLabel is how a model heads a paragraph. Any other word in capitals is a directive that it made up.
	proseLabel = lazy.Regexp(`^(NOTES?|PLAN|STEPS?|SUMMARY|IMPORTANT|WARNING|TODO|GOAL)$`)
)

// lineParser reads the line format.
type lineParser struct {
	lines []string
	// read counts the lines consumed, so it is also the number of the latest.
	read int
	// prose is set for a model's answer, in which other text and Markdown may surround the steps.
	prose bool
	// quoted is set inside a fence that belongs to the prose.
	quoted bool

	steps    []Step
	comment  string
	problems []error
}

func parseLines(text string, prose bool) ([]Step, error) {
	p := &lineParser{lines: strings.Split(text, "\n"), prose: prose}
	for p.read < len(p.lines) && len(p.problems) < mostProblems && len(p.steps) <= maxSteps {
		p.read++
		p.line(strings.TrimSpace(p.lines[p.read-1]))
	}
	if prose && p.steps == nil {
		return nil, nil
	}
	return p.steps, errors.Join(p.problems...)
}

func (p *lineParser) fail(line int, format string, args ...any) {
	p.problems = append(p.problems, fmt.Errorf("line %d: "+format, append([]any{line}, args...)...))
}

func (p *lineParser) line(line string) {
	if p.prose {
		if fence := fenceLine().FindStringSubmatch(line); fence != nil {
			p.proseFence(fence[3])
		}
		if plain := withoutMarkdown(line); directiveLine().MatchString(plain) {
			line = plain
		}
	}
	keyword, rest := "", ""
	if match := directiveLine().FindStringSubmatch(line); match != nil {
		keyword, rest = match[1], strings.TrimSpace(match[2])
	}
	_, known := directives[keyword]
	madeUp := keyword != "" && !proseLabel().MatchString(keyword) && (p.steps != nil || strings.Contains(keyword, "_"))
	switch {
	case known:
		p.step(keyword, rest)
	case line == "":
		p.comment = ""
	case strings.HasPrefix(line, "#"):
		p.comment = strings.TrimSpace(p.comment + " " + strings.TrimLeft(line, "# "))
	case !p.prose || madeUp:
		p.fail(p.read, "%.60q is not a step. "+
			"Start it with EXECUTE:, READ_FILE:, MAKE_DIR:, RUN_SCRIPT: or WRITE_FILE:", line)
	}
}

// proseFence notes a fence outside any file. A bare one that opens after a file is more likely the rest of that
// file, which a fence inside it seemed to end.
func (p *lineParser) proseFence(language string) {
	p.quoted = !p.quoted
	if last := len(p.steps) - 1; p.quoted && language == "" && last >= 0 && p.steps[last].Tool == "write_file" {
		p.fail(p.read, "this fence belongs to no step. If the file above holds fences, put a longer one around it")
	}
}

func (p *lineParser) step(keyword, value string) {
	directive := directives[keyword]
	if value = unwrap(value, "`"); keyword != "EXECUTE" {
		value = unwrap(unwrap(value, `"`), "'")
	}
	switch {
	case value == "":
		p.fail(p.read, "%s: needs a %s after it", keyword, directive.argument)
	case p.prose && keyword == "EXECUTE" && unfinished().MatchString(value): // the rest would pass for prose
		p.fail(p.read, "a command must fit on its line. Put a longer one in a script with WRITE_FILE:")
	}
	arguments := map[string]any{directive.argument: value}
	switch {
	case keyword == "WRITE_FILE":
		arguments["content"] = p.block()
	case keyword == "EXECUTE" && tools.IsInstall(value):
		arguments["network"] = true // the format has no other way to ask for it
	}
	encoded, _ := json.Marshal(arguments) // strings and booleans always encode
	p.steps = append(p.steps, Step{Tool: directive.tool, Arguments: encoded, Description: p.comment})
	p.comment = ""
}

// block reads the fenced block that comes next. A fence with a language inside it opens a nested one, as in a README.
func (p *lineParser) block() string {
	directive := p.read
	for p.read < len(p.lines)-1 && strings.TrimSpace(p.lines[p.read]) == "" {
		p.read++
	}
	var opening []string
	if p.read < len(p.lines) {
		opening = fenceLine().FindStringSubmatch(p.lines[p.read])
	}
	if opening == nil {
		p.fail(directive, "WRITE_FILE: must be followed by the file's text between lines of ```")
		return ""
	}
	p.read++
	start, indent, fence := p.read, opening[1], opening[2]
	var content strings.Builder
	for depth := 1; p.read < len(p.lines); {
		line := p.lines[p.read]
		p.read++
		// As in Markdown, a fence that is indented much further is part of the text.
		if inner := fenceLine().FindStringSubmatch(line); inner != nil && strings.HasPrefix(inner[2], fence) &&
			len(inner[1]) < len(indent)+4 {
			if strings.TrimSpace(inner[3]) != "" {
				depth++
			} else if depth--; depth == 0 {
				return content.String()
			}
		}
		content.WriteString(strings.TrimPrefix(line, indent) + "\n")
	}
	p.fail(start, "this block is never closed. End it with a line of %s", fence)
	return ""
}

// withoutMarkdown removes the heading, list marker, bold and backticks with which a model may dress a step.
func withoutMarkdown(line string) string {
	line = listMarker().ReplaceAllString(line, "")
	return unwrap(emphasised().ReplaceAllString(line, "$1:$2$3$4"), "`")
}

// unwrap removes one pair of quotes from around the whole of a text.
func unwrap(text, quote string) string {
	if strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) && strings.Count(text, quote) == 2 {
		return text[1 : len(text)-1]
	}
	return text
}
