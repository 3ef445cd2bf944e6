package report

import (
	"regexp"
	"slices"
	"strings"
)

var (
	rustDiagnostic = regexp.MustCompile(`^(error|warning)(?:\[\w+\])?: (.*)`)
	rustSpot       = regexp.MustCompile(`^ *--> (.+):(\d+):(\d+)$`)
	rustSection    = regexp.MustCompile(`^---- (.+) stdout ----$`)
	rustPanic      = regexp.MustCompile(`^thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):(\d+):$`)
	rustCounts     = regexp.MustCompile(`^test result: \w+\. (.*)`)

	gccDiagnostic = regexp.MustCompile(`^(\S[^:]*\.(?i:c|h|cc|hh|cpp|hpp|cxx|m|mm|inc|s)):(\d+):(?:(\d+):)? (?:fatal )?(error|warning): (.*)`)
	makeFolder    = regexp.MustCompile("^g?make(?:\\[\\d+\\])?: Entering directory [`'](/.+)'$")
)

func cargoBuild(r *reading) {
	kinds := map[string]int{}
	for i := 1; i < len(r.lines); i++ {
		at := rustSpot.FindStringSubmatch(r.lines[i])
		if at == nil {
			continue
		}
		if diagnostic := rustDiagnostic.FindStringSubmatch(r.lines[i-1]); diagnostic != nil {
			if kinds[diagnostic[1]]++; diagnostic[1] == "error" {
				r.fail(r.at(at[1:]), diagnostic[2])
			}
		}
	}
	r.summarize("cargo build", count{kinds["error"], "error(s)"}, count{kinds["warning"], "warning(s)"})
}

// cargoTest takes panics only from the sections of failed tests, since a #[should_panic] test prints one too.
func cargoTest(r *reading) {
	var tests tally
	var test string
	inFailures := false
	for i, line := range r.lines {
		if match := rustCounts.FindStringSubmatch(line); match != nil {
			tests.add(match[1])
			test, inFailures = "", false
		} else if line == "failures:" {
			inFailures = true
		} else if match := rustSection.FindStringSubmatch(line); match != nil && inFailures {
			test = match[1]
		} else if match := rustPanic.FindStringSubmatch(line); match != nil && test != "" {
			r.fail(r.at(match[1:]), labelled(test, panicMessage(r.lines[i+1:])))
		}
	}
	r.summarizeTests("cargo test", tests)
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

// gcc reads clang's output too. Make says which folder it is in on standard output, which may not be in step
// with standard error, so a folder that it has left still counts, after the later ones.
func gcc(r *reading) {
	const maxFolders = 32
	kinds := map[string]int{}
	var entered []string
	for _, line := range r.lines {
		if match := makeFolder.FindStringSubmatch(line); match != nil {
			entered = slices.Insert(entered[:min(len(entered), maxFolders)], 0, match[1])
		} else if !strings.Contains(line, "error: ") && !strings.Contains(line, "warning: ") {
			continue
		} else if match := gccDiagnostic.FindStringSubmatch(line); match != nil {
			if kinds[match[4]]++; match[4] == "error" {
				r.fail(r.at(match[1:4], entered...), match[5])
			}
		}
	}
	r.summarize("gcc", count{kinds["error"], "error(s)"}, count{kinds["warning"], "warning(s)"})
}
