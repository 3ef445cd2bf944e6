package draw

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/linediff"
	"tenon/internal/words"
)

// How much of the evidence a brief account of it holds.
const (
	briefTests        = 5
	briefMessageLines = 6
	briefOutputLines  = 15
)

// Verdict is the mark and the style of an outcome.
func (t Theme) Verdict(outcome api.Outcome) (mark string, style terminal.Style) {
	switch outcome {
	case api.OutcomePassed, api.OutcomeNoNewFailures:
		return "✓ ", t.Good
	case api.OutcomeBroken, api.OutcomeFailing:
		return "✗ ", t.Bad
	}
	return "○ ", t.Warning
}

// Evidence is the Headline and the Findings.
func (t Theme) Evidence(evidence api.Evidence, width int, whole bool) []Line {
	return append(t.Headline(evidence, width), t.Findings(evidence, width, whole)...)
}

// Headline is the verdict and each warning.
func (t Theme) Headline(evidence api.Evidence, width int) []Line {
	mark, style := t.Verdict(evidence.Outcome)
	if len(evidence.Warnings) > 0 && style == t.Good {
		style = t.Warning
	}
	headline, command := bold.With(style).Line(evidence.Headline), t.Muted.Line(evidence.Command)
	lines := headline.Wrap(width - 2)
	switch {
	case evidence.Command == "":
	case headline.Width()+2+command.Width() <= width-2:
		lines[0] = terminal.Join(headline, terminal.Spaces(2), command)
	default:
		lines = append(lines, command.Cut(width-2))
	}
	lines = terminal.Hang(style.Line(mark), lines)
	for _, warning := range evidence.Warnings {
		lines = append(lines, t.Remark(t.Warning, "! ", warning.Message, width)...)
	}
	return lines
}

// Findings is what lies behind the headline: which tests fail and why. With whole, nothing is left out.
func (t Theme) Findings(evidence api.Evidence, width int, whole bool) []Line {
	width -= 2
	var lines []Line
	explained := false
	list := func(mark Line, label string, tests []api.Test, withMessages bool) {
		for i, test := range tests {
			if i == briefTests && !whole && len(tests) > briefTests+1 {
				lines = append(lines, t.Muted.Line(fmt.Sprintf("  and %d more", len(tests)-i)))
				return
			}
			name := plain.Line(test.Name).Add(t.Muted, label+place(test))
			lines = append(lines, terminal.Hang(mark, name.Wrap(width-2))...)
			if message := strings.Trim(test.Message, "\n"); withMessages && message != "" {
				explained = true
				rows := t.Muted.Lines(message, width-4)
				if !whole && len(rows) > briefMessageLines {
					rows = append(rows[:briefMessageLines-1], t.Muted.Line("…"))
				}
				lines = append(lines, terminal.Indent(4, rows)...)
			}
		}
	}
	list(t.Bad.Line("✗ "), "", evidence.NewFailures, true)
	list(t.Muted.Line("· "), " failed already", evidence.KnownFailures, whole)
	list(t.Good.Line("+ "), " fails without the change", evidence.Proven, false)
	list(t.Good.Line("+ "), " passes now", evidence.Fixed, false)
	lines = append(lines, plain.Lines(evidence.Detail, width)...)
	if whole || !explained && evidence.Outcome != api.OutcomeNoNewFailures {
		output := t.Muted.Lines(strings.Trim(evidence.Output, "\n"), width-2)
		if !whole {
			output = output[max(0, len(output)-briefOutputLines):]
		}
		for _, line := range output {
			lines = append(lines, terminal.Join(t.Muted.Line("│ "), line))
		}
	}
	return terminal.Indent(2, lines)
}

func place(test api.Test) string {
	switch {
	case test.Path == "":
		return ""
	case test.Line == 0:
		return "  " + test.Path
	}
	return fmt.Sprintf("  %s:%d", test.Path, test.Line)
}

// Remark is text in one style, hung from a mark.
func (t Theme) Remark(style terminal.Style, mark, text string, width int) []Line {
	return terminal.Hang(style.Line(mark), style.Lines(strings.TrimSpace(text), width-2))
}

// Files sums up a changeset: its size, and then a line for each file, up to a limit.
func (t Theme) Files(changeset api.Changeset, width, limit int) []Line {
	files := changeset.Files
	lines := []Line{terminal.Join(bold.Line(words.Count(len(files), "file")+" changed  "), t.Counts(files...))}
	if len(files) > limit {
		files = files[:max(0, limit-1)]
	}
	column, counts := 0, 0
	for _, file := range files {
		counts = max(counts, t.Counts(file).Width())
		column = min(max(column, plain.Line(file.Path).Width()), width*3/5)
	}
	for _, file := range files {
		line := terminal.Join(terminal.Spaces(2), Path(file.Path, column).Pad(column+2), t.Counts(file))
		if change := t.Change(file); change != nil {
			line = terminal.Join(line.Pad(column+4+counts), change)
		}
		lines = append(lines, line.Cut(width))
	}
	if more := len(changeset.Files) - len(files); more > 0 {
		lines = append(lines, t.Muted.Line(fmt.Sprintf("  and %d more", more)))
	}
	return lines
}

// Path fits a path into a width by dropping its start, since the end tells files apart.
func Path(path string, width int) Line {
	line := plain.Line(path)
	for line.Width() > width && path != "" {
		_, size := utf8.DecodeRuneInString(path)
		if slash := strings.IndexByte(path[size:], '/'); slash >= 0 { // whole folders go first
			size += slash
		}
		path = path[size:]
		line = plain.Line("…" + path)
	}
	return line
}

// Counts is how many lines the files' hunks add and remove.
func (t Theme) Counts(files ...api.ChangedFile) Line {
	added, removed := 0, 0
	for _, file := range files {
		for _, hunk := range file.Hunks {
			added, removed = added+linediff.CountLines(hunk.NewText), removed+linediff.CountLines(OldText(hunk))
		}
	}
	plus, minus := t.Good.Line(fmt.Sprintf("+%d", added)), t.Bad.Line(fmt.Sprintf("-%d", removed))
	switch {
	case added+removed == 0:
		return nil
	case removed == 0:
		return plus
	case added == 0:
		return minus
	}
	return terminal.Join(plus, terminal.Spaces(1), minus)
}

// Change says what happens to a file besides edits, after a gap. It is empty for most.
func (t Theme) Change(file api.ChangedFile) Line {
	var line Line
	if what, ok := map[string]string{"create": "new", "delete": "deleted", "move": "moved from "}[file.Change]; ok {
		line = t.Muted.Line("  " + what + file.From)
	}
	for _, hunk := range file.Hunks {
		if hunk.Conflicts() {
			return line.Add(t.Warning, "  conflict")
		}
	}
	return line
}
