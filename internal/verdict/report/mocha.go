package report

import (
	"strings"

	"tenon/internal/lazy"
)

var (
	mochaCount   = lazy.Regexp(`^  (\d+) (passing|pending|failing)(?: \(\w+\))?$`)
	mochaSection = lazy.Regexp(`^  \d+\) (.*)`)
	mochaHook    = lazy.Regexp(`"(before|after) (all|each)" hook`)
)

// mocha reads the counts and the failures that end the output of most of its reporters. It names no files.
func mocha(r *reading) sessions {
	var all sessions
	var failure *result
	naming := false // a failure's name runs over several lines, and ends with a colon
	for _, line := range r.lines {
		if match := mochaCount().FindStringSubmatch(line); match != nil {
			if match[2] == "passing" {
				all.next()
			}
			all.current().addCount(number(match[1]), match[2])
			all.current().ended, failure = true, nil
			continue
		}
		s := all.current()
		if match := mochaSection().FindStringSubmatch(line); match != nil && len(s.results) < s.failed {
			failure, naming, line = s.add("", "", Failed), true, match[1]
		}
		switch {
		case failure == nil:
		case naming:
			naming = !strings.HasSuffix(line, ":") && len(failure.Name) < maxLine
			failure.Name = strings.TrimSpace(failure.Name + " " + strings.TrimSpace(strings.TrimSuffix(line, ":")))
			// A hook that fails takes the rest of its group with it.
			s.stopped = s.stopped || mochaHook().MatchString(line)
		case line == "" || line[0] == ' ':
			readJSFailure(r, failure, line)
		}
	}
	return all
}
