package symbols

import (
	"slices"
	"strings"

	"tenon/symbols/internal/syntax"
)

// SyntaxError is a place that a grammar can't parse: its Line, EndLine and Message. The grammars
// reject some valid code, so it is only ever a warning.
type SyntaxError = syntax.Error

// NewSyntaxErrors lists the errors of after that before didn't have, with lines counted in after.
func NewSyntaxErrors(path, before, after string) []SyntaxError {
	if parsers := dataParsers(path); parsers != nil {
		return newDataError(parsers, before, after)
	}
	now, _ := parse(path, after, false)
	if len(now.Errors) == 0 {
		return nil
	}
	then, err := parse(path, before, false)
	if err != nil {
		return nil
	}
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	introduced, gone := slices.Clone(now.Errors), []SyntaxError(nil)
	change := changeBetween(oldLines, newLines)
	for _, old := range then.Errors {
		isSame := func(e SyntaxError) bool {
			return e.Message == old.Message && newLines[e.Line-1] == oldLines[old.Line-1]
		}
		if !removeFirst(&introduced, isSame) {
			gone = append(gone, old)
		}
	}
	// An error that the edit only reworded, or made the parser recover from differently, isn't new.
	for _, old := range gone {
		first, last := change.follow(old.Line, old.EndLine)
		removeFirst(&introduced, func(e SyntaxError) bool { return e.Line <= last && e.EndLine >= first })
	}
	for i, e := range introduced {
		// An error node may begin far above its cause, which is more likely in what changed.
		if e.Line < change.first && e.EndLine >= change.first {
			introduced[i].Line = change.first
		}
	}
	return slices.CompactFunc(introduced, func(a, b SyntaxError) bool { return a.Line == b.Line })
}

func removeFirst(errors *[]SyntaxError, matches func(SyntaxError) bool) bool {
	i := slices.IndexFunc(*errors, matches)
	if i >= 0 {
		*errors = slices.Delete(*errors, i, i+1)
	}
	return i >= 0
}

// lineChange says that the lines from first to oldLast became those from first to newLast.
type lineChange struct{ first, oldLast, newLast int }

func changeBetween(before, after []string) lineChange {
	c := lineChange{1, len(before), len(after)}
	for c.first <= min(c.oldLast, c.newLast) && before[c.first-1] == after[c.first-1] {
		c.first++
	}
	for c.first <= min(c.oldLast, c.newLast) && before[c.oldLast-1] == after[c.newLast-1] {
		c.oldLast, c.newLast = c.oldLast-1, c.newLast-1
	}
	return c
}

// follow gives the lines that a range may have become.
func (c lineChange) follow(first, last int) (int, int) {
	shift := c.newLast - c.oldLast
	if first > c.oldLast {
		first += shift
	} else {
		first = min(first, c.first)
	}
	if last >= c.first {
		last = max(last+shift, c.newLast)
	}
	return first, last
}
