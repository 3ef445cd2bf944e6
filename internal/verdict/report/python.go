package report

import (
	"regexp"
	"strings"
)

var (
	pytestCounts  = regexp.MustCompile(`^(?:=+ )?(no tests ran|\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|errors?|warnings?|tests? collected)\b.*?) in [\d.]+s\b`)
	pytestSection = regexp.MustCompile(`^_+ (.*[^_ ].*?) _+$`)
	pytestFrame   = regexp.MustCompile(`^(\S[^:]*\.py):(\d+):( |$)`)
	pythonFrame   = regexp.MustCompile(`^(?:E | ) *File "(.+)", line (\d+)`)
	pythonError   = regexp.MustCompile(`^[\w.]+(Error|Exception)\b`)

	unittestSection = regexp.MustCompile(`^(?:FAIL|ERROR): (\S+) \(`)
	unittestTotal   = regexp.MustCompile(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestCounts  = regexp.MustCompile(`[(,] ?(failures|errors|skipped)=(\d+)`)
)

// section is the part of a runner's output about one failed test.
type section struct {
	test, message string
	at            spot
}

// blame moves the section's failure to a frame, if that is in the project's own files.
func (s *section) blame(at spot) {
	if at.found() {
		s.at = at
	}
}

// end records the section's failure, and starts the section of the next test, if there is one.
func (s *section) end(r *reading, next string) {
	if s.test != "" {
		r.fail(s.at, labelled(s.test, s.message))
	}
	*s = section{test: next}
}

// pytest blames the innermost frame in the project's own files.
func pytest(r *reading) {
	var tests tally
	var current section
	for _, line := range r.lines {
		if match := pytestCounts.FindStringSubmatch(line); match != nil {
			tests.add(match[1])
		} else if match := pytestSection.FindStringSubmatch(line); match != nil {
			current.end(r, match[1])
		} else if strings.HasPrefix(line, "===") || strings.HasPrefix(line, "---") && strings.Contains(line, " Captured ") {
			current.end(r, "")
		} else if current.test != "" {
			current.readPytest(r, line)
		}
	}
	current.end(r, "")
	r.summarizeTests("pytest", tests)
}

func (s *section) readPytest(r *reading, line string) {
	if frame := pytestFrame.FindStringSubmatch(line); frame != nil {
		s.blame(r.at(frame[1:3]))
	} else if frame := pythonFrame.FindStringSubmatch(line); frame != nil {
		s.blame(r.at(frame[1:]))
	} else if text, ok := strings.CutPrefix(line, "E "); ok {
		if text = strings.TrimSpace(text); s.message == "" || pythonError.MatchString(text) {
			s.message = text
		}
	}
}

func unittest(r *reading) {
	var tests tally
	var current section
	for _, line := range r.lines {
		if match := unittestSection.FindStringSubmatch(line); match != nil {
			current.end(r, match[1])
		} else if match := unittestTotal.FindStringSubmatch(line); match != nil {
			tests.seen, tests.passed = true, tests.passed+number(match[1])
		} else if frame := pythonFrame.FindStringSubmatch(line); frame != nil && current.test != "" {
			current.blame(r.at(frame[1:]))
		} else if current.at.found() && line != "" && line[0] != ' ' {
			current.message = line
			current.end(r, "")
		} else if tests.seen && (strings.HasPrefix(line, "FAILED (") || strings.HasPrefix(line, "OK (")) {
			for _, match := range unittestCounts.FindAllStringSubmatch(line, -1) {
				tests.add(match[2] + " " + strings.Replace(match[1], "failures", "failed", 1))
				tests.passed = max(0, tests.passed-number(match[2]))
			}
		}
	}
	r.summarizeTests("unittest", tests)
}
