package report

import (
	"strings"

	"tenon/internal/lazy"
)

var (
	// A project's name, if there is one, comes before the file.
	vitestListed  = lazy.Regexp(`^ (✓|↓|□) +(?:\S+ +)??(\S+\.\w+)(?::\d+)* > (.*?)(?: \[.*\])?(?: [\d.]+m?s)?$`)
	vitestSection = lazy.Regexp(`^ FAIL  +(?:\S+ +)??(\S+\.\w+)(?: > (.*)| \[ .* \])$`)
	vitestFrame   = lazy.Regexp(`^ ❯ (?:\S+ )?(.+?):(\d+):(\d+)$`)
	vitestCounts  = lazy.Regexp(`^ +Tests  (no tests|\d.* \((\d+)\))$`)
	vitestFiles   = lazy.Regexp(`^ +Test Files  (?:(\d+) failed)?`)
	vitestErrors  = lazy.Regexp(`^ +Errors  (\d+) error`)
	vitestStray   = lazy.Regexp(`^⎯+ (Unhandled Rejection|Uncaught Exception|Unhandled Error) ⎯+$`)
)

// vitest reads all runs as one session, since the failures on standard error can't be told apart by run.
func vitest(r *reading) sessions {
	s := &session{}
	var group []*result // tests that failed alike share one explanation
	var explanation *result
	runs, failedFiles := 0, 0
	for _, line := range r.lines {
		if match := vitestSection().FindStringSubmatch(line); match != nil {
			if explanation == nil || len(explanation.lines) > 0 {
				explain(group, explanation)
				group, explanation = nil, &result{}
			}
			if match[2] == "" {
				group = append(group, s.addUnloaded(r.file(match[1])))
			} else {
				group = append(group, s.add(r.file(match[1]), match[2], Failed))
			}
		} else if strings.HasPrefix(line, "⎯") {
			explain(group, explanation)
			group, explanation = nil, nil
			if match := vitestStray().FindStringSubmatch(line); match != nil {
				group, explanation = []*result{s.add("", match[1], Failed)}, &result{}
			}
		} else if match := vitestCounts().FindStringSubmatch(line); match != nil {
			before := s.failed + s.passed + s.skipped
			s.addCounts(match[1])
			s.stopped = s.stopped || s.failed+s.passed+s.skipped-before < number(match[2])
			runs++
		} else if match := vitestFiles().FindStringSubmatch(line); match != nil {
			failedFiles += number(match[1])
		} else if match := vitestErrors().FindStringSubmatch(line); match != nil {
			s.errors += number(match[1])
		} else if strings.HasPrefix(line, "No test files found") {
			runs++
		} else if explanation != nil {
			if frame := vitestFrame().FindStringSubmatch(line); frame != nil {
				explanation.blameFirst(r.at(frame[1:]))
			}
			explanation.say(line)
			explanation.note(line)
		} else if match := vitestListed().FindStringSubmatch(line); match != nil && match[1] == "✓" {
			s.add(r.file(match[2]), match[3], Passed)
		} else if match != nil {
			s.add(r.file(match[2]), match[3], Skipped)
		}
	}
	explain(group, explanation)
	s.runs, s.ended = runs, runs > 0
	s.dropRepeats()
	s.countFiles(failedFiles)
	return sessions{s}
}

func explain(failures []*result, explanation *result) {
	for _, failure := range failures {
		failure.at, failure.Message, failure.lines = explanation.at, explanation.Message, explanation.lines
	}
}
