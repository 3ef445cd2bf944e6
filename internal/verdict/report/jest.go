package report

import (
	"slices"
	"strings"

	"tenon/internal/lazy"
)

var (
	jestFile    = lazy.Regexp(`^ ?(PASS|FAIL) +(?:.* )?(\S+\.\w+)(?: \(.*\))?$`)
	jestListed  = lazy.Regexp(`^( +)(✓|√|✕|×|○ skipped|✎ todo) (.*?)(?: \([\d.]+ m?s\))?$`)
	jestSection = lazy.Regexp(`^  ● (.+)`)
	jestCounts  = lazy.Regexp(`^Tests: +(.*\d+ total)$`)
	jestSuites  = lazy.Regexp(`^Test Suites: (?:(\d+) failed)?.*?(\d+ of )?\d+ total$`)
	jsFrame     = lazy.Regexp(`^\s+(?:at:? )?(?:.*? \()?([^\s(]+?):(\d+):(\d+)\)?(?: \{)?$`)
)

// jestRun is the state of reading one session.
type jestRun struct {
	*session
	file    string
	groups  outline
	section *result
	// listing is set in the list of tests under a file's heading, and repeating in the final repeat of the failures.
	listing, repeating bool
	failedFiles        int
}

func jest(r *reading) sessions {
	var all sessions
	j := jestRun{session: all.current()}
	for _, line := range r.lines {
		if match := jestSuites().FindStringSubmatch(line); match != nil {
			j.failedFiles, j.section = number(match[1]), nil
			// Files that are skipped whole are left out of the first number too.
			j.stopped = match[2] != "" && !strings.Contains(line, " skipped")
		} else if match := jestCounts().FindStringSubmatch(line); match != nil {
			j.addCounts(match[1])
			j.dropRepeats()
			j.countFiles(j.failedFiles)
			all.end()
			j = jestRun{session: all.current()}
		} else if strings.HasPrefix(line, "No tests found") {
			all.end()
			j = jestRun{session: all.current()}
		} else if j.repeating = j.repeating || line == "Summary of all failing tests"; !j.repeating {
			j.read(r, line)
		}
	}
	return all
}

// dropRepeats leaves one failure for a test that failed in several ways, each under its own heading. The runner's
// count tells those from tests that share a name.
func (s *session) dropRepeats() {
	extra := -s.failed - s.errors
	for _, found := range s.results {
		if found.Status == Failed && !found.NoLoad {
			extra++
		}
	}
	s.results = slices.CompactFunc(s.results, func(a, b *result) bool {
		repeats := extra > 0 && a.Status == Failed && b.Status == Failed && a.Same(b.Test)
		if repeats {
			extra--
		}
		return repeats
	})
}

// countFiles compares the files that Jest or Vitest says have failed with those that have a named failure.
func (s *session) countFiles(failedFiles int) {
	named, tests := map[string]bool{}, 0
	for _, found := range s.results {
		if found.Status != Failed {
			continue
		}
		if named[found.File] = true; !found.NoLoad {
			tests++
		}
	}
	s.stopped = s.stopped || len(named) < failedFiles || tests < s.failed
	if s.failed == 0 { // worth a word only when a file failed before any of its tests could
		s.more = append(s.more, count{failedFiles, "file(s) failed"})
	}
	if failedFiles > 0 && !s.hasFailure() {
		s.errors = failedFiles
	}
}

func (j *jestRun) read(r *reading, line string) {
	if match := jestFile().FindStringSubmatch(line); match != nil {
		j.file, j.groups, j.section, j.listing = r.file(match[2]), nil, nil, true
		j.finished = append(j.finished, j.file)
	} else if match := jestSection().FindStringSubmatch(line); match != nil && j.file != "" {
		j.startSection(match[1])
	} else if j.listing = j.listing && line != ""; j.listing {
		j.readListed(line)
	} else if j.section != nil && (line == "" || strings.HasPrefix(line, "    ")) {
		readJSFailure(r, j.section, line)
	} else {
		j.section = nil
	}
}

func (j *jestRun) startSection(heading string) {
	j.section, j.listing = nil, false
	switch {
	case heading == "Test suite failed to run":
		j.section = j.addUnloaded(j.file)
	case heading == "Console" || strings.HasPrefix(heading, "Cannot log after") ||
		strings.HasSuffix(heading, "Warning:"):
	default:
		j.section = j.add(j.file, heading, Failed)
	}
}

func (j *jestRun) readListed(line string) {
	match := jestListed().FindStringSubmatch(line)
	if match == nil {
		j.groups.enter(indentOf(line), strings.TrimSpace(line), "")
		return
	}
	switch name := j.groups.enter(len(match[1]), match[3], " › "); match[2] {
	case "✓", "√":
		j.add(j.file, name, Passed)
	case "○ skipped", "✎ todo":
		j.add(j.file, name, Skipped)
	}
}

// readJSFailure reads a line of a message and its stack, which starts with the innermost frame.
func readJSFailure(r *reading, failure *result, line string) {
	text := strings.TrimSpace(line)
	if frame := jsFrame().FindStringSubmatch(line); frame != nil {
		failure.blameFirst(r.at(frame[1:]))
	} else if strings.HasPrefix(text, "Expected: ") || strings.HasPrefix(text, "Received: ") {
		failure.Message = oneLine(failure.Message + " " + text)
	} else {
		failure.say(text)
	}
	failure.note(line)
}
