package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/internal/policy"
	"tenon/internal/runner/output"
)

var (
	// A test's own output may lack a final newline, so go test's lines can start anywhere.
	goEvent   = lazy.Regexp(`=== (RUN|CONT|NAME|PAUSE) +(\S*)$`)
	goVerdict = lazy.Regexp(`--- (FAIL|PASS|SKIP): (\S+) \(-?[\d.]+s\)$`)
	goMessage = lazy.Regexp(`^( +)(\S+\.go):(\d+): ?(.*)`)
	goFrame   = lazy.Regexp(`^\t(/.+\.go):(\d+)`)
	goPackage = lazy.Regexp(`^(ok  |FAIL|\?   )\t(\S+)(.*)`)
	goEnd     = lazy.Regexp(`(FAIL|PASS)$`)
	goModule  = lazy.Regexp(`(?m)^module\s+"?([^\s"]+)`)
	goTestFun = lazy.Regexp(`(?m)^func (Test\w*)\(\w+ \*testing\.T\)`)

	goStatuses = map[string]Status{"FAIL": Failed, "PASS": Passed, "SKIP": Skipped}
)

// goCase is a test of the package being read. Only its verdict says whether what it logged is a failure, and only
// the package's last line says which folder a bare file name is in.
type goCase struct {
	result
	file, line      string
	started, paused bool
}

// goPackageRun is the state of reading one package's output.
type goPackageRun struct {
	cases   []*goCase
	byName  map[string]*goCase
	current *goCase
	// outside takes what is printed outside any test.
	outside goCase
	// verbose is set if tests announce themselves, and ended once the test program has given its own verdict.
	verbose, ended, panicked bool
	// saidFail is set if that verdict was a failure.
	saidFail bool
	// running is the latest test to start, until it ends, and runsUntil the line of its end, if that has been found.
	running   string
	runsUntil int
}

func goTest(r *reading) sessions {
	s := &session{more: []count{{0, "package(s) failed"}, {0, "package(s) passed"}}}
	p := &goPackageRun{}
	verbose := r.showsEachGoTest()
	for i, line := range r.lines {
		match := goPackage().FindStringSubmatch(line)
		switch {
		case match != nil && !p.goesOn(r.lines, i):
			p.verbose = p.verbose || verbose
			p.finish(r, s, match[1], match[2], match[3])
			p, s.ended = &goPackageRun{}, true
		case line == "FAIL" && len(p.cases) == 0 && i > 0 && goPackage().MatchString(r.lines[i-1]):
			s.failedRuns++
		default:
			p.read(r, line, r.lines[i+1:])
		}
	}
	if len(p.cases) > 0 {
		p.record(r, s, "")
		s.stopped = true
	}
	if s.failedRuns > 0 && !s.hasFailure() { // a filter has dropped the package that failed
		s.errors++
	}
	return sessions{s}
}

// showsEachGoTest reports whether a package that names no tests has run none, as when its init exits.
func (r *reading) showsEachGoTest() bool {
	steps := slices.DeleteFunc(slices.Clone(r.steps), func(s policy.Step) bool {
		return s.Program != "go" || runnerOf(s) == nil
	})
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(s policy.Step) bool {
		return !slices.Contains(s.Args, "-v") && !slices.Contains(s.Args, "-json")
	}) && !r.isFiltered() && !output.HasGap(r.run.Output)
}

// goesOn reports whether the running test ends after a line. If so, it printed what looks like its package's end.
func (p *goPackageRun) goesOn(lines []string, at int) bool {
	for i := at + 1; p.running != "" && p.runsUntil < at && i < len(lines); i++ {
		if strings.Contains(lines[i], "=== ") {
			break
		}
		if strings.HasPrefix(lines[i], "--- ") && strings.Contains(lines[i], ": "+p.running+" (") {
			p.runsUntil = i
		}
	}
	return p.runsUntil > at
}

func (p *goPackageRun) named(name string) *goCase {
	if p.byName == nil {
		p.byName = map[string]*goCase{}
	}
	if p.byName[name] == nil {
		p.byName[name] = &goCase{result: result{Test: Test{Name: name}, uncounted: strings.Contains(name, "/")}}
		p.cases = append(p.cases, p.byName[name])
	}
	return p.byName[name]
}

func (p *goPackageRun) read(r *reading, line string, after []string) {
	if strings.Contains(line, "=== ") {
		if match := goEvent().FindStringSubmatch(line); match != nil {
			if p.current, p.ended = nil, false; match[2] != "" {
				p.current = p.named(match[2])
				p.current.started, p.current.paused, p.verbose = true, match[1] == "PAUSE", true
				p.running, _, _ = strings.Cut(match[2], "/")
			}
			return
		}
	}
	if strings.Contains(line, "--- ") {
		if match := goVerdict().FindStringSubmatch(line); match != nil {
			if p.verbose && p.byName[match[2]] == nil {
				return // a test printed it
			}
			if match[2] == p.running {
				p.running = ""
			}
			if p.current, p.ended = p.named(match[2]), false; p.current.Status != Failed {
				p.current.Status = goStatuses[match[1]]
			}
			return
		}
	}
	if len(p.cases) > 0 && !p.panicked && goEnd().MatchString(line) {
		p.ended, p.saidFail, p.current = true, line == "FAIL", nil
		return
	}
	p.readOutput(r, cmp.Or(p.current, &p.outside), line, after)
}

