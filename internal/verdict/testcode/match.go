package testcode

import (
	"path"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/verdict/report"
)

// Matches reports whether a result is of the test that a file declares under a name, or of one of its cases.
// A failure to load that file, or to build anything, is a result of each of its tests.
func Matches(test report.Test, file, name string) bool {
	if !isFrom(test, file) {
		return false
	}
	if test.NoLoad {
		return true
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	switch path.Ext(file) {
	case ".go":
		// A method of a suite runs as a subtest.
		top, _, _ := strings.Cut(test.Name, "/")
		return top == name || last != name && strings.Contains(test.Name+"/", "/"+last+"/")
	case ".py":
		own := strings.ReplaceAll(withoutCase(test.Name), "::", ".")
		return own == name
	case ".rs":
		own := "." + strings.ReplaceAll(test.Name, "::", ".") + "."
		return strings.HasSuffix(own, "."+name+".") || strings.Contains(own, "."+name+".case")
	case ".java", ".kt":
		for part := range strings.SplitSeq(test.Name, groupSeparator) {
			if withoutCase(part) == last {
				return true
			}
		}
		return false
	}
	return matchesTitle(test.Name, name)
}

// withoutCase cuts off a test's parameters.
func withoutCase(name string) string {
	if i := strings.IndexAny(name, "[({ "); i > 0 {
		return name[:i]
	}
	return name
}

// isFrom reports whether the runner's name for a group of tests can stand for a file.
func isFrom(test report.Test, file string) bool {
	if test.File == "" || test.File == file {
		return true
	}
	stem, dir := strings.TrimSuffix(file, path.Ext(file)), path.Dir(file)
	switch path.Ext(file) {
	case ".go":
		if test.Path != "" && path.Dir(test.Path) == dir {
			return true
		}
		// A module's folder needn't have its name, so a package at its top could be anywhere.
		return path.Base(test.File) == path.Base(dir) || test.Path == "" && (!test.NoLoad || dir == ".")
	case ".py":
		return strings.HasSuffix("."+strings.ReplaceAll(stem, "/", "."), "."+test.File)
	case ".rs":
		_, target, isIntegration := strings.Cut(test.File, "--test ")
		return !isIntegration || strings.Contains("/"+stem+"/", "/"+target+"/") || path.Base(dir) != "tests"
	case ".java", ".kt":
		class, _, _ := strings.Cut(test.File, "$")
		return strings.HasSuffix("."+class, "."+path.Base(stem))
	}
	return false
}

var (
	separators = strings.NewReplacer(groupSeparator, " ", " › ", " ")
	// placeholder matches the parts of a title that a table or a template fills in.
	placeholder = lazy.Regexp(`%[psdifjoO#$]|\$\{[^}]*\}|\$\w[\w.]*`)
)

// matchesTitle compares titles with those of their groups, however the runner joins them.
func matchesTitle(reported, declared string) bool {
	if strings.HasPrefix(reported, declared+groupSeparator) {
		return true // one of tape's assertions, or a subtest
	}
	reported, declared = separators.Replace(reported), separators.Replace(declared)
	fixed := placeholder().Split(declared, -1)
	if len(fixed) == 1 {
		return reported == declared
	}
	rest, ok := strings.CutPrefix(reported, fixed[0])
	for _, part := range fixed[1 : len(fixed)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, fixed[len(fixed)-1])
}
