package finding

import (
	"cmp"
	"fmt"
	"strings"

	"tenon/internal/api"
	"tenon/internal/words"
)

// maxNameRunes keeps a headline to one line, whatever a test or a command is called.
const maxNameRunes = 60

func (f Finding) headline() string {
	switch f.Outcome {
	case api.OutcomePassed:
		if f.Caveat != "" {
			return "Passed, but " + f.Caveat
		}
		return joined("Passed", f.gain())
	case api.OutcomeNoNewFailures:
		known := count(f.KnownFailures, 0) + " failed already"
		if f.Caveat != "" {
			return joined("No new failures, but "+f.Caveat, known)
		}
		return joined("No new failures", known)
	case api.OutcomeBroken:
		if len(f.NewFailures) == 0 {
			return joined("Breaks the check", f.Cause)
		}
		return "Breaks " + Names(f.NewFailures)
	case api.OutcomeFailing:
		return joined("Failing", cmp.Or(f.Cause, f.failures()))
	case api.OutcomeStale:
		return "Not tested since the files changed"
	}
	if f.Cause != "" {
		return "Not tested: " + f.Cause
	}
	return "Not tested"
}

// gain is what a pass shows that the change achieves, or "".
func (f Finding) gain() string {
	switch {
	case len(f.Proven) == 1:
		return "1 new test fails without the fix"
	case len(f.Proven) > 1:
		return words.Count(len(f.Proven), "new test") + " fail without the fix"
	case len(f.Fixed) > 0:
		return "fixes " + Names(f.Fixed)
	}
	return ""
}

func (f Finding) failures() string {
	switch {
	case len(f.NewFailures) > 0:
		return Names(f.NewFailures)
	case len(f.KnownFailures) > 0:
		return Names(f.KnownFailures) + ", as without the change"
	}
	return Short(f.Command)
}

func joined(first, second string) string {
	if second == "" {
		return first
	}
	return first + " · " + second
}

// Names gives the first of some tests, and counts the rest.
func Names(tests []api.Test) string {
	if len(tests) == 1 {
		return Short(tests[0].Name)
	}
	return fmt.Sprintf("%s and %s more", Short(tests[0].Name), count(tests, 1))
}

// count numbers the tests after the first few, allowing for a list that was cut.
func count(tests []api.Test, after int) string {
	if len(tests) >= MaxListed {
		return fmt.Sprint("at least ", len(tests)-after)
	}
	return fmt.Sprint(len(tests) - after)
}

// Short cuts a name to fit in a line.
func Short(name string) string {
	first, _, more := strings.Cut(strings.TrimSpace(name), "\n")
	if runes := []rune(first); more || len(runes) > maxNameRunes {
		return string(runes[:min(len(runes), maxNameRunes)]) + "…"
	}
	return first
}

// Quote spells a command for a sentence.
func Quote(command string) string {
	first, _, more := strings.Cut(strings.TrimSpace(command), "\n")
	if more {
		first += " …"
	}
	return "`" + first + "`"
}
