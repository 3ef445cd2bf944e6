package report

import (
	"regexp"
	"strings"
)

var (
	jestSection = regexp.MustCompile(`^  ● (.+)`)
	jestFrame   = regexp.MustCompile(`^\s+at (?:.*? \()?(.+?):(\d+):(\d+)\)?$`)
	jestCounts  = regexp.MustCompile(`^Tests: +(.*\d+ total)$`)
	jestSuites  = regexp.MustCompile(`^Test Suites: (\d+) failed`)

	vitestSection = regexp.MustCompile(`^ FAIL  (?:.*? > )?(.+)`)
	vitestFrame   = regexp.MustCompile(`^ ❯ (?:\S+ )?(.+?):(\d+):(\d+)$`)
	vitestCounts  = regexp.MustCompile(`^ +Tests  (no tests|\d.* \(\d+\))$`)
	vitestSuites  = regexp.MustCompile(`^ +Test Files  (\d+) failed`)

	nodeCount = regexp.MustCompile(`^(?:#|ℹ) (pass|fail|skipped) (\d+)$`)
	tscError  = regexp.MustCompile(`^\s*(\S.*?\.[cm]?[jt]sx?)[(:](\d+)[,:](\d+)(?:\):| -) error (TS\d+: .*)`)
)

// testFormat is how Jest and Vitest print results: each failure is a heading, a message and a stack, innermost first.
type testFormat struct {
	tool, noTests                  string
	heading, frame, counts, suites *regexp.Regexp
}

func jest(r *reading) {
	testFormat{"jest", "No tests found", jestSection, jestFrame, jestCounts, jestSuites}.read(r)
}

func vitest(r *reading) {
	testFormat{"vitest", "No test files found", vitestSection, vitestFrame, vitestCounts, vitestSuites}.read(r)
}

func (f testFormat) read(r *reading) {
	var tests tally
	var current section
	failedFiles := 0
	for _, line := range r.lines {
		if match := f.heading.FindStringSubmatch(line); match != nil {
			if current = (section{test: match[1]}); current.test == "Console" {
				current = section{}
			}
		} else if match := f.counts.FindStringSubmatch(line); match != nil {
			tests.add(match[1])
		} else if match := f.suites.FindStringSubmatch(line); match != nil {
			failedFiles += number(match[1])
		} else if strings.HasPrefix(line, f.noTests) {
			tests.seen = true
		} else if current.test != "" {
			current.readStack(r, line, f.frame)
		}
	}
	if tests.failed > 0 {
		failedFiles = 0 // worth a word only when a file failed before any of its tests could
	}
	r.summarizeTests(f.tool, tests, count{failedFiles, "file(s) failed"})
}

func (s *section) readStack(r *reading, line string, frame *regexp.Regexp) {
	text := strings.TrimSpace(line)
	if match := frame.FindStringSubmatch(line); match != nil {
		if s.blame(r.at(match[1:])); s.at.found() {
			s.end(r, "")
		}
	} else if s.message == "" || strings.HasPrefix(text, "Expected: ") || strings.HasPrefix(text, "Received: ") {
		s.message = strings.TrimSpace(s.message + " " + text)
	}
}

func nodeTest(r *reading) {
	var tests tally
	for _, line := range r.lines {
		if match := nodeCount.FindStringSubmatch(line); match != nil {
			tests.add(match[2] + " " + strings.TrimSuffix(match[1], "ed") + "ed")
		}
	}
	r.summarizeTests("node --test", tests)
}

func tsc(r *reading) {
	errors := 0
	for _, line := range r.lines {
		if !strings.Contains(line, " error TS") {
			continue
		}
		if match := tscError.FindStringSubmatch(line); match != nil {
			errors++
			r.fail(r.at(match[1:4]), match[4])
		}
	}
	r.summarize("tsc", count{errors, "error(s)"})
}
