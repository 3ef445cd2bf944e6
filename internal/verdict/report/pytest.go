package report

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

var (
	pytestCounts = lazy.Regexp(`^(?:=+ )?(no tests ran|\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|` +
		`errors?|warnings?|tests? collected)\b.*?) in [\d.]+ ?s`)
	pytestPart    = lazy.Regexp(`^=+ (.+?) =+$`)
	pytestSection = lazy.Regexp(`^_+ (?:ERROR at \w+ of )?(.*[^_ ].*?) _+$`)
	// A test's id ends at the first space outside its parameters, which may hold anything.
	pytestListed = lazy.Regexp(`^(PASSED|FAILED|ERROR|XFAIL|XPASS|SKIPPED|SUB(?:FAIL|FAILED)[\[( ].*?[\])]) ` +
		`([^\s\[]+(?:\[.*?\])?)(?:$| - (.*))`)
	pytestVerbose = lazy.Regexp(`^([^\s\[]+::[^\s\[]+(?:\[.*\])?) (?:<- \S+ )?(PASSED|FAILED|ERROR|XFAIL|XPASS|` +
		`SKIPPED)\b`)
	pytestFrame   = lazy.Regexp(`^(\S[^:]*\.py):(\d+):( |$)`)
	pytestStopped = lazy.Regexp(`^(!+ .* !+$|INTERNALERROR>|\[gw\d+\] node down)`)
	pytestNoStart = lazy.Regexp(`^ImportError while loading conftest '(.+)'`)
	pythonFrame   = lazy.Regexp(`^(?:E | ) *File "(.+)", line (\d+)`)
	pythonError   = lazy.Regexp(`^[\w.]+(Error|Exception)\b`)
)

// pytestRun is the state of reading one session. A test is named by its verbose line or the short summary, and
// explained by a section whose heading has only its name.
type pytestRun struct {
	*reading
	listed, verbose session
	sections        map[string][]*result
	section         *result
	part            string
	captured        bool
}

func pytest(r *reading) sessions {
	var all sessions
	p := pytestRun{reading: r}
	for _, line := range r.lines {
		if match := pytestCounts().FindStringSubmatch(line); match != nil {
			s := p.finish()
			s.addCounts(match[1])
			s.ended = true
			all, p = append(all, s), pytestRun{reading: r}
		} else if len(all) > 0 && strings.HasPrefix(line, "!") && strings.Contains(line, "outcomes.Exit") {
			all[len(all)-1].stopped = true // pytest.exit is reported after the counts
		} else {
			p.read(line)
		}
	}
	return append(all, p.finish())
}

func (p *pytestRun) read(line string) {
	if match := pytestPart().FindStringSubmatch(line); match != nil {
		p.part, p.section = match[1], nil
	} else if pytestStopped().MatchString(line) {
		p.listed.stopped = true
	} else if match := pytestNoStart().FindStringSubmatch(line); match != nil {
		p.section, p.listed.stopped = p.listed.addUnloaded(""), true
		p.section.Name = p.file(match[1])
	} else if p.part == "short test summary info" {
		if match := pytestListed().FindStringSubmatch(line); match != nil {
			p.addTest(&p.listed, match[2], match[1]).Message = match[3]
		}
	} else if match := pytestSection().FindStringSubmatch(line); match != nil {
		if p.sections == nil {
			p.sections = map[string][]*result{}
		}
		p.section, p.captured = &result{}, false
		p.sections[match[1]] = append(p.sections[match[1]], p.section)
	} else if p.section != nil {
		p.readSection(line)
	} else if match := pytestVerbose().FindStringSubmatch(line); match != nil {
		p.addTest(&p.verbose, match[1], match[2])
	}
}

func (p *pytestRun) addTest(s *session, id, word string) *result {
	status := Failed
	switch word {
	case "PASSED", "XPASS":
		status = Passed
	case "SKIPPED", "XFAIL":
		status = Skipped
	}
	file, name, isTest := strings.Cut(id, "::")
	if !isTest && status == Failed {
		added := s.addUnloaded(p.file(file))
		added.heading = "ERROR collecting " + file
		return added
	}
	added := s.add(p.file(file), name, status)
	function, parameters, _ := strings.Cut(name, "[")
	added.heading = strings.ReplaceAll(function, "::", ".") + strings.TrimSuffix("["+parameters, "[")
	if added.countsAsPass = word == "XFAIL"; strings.HasPrefix(word, "SUB") {
		added.Name += " " + word[strings.IndexAny(word, "[("):]
	}
	return added
}

// readSection blames the innermost frame in the project's own files, and leaves out the source around each frame.
func (p *pytestRun) readSection(line string) {
	s := p.section
	if p.captured = p.captured || strings.HasPrefix(line, "---") && strings.Contains(line, " Captured "); p.captured {
		s.note(strings.Trim(line, "-"))
		return
	}
	if frame := pytestFrame().FindStringSubmatch(line); frame != nil {
		s.blame(p.at(frame[1:3]))
	} else if frame := pythonFrame().FindStringSubmatch(line); frame != nil {
		s.blame(p.at(frame[1:]))
	} else if text, ok := strings.CutPrefix(line, "E "); ok {
		if text = strings.TrimSpace(text); s.Message == "" || pythonError().MatchString(text) {
			s.Message = text
		}
	}
	if !strings.HasPrefix(line, "    ") {
		s.note(line)
	}
}

func (p *pytestRun) finish() *session {
	s := new(p.listed)
	listed := map[Status]bool{}
	for _, found := range s.results {
		listed[found.Status] = true
	}
	onlyVerbose := slices.DeleteFunc(p.verbose.results, func(v *result) bool { return listed[v.Status] })
	s.results = append(s.results, onlyVerbose...)
	for _, found := range s.results {
		if sections := p.sections[found.heading]; found.Status == Failed && len(sections) > 0 {
			found.at, found.lines = sections[0].at, sections[0].lines
			found.Message, p.sections[found.heading] = cmp.Or(sections[0].Message, found.Message), sections[1:]
		}
	}
	return s
}
