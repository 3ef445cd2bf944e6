// Package patch writes diffs: unified ones for reading, and git's extended format for git apply.
package patch

import (
	"fmt"
	"strings"

	"tenon/internal/linediff"
)

const contextLines = 3

// Unified returns the diff that whole-line splices make of a file's text, or "" if there are none.
func Unified(path, text string, splices []linediff.Splice, created bool) string {
	var out strings.Builder
	from := path
	if created {
		from = ""
	}
	writeUnified(&out, from, path, text, splices)
	return out.String()
}

func writeUnified(out *strings.Builder, from, to, text string, splices []linediff.Splice) {
	if len(splices) == 0 {
		return
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n", label("a/", from), label("b/", to))
	counted, line, growth := 0, 0, 0
	for splices = linediff.Join(splices); len(splices) > 0; {
		start, end, n := linesUp(text, splices[0].Start), linesDown(text, splices[0].End), 1
		for ; n < len(splices) && linesUp(text, splices[n].Start) <= end; n++ {
			end = linesDown(text, splices[n].End)
		}
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		before := linediff.CountLines(text[start:end])
		after := before
		for _, s := range splices[:n] {
			after += linediff.CountLines(s.Text) - linediff.CountLines(text[s.Start:s.End])
		}
		fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(line, before), lineRange(line+growth, after))
		for _, s := range splices[:n] {
			WriteLines(out, ' ', text[start:s.Start])
			WriteLines(out, '-', text[s.Start:s.End])
			WriteLines(out, '+', s.Text)
			start = s.End
		}
		WriteLines(out, ' ', text[start:end])
		growth, splices = growth+after-before, splices[n:]
	}
}

// WriteLines writes each line of text after a mark.
func WriteLines(out *strings.Builder, mark byte, text string) {
	for line := range strings.Lines(text) {
		out.WriteByte(mark)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

func linesUp(text string, offset int) int {
	for range contextLines {
		offset = linediff.LineStart(text, max(offset-1, 0))
	}
	return offset
}

func linesDown(text string, offset int) int {
	for range contextLines {
		offset = linediff.LineEnd(text, offset)
	}
	return offset
}

func lineRange(linesBefore, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", linesBefore)
	case 1:
		return fmt.Sprint(linesBefore + 1)
	}
	return fmt.Sprintf("%d,%d", linesBefore+1, count)
}

func label(prefix, path string) string {
	switch {
	case path == "":
		return "/dev/null"
	case strings.Contains(path, " "):
		return quote(prefix+path) + "\t"
	}
	return quote(prefix + path)
}
