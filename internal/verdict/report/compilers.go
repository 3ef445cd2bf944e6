package report

import (
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/internal/policy"
)

var (
	goError        = lazy.Regexp(`^(?:vet: )?(\S[^:]*\.go):(\d+):(\d+): (.*)`)
	tscError       = lazy.Regexp(`^(\S.*?\.(?:[cm]?[jt]sx?|vue))[(:](\d+)[,:](\d+)(?:\):| -) error (TS\d+: .*)`)
	rustDiagnostic = lazy.Regexp(`^(error|warning)(?:\[\w+\])?: (.*)`)
	rustSpot       = lazy.Regexp(`^ *--> (.+):(\d+):(\d+)$`)
	javacError     = lazy.Regexp(`^(?:\[ERROR\] )?(/.+\.java):(?:\[(\d+),(\d+)\]|(\d+):)(?: error:)? (.*)`)
	gccDiagnostic  = lazy.Regexp(`^(\S[^:]*\.(?i:c|h|cc|hh|cpp|hpp|cxx|m|mm|inc|s)):` +
		`(\d+):(?:(\d+):)? (?:fatal )?(error|warning): (.*)`)
	makeFolder = lazy.Regexp("^g?make(?:\\[\\d+\\])?: Entering directory [`'](/.+)'$")
)

// compilation is one compiler's errors and warnings.
type compilation struct {
	*reading
	seen     map[Failure]bool
	warnings int
}

func readCompilers(r *reading) {
	for _, compiler := range []struct {
		name string
		read func(*compilation)
	}{{"go build", goBuild}, {"cargo build", cargoBuild}, {"javac", javac}, {"gcc", gcc}} {
		c := compilation{reading: r, seen: map[Failure]bool{}}
		compiler.read(&c)
		summary := describe(compiler.name, count{len(c.seen), "error(s)"}, count{c.warnings, "warning(s)"})
		if summary != "" {
			r.compilers = append(r.compilers, summary)
		}
	}
}

// fail records an error once, though a tool may repeat it. Place is its file, line and column, and explanation the
// lines that follow it.
func (c *compilation) fail(place []string, message string, explanation []string, likelier ...string) {
	key := Failure{place[0], number(place[1]), number(place[2]), message}
	if c.seen[key] {
		return
	}
	c.seen[key] = true
	if len(c.errors) < maxFailures {
		at := c.at(place, likelier...)
		test := Test{Name: c.file(place[0]), Status: Failed, NoLoad: true, Message: message}
		c.errors = append(c.errors, &result{Test: test, at: at, lines: explanation, isCompileError: true})
	}
}

// paragraph is the start of lines, up to one that is empty.
func paragraph(lines []string) []string {
	lines = lines[:min(len(lines), 20)]
	if end := slices.Index(lines, ""); end >= 0 {
		return lines[:end]
	}
	return lines
}

func goBuild(c *compilation) {
	for _, line := range c.lines {
		if !strings.Contains(line, ".go:") {
			continue
		}
		if match := goError().FindStringSubmatch(line); match != nil {
			c.fail(match[1:4], match[4], nil)
		}
	}
}

func cargoBuild(c *compilation) {
	for i := 1; i < len(c.lines); i++ {
		if !strings.Contains(c.lines[i], "--> ") {
			continue
		}
		at := rustSpot().FindStringSubmatch(c.lines[i])
		if at == nil {
			continue
		}
		diagnostic := rustDiagnostic().FindStringSubmatch(c.lines[i-1])
		if diagnostic != nil && diagnostic[1] == "error" {
			c.fail(at[1:], diagnostic[2], paragraph(c.lines[i-1:]))
		} else if diagnostic != nil {
			c.warnings++
		}
	}
}

func javac(c *compilation) {
	for i, line := range c.lines {
		if !strings.Contains(line, ".java:") || strings.Contains(line, ": warning: ") {
			continue
		}
		if match := javacError().FindStringSubmatch(line); match != nil {
			message := match[5]
			for _, next := range c.lines[i+1 : min(i+4, len(c.lines))] {
				if _, symbol, ok := strings.Cut(next, "  symbol: "); ok && message == "cannot find symbol" {
					message += ": " + strings.TrimSpace(symbol)
				}
			}
			c.fail([]string{match[1], match[2] + match[4], match[3]}, message, nil)
		}
	}
}

// gcc reads clang's output too. Make says which folder it is in on standard output, which may not be in step
// with standard error, so a folder that it has left still counts, after the later ones.
func gcc(c *compilation) {
	var entered []string
	for _, line := range c.lines {
		if !strings.Contains(line, ": ") {
			continue
		}
		if match := makeFolder().FindStringSubmatch(line); match != nil {
			entered = slices.Insert(entered[:min(len(entered), maxFolders)], 0, match[1])
		} else if !strings.Contains(line, "error: ") && !strings.Contains(line, "warning: ") {
			continue
		} else if match := gccDiagnostic().FindStringSubmatch(line); match != nil && match[4] == "error" {
			c.fail(match[1:4], match[5], nil, entered...)
		} else if match != nil {
			c.warnings++
		}
	}
}

// tsc reports all its errors and is often a step of a check, so each error is read as a failed test of its file.
func tsc(r *reading) sessions {
	s := &session{}
	isTsc := func(step policy.Step) bool { return step.Program == "tsc" }
	if r.run.ExitCode == 0 && !slices.ContainsFunc(r.steps, isTsc) {
		return nil // any errors are some that a test provoked
	}
	for _, line := range r.lines {
		if !strings.Contains(line, " error TS") {
			continue
		}
		if match := tscError().FindStringSubmatch(line); match != nil {
			s.add(r.file(match[1]), oneLine(match[4]), Failed).at = r.at(match[1:4])
			s.errors, s.ended = s.errors+1, true
		}
	}
	return sessions{s}
}
