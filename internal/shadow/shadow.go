// Package shadow runs commands on a changeset's view of the files without touching the real ones. It holds what
// the overlay and the copy have in common: their interface, the choice between them, what becomes of a command's
// writes, and the rule for modification times.
package shadow

import (
	"context"
	"io"

	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/workspace"
)

// Backend is one kind of shadow.
type Backend interface {
	// Where says how well this kind confines a command, which decides whether the person is asked.
	Where() policy.Where
	// Probe says why this kind can't work on the project, if it can't. It may write in the empty folder dir.
	Probe(ctx context.Context, layout *Layout, dir string) error
	// Open makes a shadow that keeps its files in the empty folder dir. It leaves slow work to Prepare.
	Open(layout *Layout, dir string) (Shadow, error)
}

// Shadow is where one changeset's commands run. Calls to Prepare come one at a time, and unless a run is a Job,
// the next one waits for its Finish. Close comes after every Finish. One that is quicker to make again than to
// clean has a method Used() bool, and is thrown away, in place of a call to DropOutput, when that is true.
type Shadow interface {
	// Prepare brings the shadow into line with a run's inputs, for one command.
	Prepare(ctx context.Context, inputs *RunInputs) (Run, error)
	// DropOutput forgets what commands have left.
	DropOutput()
	io.Closer
}

// Run is a shadow made ready for one command.
type Run interface {
	// Start starts a command that is written for the real tree. Output that names the shadow's own paths is
	// turned back to name the real ones, and the last of it may be held until Finish.
	Start(ctx context.Context, command runner.Command) (*runner.Process, error)
	// Finish collects what the command wrote. It is called once: after the process has ended, or Start has failed.
	Finish(ctx context.Context) (Outcome, error)
}

// Mode says what becomes of a command's writes.
type Mode int

const (
	// Capture returns what belongs in the changeset and keeps ignored output for later commands.
	Capture Mode = iota
	// Discard reports the writes as Capture does, but none is staged, and later commands see none.
	Discard
	// Job is Discard for a command that runs beside later ones, and keeps the view that it started with.
	Job
)

// RunInputs is what one command is to see.
type RunInputs struct {
	*Layout
	Mode Mode
	// Files is the disk, and Overrides what the view has in its place. Their paths are relative to the root.
	Files     *workspace.Files
	Overrides []workspace.Content
	// Withheld lists the private files and folders to hide, and Exposed those granted. Both are relative to the root,
	// so those elsewhere in the repository start with "..".
	Withheld, Exposed []string
	// Revealed lists the granted files outside the root, which are to be readable even if they are Credentials.
	Revealed []string
	// Network puts the command on the machine's own network. Without it, Ports on its loopback can be reached.
	Network bool
	Ports   []int
	// Env is the command's environment, which says where its home and caches are.
	Env []string
}

// Outcome is what a command did to its shadow.
type Outcome struct {
	// Writes are for the changeset, in the form that Changeset.Capture takes.
	Writes []workspace.Content
	// InGit and AboveRoot list, relative to the top, the writes that were dropped for where they lie.
	InGit, AboveRoot []string
	// Skipped lists other dropped writes, as "path: why".
	Skipped []string
	// Notes go in the result.
	Notes []string
	// Doubt says why the run proves nothing about the view, if that is so.
	Doubt string
	// Offline says that the command had no network but the shadow's own loopback.
	Offline bool
}
