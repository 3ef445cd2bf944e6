// Package shadow runs commands on a changeset's view of the files without touching the real ones. It holds what
// every kind of shadow has in common: the interface, the choice between them, a changeset's installs, what becomes
// of a command's writes, and the rule for modification times.
package shadow

import (
	"context"
	"io"
	"iter"
	"time"

	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/shadow/installed"
	"tenon/workspace"
)

// Backend is one kind of shadow.
type Backend interface {
	// Name is the kind's name on the wire.
	Name() string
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
	// Leftovers yields what commands have left since a run Began: in the project, its git folder, the temp folders
	// and, unless they are the real ones, the caches. It may be called beside any other method.
	Leftovers(since time.Time) iter.Seq[Leftover]
	// SaveOutput moves the output that commands have left in the project to a layer. DropOutput must follow.
	SaveOutput(layer *installed.Editor) error
	// DropOutput forgets what commands have left in the project and the temp folders.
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
	// Places says where the command will find things.
	Places() Places
}

// Places are paths as a command in a shadow has them.
type Places struct {
	Top string
	// Temp is a temp folder of the shadow's own, or "". The server finds it at RealTemp.
	Temp, RealTemp string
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
	// Check is Discard, except that ignored output stays for later commands, so that builds are warm.
	Check
)

// LeavesOutput reports whether later commands see the run's ignored output.
func (m Mode) LeavesOutput() bool { return m == Capture || m == Check }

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
	// Writable lists more cache folders, and Sockets the Unix sockets, or folders of them, that can be reached.
	// Their paths are absolute, or start with ~/.
	Writable, Sockets []string
	// Own lists a program's own files and folders outside the project, by absolute paths. What it writes there is real.
	Own []string
	// Unstaged lists patterns, as in a .gitignore at the root, for more writes to treat as ignored output.
	Unstaged []string
	// IsCheck marks a run of the project's check, whose Outcome is to list Extra.
	// IsInstall marks a line that does nothing but install, for Lease.SaveInstall.
	IsCheck, IsInstall bool
	// MayEditCaches marks a line whose writes to the caches needn't be downloads, and so stay in its own shadow.
	MayEditCaches bool

	// Lease.Prepare sets these two. Began is on the clock that dates files.
	Installed installed.Layer
	Began     time.Time
}

// Outcome is what a command did to its shadow.
type Outcome struct {
	// Writes are for the changeset, in the form that Changeset.Capture takes.
	Writes []workspace.Content
	// InGit and AboveRoot list, relative to the top, the writes that aren't staged because of where they lie.
	InGit, AboveRoot []string
	// Reverts are writes with which git threw away the person's uncommitted work. Only if the person agrees are they
	// staged with Writes, and Lease.StageReverts called.
	Reverts []workspace.Content
	// Committed says that the command made a commit, which exists only in the shadow.
	Committed bool
	// Extra names some of what the shadow held before a run with IsCheck, beyond the view, the installs and the
	// output of earlier checks. If it is empty, the run is as good as one in the clean shadow.
	Extra []string
	// Skipped lists other dropped writes, as "path: why".
	Skipped []string
	// Notes go in the result.
	Notes []string
	// Doubt says why the run proves nothing about the view, if that is so.
	Doubt string
	// Offline says that the command had no network but the shadow's own loopback.
	Offline bool
}
