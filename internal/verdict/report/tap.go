package report

import (
	"slices"
	"strings"

	"tenon/internal/lazy"
)

var (
	tapPoint   = lazy.Regexp(`^( *)(not )?ok \d+(?: -)? ?(.*?)(?i: # (skip|todo)\b.*| # time=.*)?$`)
	tapSubtest = lazy.Regexp(`^( *)# Subtest: (.*)`)
	tapPlan    = lazy.Regexp(`^1\.\.(\d+)`)
	tapField   = lazy.Regexp(`^ +(\w+): +(.*)`)
	tapCount   = lazy.Regexp(`^(?:#|ℹ) (pass|fail|skip|skipped|todo|cancelled) +(\d+)$`)
	tapEscapes = strings.NewReplacer(`\#`, "#", `\\`, `\`)

	nodeEnd    = lazy.Regexp(`^(?:#|ℹ) duration_ms [\d.]+$`)
	nodeGroup  = lazy.Regexp(`^( *)▶ (.*)`)
	nodeListed = lazy.Regexp(`^( *)(✔|✖|﹣|⚠|▶) (.*) \([\d.]+ms\)( # .*)?$`)
	nodePlace  = lazy.Regexp(`^(?:test at |')(.+):(\d+):(\d+)'?$`)
)

const groupSeparator = " > "

// plainTAP reads the Test Anything Protocol from programs other than node's own runner.
func plainTAP(r *reading) sessions {
	if slices.ContainsFunc(r.lines, nodeEnd().MatchString) {
		return nil
	}
	return readTAP(r)
}

// nodeTest reads node's runner, which prints TAP up to version 22 and its spec format from then on.
func nodeTest(r *reading) sessions {
	if !slices.ContainsFunc(r.lines, nodeEnd().MatchString) {
		return nil
	}
	all := append(readTAP(r), readNodeSpec(r)...)
	for _, s := range all {
		for _, found := range s.results {
			// A test file that can't load, or that declares no test, is reported as a test.
			if found.Status == Failed && found.File != "" && r.file(found.Name) == found.File {
				found.Name, found.NoLoad = found.File, true
			}
		}
	}
	return all
}

// tapRun is the state of reading one TAP stream.
type tapRun struct {
	*session
	groups outline
	// comment is the latest one, with which tape names the assertions that follow.
	comment         string
	last            *result
	field           string
	points, planned int
	counted         bool
	// preamble is what a test file printed before its first test, which says why it didn't load.
	preamble []string
}

func readTAP(r *reading) (all sessions) {
	var t *tapRun
	for _, line := range r.lines {
		isPlan := tapPlan().MatchString(line)
		if strings.HasPrefix(line, "TAP version ") || isPlan && (t == nil || t.planned >= 0) {
			t.finish()
			all.next()
			t = &tapRun{session: all.current(), planned: -1}
		}
		if t != nil {
			t.read(r, line)
		}
	}
	t.finish()
	return all
}

func (t *tapRun) read(r *reading, line string) {
	if match := tapPoint().FindStringSubmatch(line); match != nil {
		t.readPoint(len(match[1]), match[2] == "", tapEscapes.Replace(match[3]), match[4] != "")
	} else if match := tapSubtest().FindStringSubmatch(line); match != nil {
		t.groups.enter(len(match[1]), tapEscapes.Replace(match[2]), "")
		t.last, t.comment = nil, ""
	} else if match := tapPlan().FindStringSubmatch(line); match != nil {
		t.planned, t.last = number(match[1]), nil
	} else if match := tapCount().FindStringSubmatch(line); match != nil && line[0] == '#' && t.planned >= 0 {
		t.addCount(number(match[2]), match[1])
		t.counted = true
	} else if strings.HasPrefix(line, "Bail out!") {
		t.stopped = true
	} else if text, ok := strings.CutPrefix(line, "# "); ok && t.planned < 0 {
		t.comment, t.last, t.preamble = text, nil, append(t.preamble, text)
	} else if t.last != nil {
		t.readDiagnostic(r, line)
	}
}

func (t *tapRun) readPoint(indent int, ok bool, name string, excused bool) {
	if indent == 0 {
		t.points++
	}
	if name = t.groups.enter(indent, name, groupSeparator); t.comment != "" {
		name = t.comment + groupSeparator + name
	}
	status := Failed
	if excused {
		status = Skipped
	} else if ok {
		status = Passed
	}
	t.last, t.field = t.add("", name, status), ""
	if t.comment == "" && status == Failed {
		for _, line := range t.preamble {
			t.last.note(line)
		}
	}
	t.preamble = nil
}

// readDiagnostic reads the YAML under a test.
func (t *tapRun) readDiagnostic(r *reading, line string) {
	match := tapField().FindStringSubmatch(line)
	if match != nil {
		t.field = match[1]
	}
	switch {
	case match != nil && (t.field == "type" && match[2] == "'suite'"):
		t.last.uncounted = true
	case t.last.Status != Failed || t.field == "duration_ms":
	case match != nil && t.field == "failureType":
		t.last.failedWithin = match[2] == "'subtestsFailed'"
	case match != nil && t.field == "location":
		if place := nodePlace().FindStringSubmatch(match[2]); place != nil {
			t.last.File, t.last.declared = r.file(place[1]), r.at(place[1:])
		}
	default:
		if frame := jsFrame().FindStringSubmatch(line); frame != nil {
			t.last.blameFirst(r.at(frame[1:]))
		} else if t.field == "error" || t.field == "message" {
			t.last.say(strings.Trim(strings.TrimPrefix(strings.TrimSpace(line), t.field+":"), " '\"|>-"))
		} else if match != nil && (t.field == "expected" || t.field == "actual") && t.comment != "" {
			t.last.Message = oneLine(t.last.Message + line)
		}
		t.last.note(line)
	}
}

func (t *tapRun) finish() {
	if t == nil {
		return
	}
	t.ended = t.planned == t.points
	if !t.counted {
		t.passed, t.failed, t.skipped = t.count(Passed, false), t.count(Failed, false), t.count(Skipped, false)
	}
	t.passed = min(t.passed, t.count(Passed, false)) // tape counts a skip as a pass too
	t.dropFailedGroups()
}

// dropFailedGroups leaves out the tests and suites that only failed because tests within them did.
func (s *session) dropFailedGroups() {
	s.results = slices.DeleteFunc(s.results, func(found *result) bool {
		if found.blameFirst(found.declared); found.failedWithin && !found.uncounted {
			s.failedGroups++
		}
		return found.failedWithin || found.uncounted && found.Status != Failed
	})
}

func readNodeSpec(r *reading) (all sessions) {
	var groups outline
	var unexplained []*result // the failures that the list at the end has yet to come to
	var failure *result
	var place []string
	opened := map[string]int{} // for each group, the failures there had been when it started
	failures, listing := 0, false
	for _, line := range r.lines {
		s := all.current()
		match := nodeListed().FindStringSubmatch(line)
		switch {
		case line == "✖ failing tests:":
			listing = true
		case listing && nodePlace().MatchString(line):
			place, failure = nodePlace().FindStringSubmatch(line), nil
		case listing && match != nil && place != nil:
			if i := slices.IndexFunc(unexplained[:min(len(unexplained), maxShown)], func(f *result) bool {
				return f.heading == match[3]
			}); i >= 0 && match[4] == "" {
				failure, unexplained = unexplained[i], unexplained[i+1:]
				failure.File, failure.declared = r.file(place[1]), r.at(place[1:])
			}
			place = nil
		case match != nil:
			name := groups.enter(len(match[1]), match[3], groupSeparator)
			before, isGroup := opened[name]
			delete(opened, name)
			added := s.add("", name, nodeStatus(match[2], match[4]))
			added.heading, added.failedWithin = match[3], isGroup && failures > before
			if listing, failure = false, nil; added.Status == Failed && !added.failedWithin {
				failures, unexplained = failures+1, append(unexplained, added)
			}
		case nodeGroup().MatchString(line):
			group := nodeGroup().FindStringSubmatch(line)
			opened[groups.enter(len(group[1]), group[2], groupSeparator)] = failures
		case strings.HasPrefix(line, "ℹ"):
			if count := tapCount().FindStringSubmatch(line); count != nil {
				s.addCount(number(count[2]), count[1])
			} else if nodeEnd().MatchString(line) {
				all.end()
			}
		case failure != nil:
			readJSFailure(r, failure, line)
		}
	}
	for _, s := range all {
		s.dropFailedGroups()
	}
	return slices.DeleteFunc(all, func(s *session) bool { return !s.ended })
}

func nodeStatus(mark, directive string) Status {
	switch {
	case directive != "" || mark == "﹣":
		return Skipped
	case mark == "✖":
		return Failed
	}
	return Passed
}
