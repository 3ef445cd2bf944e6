package blocked

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/approval"
	"tenon/internal/lazy"
)

var (
	missing = lazy.Regexp(`(?i)no such file|not ?found|ENOENT|` +
		`(?:cannot|can't|could not|couldn't|unable to|failed to) (?:open|find|read|load)|` +
		`error loading|does(?: not|n't) exist|missing|permission denied|KeyError|not ?(?:set|defined|present)|` +
		`unset|undefined|must be set|required|unbound variable|ImproperlyConfigured`)
	// unknownName matches a compiler's or interpreter's complaint about the code's own names, which often mirror a
	// variable's.
	unknownName = lazy.Regexp(`NameError|ReferenceError|ImportError|AttributeError|undefined: |undefined reference|` +
		`(?i:cannot find (?:name|value|symbol))`)
	variable = lazy.Regexp(`(?m)^\s*(?:export\s+)?([A-Z][A-Z0-9_]{2,})\s*=`)
)

// findFiles looks for a hidden file that the output misses by name or, since most loaders of .env files
// pass over a missing one in silence, for a missing variable that one defines.
func (f *Finding) findFiles(run Run) {
	if len(run.Hidden) == 0 {
		return
	}
	var complaints strings.Builder
	for line := range strings.Lines(run.Output) {
		if missing().MatchString(line) && !unknownName().MatchString(line) {
			complaints.WriteString(line)
		}
	}
	if file := wanted(run, complaints.String()); file != "" {
		f.lack("the private file "+file, fmt.Sprintf("Adding %q to shell.exposeFiles grants it.", file))
		f.Grants = append(f.Grants, approval.Grant{File: file})
	}
}

// Misses reports whether some output complains that a name is missing.
func Misses(output, name string) bool {
	for line := range strings.Lines(output) {
		isFolderOfOther := strings.Contains(line, name+"/")
		if mentions(line, strings.ToValidUTF8(name, "")) && !isFolderOfOther && missing().MatchString(line) {
			return true
		}
	}
	return false
}

// wanted picks the hidden file that the complaints fit best.
func wanted(run Run, complaints string) string {
	files := slices.SortedStableFunc(slices.Values(run.Hidden), func(a, b string) int { return len(a) - len(b) })
	for _, file := range slices.Backward(files) { // api/.env before .env
		if mentions(complaints, file) {
			return file
		}
	}
	for _, file := range files { // .env before .env.production
		definesIt := func(match []string) bool { return mentions(complaints, match[1]) }
		if mentions(complaints, path.Base(file)) ||
			slices.ContainsFunc(variable().FindAllStringSubmatch(run.Read(file), -1), definesIt) {
			return file
		}
	}
	return ""
}

// mentions reports whether text holds word as a whole: ".env" is not in "process.env" or ".env.local".
func mentions(text, word string) bool {
	return strings.Contains(text, word) &&
		regexp.MustCompile(`(?:^|[^\w.-])`+regexp.QuoteMeta(word)+`(?:$|[^\w.-]|\.(?:\s|$))`).MatchString(text)
}
