package verdict

import (
	"fmt"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/shadowrun"
)

// maxDescribed is the most tests of one list that a description names.
const maxDescribed = 20

// Describe is the evidence as text, without the check's output.
func Describe(evidence api.Evidence) string {
	label := "Failures"
	if evidence.Outcome == api.OutcomeBroken {
		label = "Failures that aren't there without the change"
	}
	lines := slices.Concat(
		[]string{evidence.Summary(), evidence.Detail},
		describeTests(label, evidence.NewFailures),
		describeTests("Failures that are there without the change too", evidence.KnownFailures),
	)
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func describeTests(label string, tests []api.Test) []string {
	if len(tests) == 0 {
		return nil
	}
	lines := []string{label + ":"}
	for _, test := range tests[:min(len(tests), maxDescribed)] {
		line := "  " + test.Name
		if test.Path != "" {
			line += strings.TrimSuffix(fmt.Sprintf(" at %s:%d", test.Path, test.Line), ":0")
		}
		lines = append(lines, strings.TrimSuffix(line+": "+test.Message, ": "))
	}
	if more := len(tests) - maxDescribed; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

// news is what the model should be sent back with, or "" if the verdict tells it nothing that it doesn't know.
func (e *experiment) news(evidence api.Evidence) string {
	id := e.Changeset.ID()
	sawItFail := e.Memory.latest(func(c *cell) bool {
		return c.changesetID == id && c.byModel && c.place == shadowrun.Working && c.content == e.content &&
			c.command == evidence.Command && c.failed()
	}) != nil
	isLeftBehind := slices.ContainsFunc(evidence.Warnings, func(w api.Warning) bool { return w.Kind == api.LeftBehind })
	var advice string
	switch {
	case evidence.Outcome == api.OutcomeNoNewFailures && !isLeftBehind:
		if !e.Memory.hear(id, namesOf(evidence.KnownFailures)...) {
			return ""
		}
		return fmt.Sprintf("Tenon ran %s with and without your changes.\n%s\n\n"+
			"If your task was to fix one of these, fix it. Otherwise leave them alone, and finish.",
			finding.Quote(evidence.Command), Describe(evidence))
	case isLeftBehind:
		advice = "Your own runs had files or jobs that this one lacks: ignored files, edits to dependencies and " +
			"servers don't reach the person. Put what is needed in the change, or install it with a command of its own."
	case evidence.Outcome == api.OutcomeBroken && (!sawItFail || len(evidence.NewFailures) > 0):
		advice = "Your changes cause this. Fix the cause, and don't weaken the tests."
	case evidence.Outcome == api.OutcomeUntested && strings.HasSuffix(evidence.Headline, endsEarly):
		advice = "Your changes end the tests early, as by an exit or a crash. Fix the cause."
	case evidence.Outcome == api.OutcomeFailing && !sawItFail:
		advice = "Fix the cause. If your changes are not the cause, say so and stop."
	default:
		return ""
	}
	if !e.Memory.hear(id, e.content+string(evidence.Outcome)) {
		return ""
	}
	e.Memory.hear(id, namesOf(slices.Concat(evidence.NewFailures, evidence.KnownFailures))...)
	printed := evidence.Output
	if c := e.Memory.recordedAs(id, evidence.CheckID); c != nil && c.shows(evidence.NewFailures) {
		printed = strings.Join(slices.Concat([]string{strings.TrimSuffix(c.told, "\n")}, c.lacked.Notes), "\n")
	}
	// The output explains each failure, so the lists need only name them.
	evidence.NewFailures, evidence.KnownFailures = namesOnly(evidence.NewFailures), namesOnly(evidence.KnownFailures)
	return fmt.Sprintf("Tenon ran the tests on your changes in a clean shadow, and they failed.\n%s\n\n$ %s\n%s\n\n%s",
		Describe(evidence), evidence.Command, printed, advice)
}

// shows reports whether a run got as far as some failures, which a run past its end may have found.
func (c *cell) shows(failures []api.Test) bool {
	return len(failures) == 0 || slices.Contains(namesOf(listed(c.report.Failing())), failures[0].Name)
}

func namesOnly(tests []api.Test) (named []api.Test) {
	for _, test := range tests {
		named = append(named, api.Test{Name: test.Name})
	}
	return named
}

func namesOf(tests []api.Test) (names []string) {
	for _, test := range tests {
		names = append(names, test.Name)
	}
	return names
}

// capitalised starts a sentence with a clause, unless that starts with a name.
func capitalised(clause string) string {
	if first, _, _ := strings.Cut(clause, " "); !slices.Contains([]string{"the", "it", "timed", "stopped"}, first) {
		return clause
	}
	return strings.ToUpper(clause[:1]) + clause[1:]
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], "\n")
}