func (p *goPackageRun) readOutput(r *reading, c *goCase, line string, after []string) {
	switch {
	case strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: "):
		c.Message, _, _ = strings.Cut(line, " [recovered")
		p.panicked, c.file = true, ""
		c.note(line)
	case p.panicked && !strings.HasPrefix(line, " "):
		if frame := goFrame().FindStringSubmatch(line); frame != nil && r.at(frame[1:]).found() {
			c.blameFirst(r.at(frame[1:]))
			c.note(frame[0])
		}
	default:
		if match := goMessage().FindStringSubmatch(line); match != nil {
			// A failure is usually the last thing that a test logs.
			c.file, c.line, c.Message = match[2], match[3], match[4]+continuation(after, match[1]+"    ")
		}
		if len(c.lines) < 100 {
			c.lines = append(c.lines, line) // not note, whose filter would cost every passing test
		}
	}
}

// continuation joins the lines with which a message goes on, which are indented further.
func continuation(lines []string, indent string) string {
	var text strings.Builder
	for _, line := range lines[:min(len(lines), 8)] {
		if !strings.HasPrefix(line, indent) || goMessage().MatchString(line) || goVerdict().MatchString(line) {
			break
		}
		text.WriteString(" " + line)
	}
	return text.String()
}

func (p *goPackageRun) finish(r *reading, s *session, status, importPath, rest string) {
	switch {
	case status == "?   " || strings.Contains(rest, "[no tests to run]"):
	case status == "ok  " && p.ended && p.saidFail && p.verbose && len(p.innermostFailures()) > 0:
		s.more[0].n++ // its TestMain dropped the result
		p.record(r, s, importPath)
	case status == "ok  ":
		// Whatever looks like a failure in a package that passed is something that its tests printed.
		p.cases = slices.DeleteFunc(p.cases, func(c *goCase) bool { return c.Status == Failed || c.Status == "" })
		p.record(r, s, importPath)
		if !p.verbose || slices.ContainsFunc(p.cases, func(c *goCase) bool { return c.Status == Passed }) {
			s.more[1].n++
		}
		s.uncountedPasses = s.uncountedPasses || !p.verbose
	case strings.HasSuffix(rest, " failed]"):
		s.more[0].n++
		unbuilt := s.addUnloaded(importPath)
		unbuilt.Message, unbuilt.isCompileError = strings.Trim(rest, " []"), true
		explainUnbuilt(r, unbuilt, importPath)
	default:
		s.more[0].n++
		p.finishFailed(r, s, importPath)
		return
	}
	s.finished = append(s.finished, importPath)
}

func (p *goPackageRun) finishFailed(r *reading, s *session, importPath string) {
	for _, c := range p.cases {
		if c.Status == "" && !c.paused && !p.ended {
			c.Status = Failed // it was running when the program died
		}
	}
	if !slices.ContainsFunc(p.cases, func(c *goCase) bool { return c.Status == Failed }) {
		p.outside.Name, p.outside.Status, p.outside.uncounted = importPath, Failed, true
		p.outside.say("the test program failed outside any test")
		p.cases, p.ended = append(p.cases, &p.outside), false
	}
	p.record(r, s, importPath)
	if !p.ended {
		s.stopped, s.crashed = true, append(s.crashed, p.innermostFailures()...)
		return
	}
	s.finished = append(s.finished, importPath)
	s.uncountedPasses = s.uncountedPasses || !p.verbose && p.hasOtherTests(r, importPath)
}

// innermostFailures names the failed tests that have no failed subtest.
func (p *goPackageRun) innermostFailures() (names []string) {
	parents := p.parentsOfFailures()
	for _, c := range p.cases {
		if c.Status == Failed && c != &p.outside && !parents[c.Name] {
			names = append(names, c.Name)
		}
	}
	return names
}

func (p *goPackageRun) parentsOfFailures() map[string]bool {
	parents := map[string]bool{}
	for _, c := range p.cases {
		for name := path.Dir(c.Name); c.Status == Failed && name != "." && name != "/"; name = path.Dir(name) {
			parents[name] = true
		}
	}
	return parents
}

// hasOtherTests reports whether the package declares a test that didn't fail. Without -v, go test doesn't say.
func (p *goPackageRun) hasOtherTests(r *reading, importPath string) bool {
	folders := r.packageFolders(importPath)
	if len(folders) == 0 || r.files == nil {
		return false
	}
	dir := strings.TrimPrefix(strings.TrimPrefix(folders[0]+"/.", r.root), "/")
	for _, name := range r.files.Names(path.Clean(dir)) {
		if !strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, _ := r.files.Text(path.Join(dir, name))
		for _, match := range goTestFun().FindAllStringSubmatch(text, -1) {
			if p.byName[match[1]] == nil {
				return true
			}
		}
	}
	return false
}

// record adds the package's tests to the session. A test that only failed because its subtests did is left to them.
func (p *goPackageRun) record(r *reading, s *session, importPath string) {
	parents := p.parentsOfFailures()
	var folders []string
	for _, c := range p.cases {
		if !c.uncounted {
			s.addCount(1, string(c.Status))
		}
		if c.Status == "" || c.Status == Failed && parents[c.Name] && c.Message == "" {
			continue
		}
		if c.Status == Failed && c.file != "" {
			if folders == nil {
				folders = r.packageFolders(importPath)
			}
			c.blame(r.at([]string{c.file, c.line}, folders...))
		}
		c.File = importPath
		s.results = append(s.results, &c.result)
	}
}
