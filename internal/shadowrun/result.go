package shadowrun

import (
	"path"
	"slices"
	"strings"
	"time"

	"tenon/internal/environ"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadowrun/blocked"
	"tenon/internal/words"
	"tenon/workspace"
)

// interruptedStatus stands in when a command that was ended claims success, as one that traps SIGTERM can.
const interruptedStatus = 128 + 15

// Result is one run of a command.
type Result struct {
	Exit           runner.Exit
	Stdout, Stderr string
	// Took is how long the command itself ran.
	Took time.Duration
	// View is what it ran on, and Staged what it changed there.
	View   *workspace.View
	Staged []string
	// Notes are what Tenon has to say of the run.
	Notes []string
	// Transient is set for a failure of the network that may pass.
	Transient bool
	// Lacked is what the output of a failure says was missing.
	Lacked blocked.Finding
	// InstallKept says that what Command.Install left is now among the changeset's installs.
	InstallKept bool
	// CheckID names the run's record, if it has one.
	CheckID string

	inputs  *shadow.RunInputs
	outcome shadow.Outcome
}

// Status is the exit status of a command, and is never 0 for one that didn't come to its own end.
func Status(exit runner.Exit) int {
	if exit.Code == 0 && !exit.Finished() {
		return interruptedStatus
	}
	return exit.Code
}

// Printed is both streams.
func (result *Result) Printed() string {
	return Both(result.Stdout, result.Stderr)
}

// Note adds to the notes.
func (result *Result) Note(lines ...string) {
	result.Notes = addNotes(result.Notes, lines...)
}

// Extra names what the shadow held beyond the files, the hunks and the installs. It is known only with IsCheck.
func (result *Result) Extra() []string {
	return result.outcome.Extra
}

// Committed reports whether the command made a commit, which only its shadow has.
func (result *Result) Committed() bool {
	return result.outcome.Committed
}

// Doubt says why the run may not have been on its view at all, or is "".
func (result *Result) Doubt() string {
	return result.outcome.Doubt
}

// Altered says how the run changed files that it didn't stage, so that its success isn't that of the view, or is "".
func (result *Result) Altered() string {
	if len(result.outcome.AboveRoot) > 0 {
		return "it changed files above the workspace's root, which can't be applied"
	}
	if result.inputs.Mode == shadow.Capture {
		return ""
	}
	changed := slices.DeleteFunc(result.changed(false), func(name string) bool {
		return slices.Contains(selfUpdatingLocks, path.Base(name))
	})
	if len(changed) == 0 {
		return ""
	}
	return "it changed the files that it was testing (" + words.Some(changed, 2) + ")"
}

// selfUpdatingLocks are brought up to date before any test runs, as they would be in the person's tree.
var selfUpdatingLocks = []string{"Cargo.lock", "uv.lock"}

// explain reads a failure's output for what the shadow kept from it.
func (result *Result) explain(c *Command) {
	result.Lacked = blocked.Explain(blocked.Run{
		Command: c.Line, Output: result.Printed(), Offline: result.outcome.Offline, Ports: result.inputs.Ports,
		Hidden: result.inputs.Withheld, Exposed: result.inputs.Exposed, Read: result.read,
		Top: result.inputs.Top, Env: result.inputs.Env, Outside: environ.Env(c.Settings.Environ).List(),
		Sockets: result.inputs.Sockets, Revealed: result.inputs.Revealed,
	})
	if c.choice.Name() == "overlay" {
		result.outcome.Notes = append(result.outcome.Notes, overlayQuirks(result.Printed())...)
	}
}

func (result *Result) read(path string) string {
	if document, err := result.View.Read(path); err == nil {
		return document.Text
	}
	content, _, _ := result.inputs.Files.ReadFile(path, nil, maxSecretsFile)
	return string(content)
}

// quirks are the errors that an overlay gives where the real tree would give none.
var quirks = []struct{ sign, explanation string }{
	{"read-only file system", "In the shadow only the project, temp folders and toolchain caches can be written. " +
		"What must last elsewhere needs live: true."},
	{"cross-device link", "In the overlay shadow, rename(2) can't move a folder that was there before the command, " +
		"and nothing can be linked between the project, caches and /tmp. This is no fault of the code: use mv or cp, " +
		"or the person can set shell.shadow to copy."},
	{"value too large for defined data type", "The overlay shadow can't write a file that belongs to another user or " +
		"group. This is no fault of the code: the person can chown it, or set shell.shadow to copy."},
}

func overlayQuirks(printed string) (explanations []string) {
	printed = strings.ToLower(strings.ReplaceAll(printed, "EXDEV", "cross-device link"))
	for _, quirk := range quirks {
		if strings.Contains(printed, quirk.sign) {
			explanations = append(explanations, quirk.explanation)
		}
	}
	return explanations
}
