package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// session is one run of one test runner. A line such as `make test` can hold several.
type session struct {
	runner  *runner
	results []*result
	tally
	// more are counts of things other than tests, for the summary.
	more []count
	// ended is set once the runner has said that it finished, and stopped if it left tests unrun or failures unnamed.
	ended, stopped bool
	// uncountedPasses is set if tests passed and the runner didn't say how many.
	uncountedPasses bool
	// failedGroups is how many of the counted failures are tests that only failed because tests within them did.
	failedGroups int
	// runs and failedRuns are set, where they are known, for a runner whose runs are all read as one session.
	runs, failedRuns int
	// finished and crashed are Report.Finished and Report.Crashed.
	finished, crashed []string
}

func (s *session) add(file, name string, status Status) *result {
	added := &result{Test: Test{File: file, Name: name, Status: status}}
	s.results = append(s.results, added)
	return added
}

// addUnloaded records a file whose tests couldn't start.
func (s *session) addUnloaded(file string) *result {
	added := s.add(file, file, Failed)
	added.NoLoad = true
	return added
}

// count is how many of the results have a status.
func (s *session) count(status Status, withUncounted bool) (n int) {
	for _, found := range s.results {
		if found.Status == status && (withUncounted || !found.uncounted) {
			n++
		}
	}
	return n
}

func (s *session) namedPasses() (n int) {
	for _, found := range s.results {
		if found.Status == Passed && !found.uncounted || found.countsAsPass {
			n++
		}
	}
	return n
}

func (s *session) isEmpty() bool {
	return !s.ended && len(s.results) == 0
}

func (s *session) hasFailure() bool {
	return s.failed+s.errors > 0 || s.count(Failed, true) > 0
}

// isWhole reports whether the runner ran all its tests, and every failure that it counted has been found by name.
func (s *session) isWhole() bool {
	return s.ended && !s.stopped && s.count(Failed, true)+s.failedGroups >= s.failed+s.errors
}

// sessions is a parser's sessions so far. The last is the one being read.
type sessions []*session

func (all *sessions) current() *session {
	if len(*all) == 0 {
		all.next()
	}
	return (*all)[len(*all)-1]
}

func (all *sessions) next() {
	*all = append(*all, &session{})
}

// end closes the current session.
func (all *sessions) end() {
	all.current().ended = true
	all.next()
}

// tally is a runner's own counts.
type tally struct {
	failed, errors, passed, skipped int
}

// addCounts reads counts such as "2 failed, 1 passed".
func (t *tally) addCounts(text string) {
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" ,;|", c) })
	for i := 1; i < len(words); i++ {
		t.addCount(number(words[i-1]), words[i])
	}
}

func (t *tally) addCount(n int, word string) {
	switch word {
	case "failed", "failing", "fail", "failures", "cancelled":
		t.failed += n
	case "error", "errors":
		t.errors += n
	case "passed", "passing", "pass", "xpassed", "xfailed", "expected":
		t.passed += n
	case "skipped", "skip", "ignored", "todo", "pending":
		t.skipped += n
	}
}

// count is a number of things, with a label in which "(s)" marks the plural.
type count struct {
	n     int
	label string
}

// describe words a tool's counts, leaving out those that are zero. It is "" if all are.
func describe(tool string, counts ...count) string {
	var parts []string
	for _, c := range counts {
		if c.n == 1 {
			parts = append(parts, "1 "+strings.ReplaceAll(c.label, "(s)", ""))
		} else if c.n > 1 {
			parts = append(parts, fmt.Sprintf("%d %s", c.n, strings.ReplaceAll(c.label, "(s)", "s")))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return tool + ": " + strings.Join(parts, ", ")
}

// summary adds up the runner's sessions, and is "" if it has none.
func (runner *runner) summary(all []*session) string {
	counts := []count{{0, "failed"}, {0, "error(s)"}, {0, "passed"}}
	skipped, otherwise := count{0, "skipped"}, ""
	for _, s := range all {
		if s.runner != runner {
			continue
		}
		failed := s.failed
		if !s.ended {
			failed = max(failed, s.count(Failed, false))
		}
		for _, c := range append([]count{{failed, "failed"}, {s.errors, "error(s)"}, {s.passed, "passed"}}, s.more...) {
			if i := slices.IndexFunc(counts, func(have count) bool { return have.label == c.label }); i >= 0 {
				counts[i].n += c.n
			} else {
				counts = append(counts, c)
			}
		}
		skipped.n += s.skipped
		switch {
		case !s.ended || s.hasFailure():
			otherwise = "stopped early"
		case s.uncountedPasses:
			otherwise = "passed"
		case otherwise == "":
			otherwise = "no tests ran"
		}
	}
	if describe(runner.name, counts...) != "" {
		return describe(runner.name, append(counts, skipped)...)
	}
	if otherwise == "" {
		return ""
	}
	return runner.name + ": " + otherwise
}

// number is 0 for anything but a count.
func number(text string) int {
	n, _ := strconv.ParseInt(text, 10, 32)
	return max(0, int(n))
}

// indentOf counts the spaces that a line starts with.
func indentOf(line string) int {
	return len(line) - len(strings.TrimLeft(line, " "))
}

// outline tracks the groups around a line in output that nests them by indentation.
type outline []outlineLevel

type outlineLevel struct {
	indent int
	name   string
}

// enter closes the groups that are not around a line at this indent, opens one, and returns its full name.
func (o *outline) enter(indent int, name, separator string) string {
	const maxDepth = 32
	for len(*o) > 0 && ((*o)[len(*o)-1].indent >= indent || len(*o) >= maxDepth) {
		*o = (*o)[:len(*o)-1]
	}
	*o = append(*o, outlineLevel{indent, name})
	names := make([]string, len(*o))
	for i, level := range *o {
		names[i] = level.name
	}
	return strings.Join(names, separator)
}
