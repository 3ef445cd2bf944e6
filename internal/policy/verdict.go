package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/paths"
)

// Action is what to do with a line.
type Action int

const (
	// Deny refuses the line without asking.
	Deny Action = iota
	// AlwaysAsk needs an answer to this very run: no list, plan or earlier answer stands in for it.
	AlwaysAsk
	// Ask needs the person's consent.
	Ask
	// Allow lets the line run.
	Allow
)

// Verdict is policy's answer about a line.
type Verdict struct {
	Action Action
	// Reason is a sentence that says why the line isn't allowed.
	Reason string
	// Commands are the simple commands that made it ask, for an "always" answer to remember.
	// There are none if remembering couldn't spare the question.
	Commands []string
}

var reasons = map[string]string{
	"live":    "It would run on your real files and network.",
	"network": "It would run in the shadow, on your network.",
	"copy":    "It would run in a copy of the project, with your network and what you can read.",
}

// Judge gives the verdict on running the line in a place.
func (l *Line) Judge(place Place, rules Rules) Verdict {
	if reason := l.refusal(place); reason != "" {
		return Verdict{Action: Deny, Reason: reason}
	}
	denyRule, denied := catching(rules.Deny, l.commands)
	askRule, asked := catching(rules.Ask, l.commands)
	switch {
	case denied == yes:
		return verdictf(Deny, "shell.deny lists %q.", denyRule)
	case l.runsDownload:
		return verdictf(AlwaysAsk, "It runs a download as code, which asks every time.")
	case asked == yes:
		return verdictf(AlwaysAsk, "shell.ask lists %q, which asks every time.", askRule)
	case place.Where == UnconfinedCopy && l.namesRoot(place):
		return verdictf(AlwaysAsk,
			"It names the project's real folder, and nothing here stops it from changing your files.")
	case place.Way() == "overlay":
		return Verdict{Action: Allow}
	case denied == maybe:
		return verdictf(AlwaysAsk, "It may turn out to be %q, which shell.deny lists.", denyRule)
	case asked == maybe:
		return verdictf(AlwaysAsk, "It may turn out to be %q, which shell.ask lists.", askRule)
	case l.unresolved != "":
		return verdictf(Ask, "%s Tenon can't tell what it does: %s.", place.reason(), l.unresolved)
	}
	if commands := l.uncovered(place, rules); len(commands) > 0 {
		return Verdict{Action: Ask, Reason: place.reason(), Commands: commands}
	}
	return Verdict{Action: Allow}
}

func verdictf(action Action, format string, args ...any) Verdict {
	return Verdict{Action: action, Reason: fmt.Sprintf(format, args...)}
}

func (p Place) reason() string {
	if p.Where == UnconfinedCopy {
		return reasons[p.Way()] + " Nothing on this machine stops it from writing outside the copy."
	}
	return reasons[p.Way()]
}

// refusal says why the line can never run, or "".
func (l *Line) refusal(place Place) string {
	if l.tooComplex {
		return fmt.Sprintf("It is too much to judge: the limits are %d KiB, %d levels of nesting and %d inner "+
			"shells. Use write_file for long text.",
			maxLine>>10, maxDepth, maxScripts)
	}
	if l.forkBomb {
		return "It is a fork bomb, which Tenon never allows."
	}
	for c := range everyCommand(l.commands) {
		if danger := place.danger(c); danger != "" {
			return fmt.Sprintf("`%.80s` %s, which Tenon never allows.", c, danger)
		}
	}
	return ""
}

// uncovered spells the simple commands that nothing allows.
func (l *Line) uncovered(place Place, rules Rules) []string {
	inCopy := place.Way() == "copy"
	onlyMoves := all(l.commands, place.staysInside)
	var commands []string
	for _, c := range l.commands {
		switch {
		case !onlyMoves && place.staysInside(c):
		case rules.allows(c):
		case inCopy && rules.inToolchain(c):
		case inCopy && place.Where == ConfinedCopy && place.isHarmlessLook(c):
		case rules.Remembered != nil && rules.Remembered(c.String()):
		default:
			commands = append(commands, c.String())
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}

// staysInside reports whether c is a cd to a folder of the workspace, which does no more than the cwd argument.
func (p Place) staysInside(c *command) bool {
	target, ok := cdTarget(c)
	if !ok || !c.unadorned() || !c.fromPath() || !target.exact() || target.text == "-" {
		return false
	}
	leavesCopy := (p.Where == ConfinedCopy || p.Where == UnconfinedCopy) && strings.IndexAny(target.text, "/~") == 0
	return !leavesCopy && paths.Contains(p.Root, p.resolve(c.dir, target.text))
}

// namesRoot reports whether the line names the workspace's real folder, by which a command in a copy reaches the real
// tree.
func (l *Line) namesRoot(place Place) bool {
	if place.Root == "" {
		return false
	}
	root := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(place.Root, "\uFFFD")) + `($|[^\w.-]|\.($|\W))`)
	return root.MatchString(l.text) || anyCommand(l.commands, func(c *command) bool {
		return slices.ContainsFunc(slices.Concat(c.assigns, c.words, c.reads, c.writes), func(w word) bool {
			name := w.text[strings.IndexByte(w.text, '=')+1:]
			isAbsolute := strings.IndexAny(joinDir(c.dir, name), "/~") == 0
			return root.MatchString(w.text) || isAbsolute && paths.Contains(place.Root, place.resolve(c.dir, name))
		})
	})
}
