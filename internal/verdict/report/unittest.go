package report

import (
	"strings"

	"tenon/internal/lazy"
)

// unittestName matches a test's method, and its class after its module. Python 3.11 repeats the method there.
const unittestName = `(\S+) \(([\w.<>-]+)\)`

var (
	unittestStart   = lazy.Regexp(`^` + unittestName + `($| \.\.\. )`)
	unittestOutcome = lazy.Regexp(`(?:^|\.\.\. )(ok|skipped .*|expected failure|FAIL|ERROR|unexpected success)$`)
	unittestSection = lazy.Regexp(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ` + unittestName + `(.*)`)
	unittestTotal   = lazy.Regexp(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = lazy.Regexp(`^(OK|FAILED|NO TESTS RAN)($| \()`)
	unittestCounts  = lazy.Regexp(`[(,] ?(failures|errors|skipped|unexpected successes)=(\d+)`)
	// unittestFixture matches what is reported as a test, though it sets up a whole class or module.
	unittestFixture = lazy.Regexp(`^(setUp|tearDown)(Class|Module)$`)
)

func unittest(r *reading) sessions {
	var all sessions
	var running []string
	var section *result
	total := -1
	for i, line := range r.lines {
		s := all.current()
		if match := unittestSection().FindStringSubmatch(line); match != nil && i > 0 &&
			strings.HasPrefix(r.lines[i-1], "=====") {
			section, running = addUnittest(s, match[1], match[2], Failed), nil
			section.heading = section.File + " " + section.Name
			section.Name += match[3]
		} else if match := unittestTotal().FindStringSubmatch(line); match != nil {
			total, section = number(match[1]), nil
		} else if total >= 0 && unittestVerdict().MatchString(line) {
			countUnittest(s, total, line)
			all.end()
			total = -1
		} else if section != nil {
			readTraceback(r, section, line)
		} else {
			running = readUnittestProgress(s, running, line)
		}
	}
	return all
}

// readUnittestProgress reads the lines of -v. What a test prints comes between its name and its outcome.
func readUnittestProgress(s *session, running []string, line string) (stillRunning []string) {
	if match := unittestStart().FindStringSubmatch(line); match != nil {
		running = match[1:3]
	}
	if running == nil {
		return nil
	}
	outcome := unittestOutcome().FindStringSubmatch(line)
	switch {
	case outcome == nil:
		return running
	case outcome[1] == "ok":
		addUnittest(s, running[0], running[1], Passed)
	case outcome[1] == "expected failure" || strings.HasPrefix(outcome[1], "skipped"):
		addUnittest(s, running[0], running[1], Skipped).countsAsPass = outcome[1] == "expected failure"
	}
	return nil
}

func addUnittest(s *session, method, qualified string, status Status) *result {
	if strings.HasPrefix(qualified, "unittest.loader.") && status == Failed {
		return s.addUnloaded(method)
	}
	qualified = strings.TrimSuffix(qualified, "."+method)
	dot := strings.LastIndexByte(qualified, '.')
	if dot < 0 || strings.HasSuffix(method, "Module") && unittestFixture().MatchString(method) {
		return s.add(qualified, method, status)
	}
	added := s.add(qualified[:dot], qualified[dot+1:]+"."+method, status)
	added.uncounted = unittestFixture().MatchString(method)
	return added
}

// readTraceback blames the innermost frame in the project's own files, and takes the last exception as the message.
func readTraceback(r *reading, section *result, line string) {
	if frame := pythonFrame().FindStringSubmatch(line); frame != nil {
		section.blame(r.at(frame[1:]))
		section.Message = ""
	} else if line != "" && !strings.ContainsAny(line[:1], " -=") && !strings.HasPrefix(line, "Traceback ") {
		section.say(line)
	}
	section.note(line)
}

// countUnittest works out the passes. One test can fail many times, in its subtests, and a fixture is no test.
func countUnittest(s *session, total int, verdict string) {
	for _, match := range unittestCounts().FindAllStringSubmatch(verdict, -1) {
		s.addCount(number(match[2]), strings.Replace(match[1], "unexpected successes", "failed", 1))
	}
	failedTests := map[string]bool{}
	for _, found := range s.results {
		if found.Status == Failed && !found.uncounted {
			failedTests[found.heading] = true
		}
	}
	unnamed := max(0, s.failed+s.errors-s.count(Failed, true))
	s.passed = max(0, total-s.skipped-len(failedTests)-unnamed)
}
