package verdict

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/shadowrun"
	"tenon/internal/shadowrun/blocked"
	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
	"tenon/internal/words"
)

// warn adds a warning. The first caveat is the one that the headline gets.
func warn(found *finding.Finding, warning api.Warning, caveat string) {
	if slices.ContainsFunc(found.Warnings, func(other api.Warning) bool { return other.Message == warning.Message }) {
		return
	}
	found.Warnings = append(found.Warnings, warning)
	if found.Caveat == "" {
		found.Caveat = caveat
	}
}

func warnIfNarrow(found *finding.Finding) {
	if found.Role != finding.StandIn || found.Outcome == api.OutcomeUntested {
		return
	}
	message := fmt.Sprintf("Only %s ran, which may not be all the tests. Set task.check to what runs them all.",
		finding.Quote(found.Command))
	warn(found, api.Warning{Kind: api.Narrow, Message: message}, "only "+finding.Short(found.Command)+" ran")
}

// warnIfUncovered is for a detected check, which is that of only one of a repository's projects.
func warnIfUncovered(found *finding.Finding, files toolchain.Files, change *change) {
	name, line := toolchain.Uncovered(files, found.Command, change.paths)
	if name == "" {
		return
	}
	message := fmt.Sprintf("%s doesn't test %s, as %s would. Set task.check to what runs all the tests.",
		finding.Quote(found.Command), name, finding.Quote(line))
	warn(found, api.Warning{Kind: api.Narrow, Path: name, Message: message}, "it doesn't test "+finding.Short(name))
}

// warnIfFlaky looks for an earlier run, on the same content, that disagrees with this one. A pass in the
// model's shadow may be owed to what that held, so it counts only if the shadow was clean then, or isTidy now.
func (j *Judge) warnIfFlaky(found *finding.Finding, now *cell, isTidy bool) {
	isSound := func(c *cell) bool { return c.exit.Finished() && c.doubt == "" && c.lacked.Lacked == "" }
	if now.content == "" || !isSound(now) {
		return
	}
	for _, other := range j.Memory.all(func(c *cell) bool {
		return c != now && c.setting == now.setting && c.network == now.network && isSound(c)
	}) {
		names := flipped(other, now)
		if other.clean || isTidy && len(other.extra) == 0 {
			names = append(names, flipped(now, other)...)
		}
		if len(names) > 0 {
			message := words.Some(names, 3) + " both failed and passed on the same files."
			warn(found, api.Warning{Kind: api.Flaky, Message: message}, finding.Short(names[0])+" is flaky")
			return
		}
	}
}

// flipped names what failed in one run and passed in another.
func flipped(failed, passed *cell) (names []string) {
	sameTests := failed.command == passed.command && failed.cwd == passed.cwd && failed.picked == passed.picked
	failures := failed.report.Failing()
	if len(failures) == 0 && sameTests && failed.clean && failed.failed() && passed.passed() {
		return []string{finding.Quote(failed.command)}
	}
	for _, test := range failures {
		isNamed := len(passed.byName()[test.Name]) > 0
		if !test.NoLoad && (sameTests || isNamed) && passed.statusOf(test) == report.Passed {
			names = append(names, test.Name)
		}
	}
	return names
}

// leftovers names what the model's shadow holds and an apply won't carry, if that could explain a failure.
func (e *experiment) leftovers(ctx context.Context, s *subject, now *cell) []string {
	if !now.failed() || now.place != shadowrun.Clean {
		return nil
	}
	extra, err := e.Runner.Shadows.Extra(ctx, s.command.Shadow().Backend, e.Changeset.ID())
	e.warn("listing what the model's shadow holds", err)
	return extra
}

// warnIfLeftBehind looks for signs that a failure is for want of something which only the model's shadow has.
func (e *experiment) warnIfLeftBehind(found *finding.Finding, now *cell, leftovers []string) {
	if !now.failed() {
		return
	}
	missed := slices.DeleteFunc(slices.Clone(leftovers), func(name string) bool { return !now.misses(name) })
	if len(missed) > 0 {
		warn(found, leftBehind(missed), "")
		return
	}
	for _, own := range e.Memory.all(func(c *cell) bool {
		return c.changesetID == now.changesetID && c.place == shadowrun.Working && !c.clean && c.content == now.content
	}) {
		extra := own.extra
		if len(extra) == 0 {
			extra = leftovers
		}
		sameCommand := own.command == now.command && own.cwd == now.cwd
		if len(extra) > 0 && (own.passed() && (sameCommand || own.namesFileOf(now)) || len(flipped(now, own)) > 0) {
			warn(found, leftBehind(extra), "")
			return
		}
	}
}

// namesFileOf reports whether a run's command names a file in which another run has a failure. It must be the last
// word, since what follows a file may pick only some of its tests, as in `cargo test --lib add`.
func (c *cell) namesFileOf(other *cell) bool {
	return slices.ContainsFunc(other.report.Failing(), func(test report.Test) bool {
		return test.File != "" && strings.HasSuffix(c.command, " "+test.File)
	})
}

// misses reports whether a failed run's output complains of a missing file, or of the package that holds it.
func (c *cell) misses(file string) bool {
	if path.IsAbs(file) { // outside the project, its last parts say nothing of what imports it
		return blocked.Misses(c.told, file)
	}
	parts := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	return blocked.Misses(c.told, path.Base(file)) ||
		len(parts) > 1 && blocked.Misses(c.told, path.Join(parts[len(parts)-2:]...)) ||
		slices.ContainsFunc(c.lacked.Causes, func(cause blocked.Cause) bool {
			top, _, _ := strings.Cut(cause.Name, ".")
			return top != "" && slices.Contains(parts, top)
		})
}

func leftBehind(extra []string) api.Warning {
	warning := api.Warning{Kind: api.LeftBehind, Message: "The work relied on something that an apply won't carry"}
	if len(extra) > 0 {
		warning.Message += ", such as " + words.Some(extra, 3)
	}
	warning.Message += "."
	return warning
}
