package report

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

var (
	rustStart   = lazy.Regexp(`^running \d+ tests?$`)
	rustListed  = lazy.Regexp(`^test (.+?) \.\.\. (ok$|ignored)?`)
	rustSection = lazy.Regexp(`^---- (.+) stdout ----$`)
	rustPanic   = lazy.Regexp(`^thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):(\d+):$`)
	rustCounts  = lazy.Regexp(`^test result: \w+\. (.*)`)
	rustRerun   = lazy.Regexp("^error: (?:doc)?test failed, to rerun pass [`'](.+)[`']")
	rustFailed  = lazy.Regexp(`^error: ((doc)?test failed, to rerun|\d+ targets? failed:)`)
	// rustNoise matches a backtrace, but for the places in the project's own files, which start with a dot.
	rustNoise = lazy.Regexp(`^(note: (run with|Some details) |stack backtrace:$| +\d+: \S+( as .*)?$| +at /)`)
	// rustVaries matches the parts of a name that aren't the test's own, such as the line of an example.
	rustVaries = lazy.Regexp(` ?\(line \d+\)| - (should panic|compile fail|compile)$`)
)

// cargoTarget is the state of reading the output of one test program.
type cargoTarget struct {
	results  []*result
	sections map[string]*result
	section  *result
	// running is a test that has no outcome yet, and inFailures is set from the first "failures:" on.
	running           string
	inFailures, ended bool
	failed            bool
}

// cargoTest reads all targets as one session. Only a failure has a File, which is the arguments that select its target.
func cargoTest(r *reading) sessions {
	s := &session{}
	var targets []*cargoTarget
	var reruns []string
	keptGoing := r.hasArgument([]string{"cargo"}, "--no-fail-fast")
	for i, line := range r.lines {
		if rustStart().MatchString(line) {
			targets = append(targets, &cargoTarget{sections: map[string]*result{}})
		} else if match := rustRerun().FindStringSubmatch(line); match != nil {
			reruns = append(reruns, match[1])
		} else if len(targets) == 0 || targets[len(targets)-1].ended {
			keptGoing = keptGoing || strings.HasPrefix(line, "error: ") && strings.HasSuffix(line, " failed:")
		} else if match := rustCounts().FindStringSubmatch(line); match != nil {
			s.addCounts(match[1])
			s.ended, targets[len(targets)-1].ended = true, true
		} else {
			targets[len(targets)-1].read(r, s, line, r.lines[i+1:])
		}
	}
	failed := slices.DeleteFunc(targets, func(t *cargoTarget) bool { return t.ended && !t.failed })
	// Examples run last, so a package has nothing left once they have failed.
	if len(failed) == 0 && r.isFiltered() && r.countLines(rustFailed) > 0 { // the filter has dropped what failed
		s.ended, s.errors = true, 1
	}
	s.stopped = len(failed) != len(reruns) || len(reruns) > 0 && !keptGoing && !slices.Equal(reruns, []string{"--doc"})
	for i, t := range failed {
		if !t.ended && !t.failed {
			t.results = append(t.results, s.add("", cmp.Or(t.running, "test program"), Failed))
			t.results[0].Message = "the test program died"
		}
		s.stopped = s.stopped || !t.ended
		for _, failure := range t.results {
			if len(failed) == len(reruns) {
				failure.File = reruns[i]
			}
		}
	}
	return sessions{s}
}

// read takes failures from the list at the end, and panics only from their sections: #[should_panic] prints one too.
func (t *cargoTarget) read(r *reading, s *session, line string, after []string) {
	if line == "failures:" {
		t.inFailures, t.section = true, nil
	} else if match := rustSection().FindStringSubmatch(line); match != nil && t.inFailures {
		t.section = &result{}
		t.sections[match[1]] = t.section
	} else if t.section != nil {
		if match := rustPanic().FindStringSubmatch(line); match != nil && !t.section.at.found() {
			t.section.at, t.section.Message = r.at(match[1:]), panicMessage(after)
		} else if !rustNoise().MatchString(line) {
			t.section.say(line)
			t.section.note(line)
		}
	} else if name, ok := strings.CutPrefix(line, "    "); ok && t.inFailures {
		failure := s.add("", rustName(name), Failed)
		if t.failed, t.results = true, append(t.results, failure); t.sections[name] != nil {
			explain([]*result{failure}, t.sections[name])
		}
	} else if match := rustListed().FindStringSubmatch(line); match != nil {
		switch t.running = ""; match[2] {
		case "ok":
			s.add("", rustName(match[1]), Passed)
		case "ignored":
			s.add("", rustName(match[1]), Skipped)
		default:
			t.running = rustName(match[1])
		}
	}
}

func rustName(name string) string {
	return strings.TrimSuffix(rustVaries().ReplaceAllString(name, ""), " -")
}

func panicMessage(lines []string) string {
	lines = lines[:min(len(lines), 4)]
	if end := slices.IndexFunc(lines, func(line string) bool {
		return line == "" || line == "stack backtrace:" || strings.HasPrefix(line, "note: ")
	}); end >= 0 {
		lines = lines[:end]
	}
	return strings.Join(lines, " ")
}
