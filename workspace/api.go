// Package workspace is the only way to a project's files. Every read goes through three layers
// (a changeset's staged edits, the editor's buffers, the disk) and every write is staged in a
// changeset until the person applies it.
//
// Paths in results are slash-separated and relative to the root ("." is the root itself), or absolute
// for files in a readable folder outside it. Arguments may be either. Positions are byte offsets.
// Everything here is safe for concurrent use.
package workspace

import (
	"context"
	"io/fs"
	"log/slog"
	"os"
	"time"
)

// MaxTextBytes is the size of the largest file that can be read or edited as text.
const MaxTextBytes = 64 << 20

// Options are fixed for the life of a Workspace. Only StateHome is required.
type Options struct {
	StateHome string // Tenon's state folder, $XDG_STATE_HOME/tenon
	Editor    Editor // carries edits to open files
	// Tracked lists the files that git tracks, relative to the root.
	Tracked func(context.Context) ([]string, error)
	Log     *slog.Logger
	// OnChange is told that a changeset may look different now. It is called with no lock held and must not block.
	OnChange func(changesetID string)
	Settings Settings
}

// Settings can change while the workspace is open.
type Settings struct {
	Encoding string   // of files that are neither UTF-8 nor marked by a BOM
	Private  []string // globs, in addition to the .env family
	Readable []string // folders outside the root
}

// Editor changes the files that are open in the person's editor.
type Editor interface {
	// Edit sends one workspace edit and returns once the editor has answered. The workspace
	// then waits for SetBuffer and CloseBuffer to confirm it.
	Edit(ctx context.Context, edits []FileEdit) error
}

// Workspace is one project.
type Workspace struct {
	root    string   // absolute, with symlinks resolved
	dir     *os.Root // every file under the root is opened through it
	options Options
	files   fileTables
}

var errNotBuilt = Errorf(Failed, "not built yet")

// Open opens the project at root and rolls back any apply that a crash cut short.
func Open(root string, options Options) (*Workspace, error) { return nil, errNotBuilt }

// Configure replaces the settings. On an error the valid ones still take effect.
func (w *Workspace) Configure(settings Settings) error { return errNotBuilt }

// Close releases the workspace and the changesets that it holds.
func (w *Workspace) Close() error { return nil }

// Root is the project's absolute path, with symlinks resolved.
func (w *Workspace) Root() string { return w.root }

// StateDir is this project's folder under Options.StateHome. Other rooms keep their state in subfolders of it.
func (w *Workspace) StateDir() string { return "" }

// Problems lists what the person should know: damaged records set aside, applies rolled back.
func (w *Workspace) Problems() []string { return nil }

// Resolve returns the canonical name of a path for reading, with symlinks on disk followed. It need not exist.
// The error is Permission for what is private or lies outside the root and the readable folders.
func (w *Workspace) Resolve(path string) (string, error) { return "", errNotBuilt }

// Private reports whether a root-relative path is a private file, lies in a private folder, or is Tenon's own state.
func (w *Workspace) Private(path string) bool { return false }

// AddReadable lets reads into more folders outside the root, such as those of installed libraries.
func (w *Workspace) AddReadable(dirs []string) {}

// SetBuffer records the editor's text of an open file. Files outside the root are ignored.
func (w *Workspace) SetBuffer(path, text string, version int) {}

// CloseBuffer forgets an open file.
func (w *Workspace) CloseBuffer(path string) {}

// BufferPath is the name that results use for the file that an editor calls path: the key under
// which SetBuffer keeps it. It is false for a file outside the root.
func (w *Workspace) BufferPath(path string) (string, bool) { return "", false }

// Unsaved lists the open files whose text differs from the disk's.
func (w *Workspace) Unsaved() []string { return nil }

// EntryType says what is at a path.
type EntryType string

// The types of entry.
const (
	Missing EntryType = ""
	Regular EntryType = "file"
	Dir     EntryType = "dir"
	Symlink EntryType = "symlink"
	Special EntryType = "special"
)

// Entry describes what is at a path.
type Entry struct {
	Path string
	Name string
	Type EntryType
	Size int64
}

// Content is the whole state of one path.
type Content struct {
	Path string
	Type EntryType   // Missing when deleted
	Mode fs.FileMode // permission bits
	Data []byte      // a file's bytes as they would be saved, or a link's target; never modify them
}

// Document is a text file as tools see it.
type Document struct {
	Path string // canonical
	Text string // no BOM, LF for CRLF; bytes of an unknown encoding are left as they are, so it may be invalid UTF-8
	// Encoding is "utf-8", "utf-16le", "utf-16be", the name in Settings.Encoding, or "unknown".
	Encoding string
}

// View is the buffers and staged text of one moment, over the disk as it is when read.
type View struct{}

// View is the open buffers over the disk.
func (w *Workspace) View() *View { return nil }

// Decode gives the Document text of a file's bytes, or false for a binary. Plain UTF-8 with LF is returned as it is.
func (w *Workspace) Decode(data []byte) (text []byte, ok bool) { return data, true }

// Resolve is Workspace.Resolve with staged links and folders taken into account.
func (v *View) Resolve(path string) (string, error) { return "", errNotBuilt }

// Read returns a text file. The error is NotFound, Permission, Unsupported (a binary, a folder) or TooLarge.
func (v *View) Read(path string) (*Document, error) { return nil, errNotBuilt }

// Stat describes a path, following symlinks. A missing one is NotFound.
func (v *View) Stat(path string) (Entry, error) { return Entry{}, errNotBuilt }

// ReadDir lists a folder by name, without private entries. Links in it are not followed.
func (v *View) ReadDir(path string) ([]Entry, error) { return nil, errNotBuilt }

// Overrides lists, by path, everything staged or unsaved that differs from the disk. Parent folders are
// implied. A deleted folder is listed as Missing along with each entry under it. Private files are left out.
func (v *View) Overrides() []Content { return nil }

// Pin notes the state of the disk. Call it just before a command runs on the view; Capture and AddCheck need it.
func (v *View) Pin(ctx context.Context) error { return errNotBuilt }

// Changeset is a set of staged edits with its checks and its history of applies.
type Changeset struct{}

// NewChangeset makes an empty changeset. It is stored once it is used, or by Keep.
func (w *Workspace) NewChangeset(title string) *Changeset { return nil }

// Changeset takes hold of a changeset. The error wraps ErrUnknownID, or is Failed when another live server holds it.
func (w *Workspace) Changeset(id string) (*Changeset, error) { return nil, errNotBuilt }

// Summary is a changeset as a list shows it.
type Summary struct {
	ID, Title, TaskID       string
	Tested                  Tested
	Files, Hunks, Conflicts int
	CanUndo                 bool
	Elsewhere               bool // another live server holds it
	Updated                 time.Time
}

// Changesets lists those with unresolved hunks, oldest first. Listing takes hold of none.
func (w *Workspace) Changesets(ctx context.Context) []Summary { return nil }

// History lists the changesets with something to undo, latest apply first.
func (w *Workspace) History(ctx context.Context) []Summary { return nil }

// Held returns the changesets that this workspace holds. It is cheap enough for every keystroke.
func (w *Workspace) Held() []*Changeset { return nil }

// ID names the changeset, across restarts too.
func (c *Changeset) ID() string { return "" }

// Revision rises whenever something is staged.
func (c *Changeset) Revision() int { return 0 }

// Keep stores the changeset even though it is empty, and notes the task that it belongs to, if any.
func (c *Changeset) Keep(taskID string) error { return errNotBuilt }

// Discard forgets the changeset if nothing was ever staged, applied or kept in it, and reports whether it did.
func (c *Changeset) Discard() bool { return false }

// View is the changeset's pending hunks over the buffers over the disk.
func (c *Changeset) View() *View { return nil }

// Subset is View with only the given hunks: all for nil, none for an empty list.
func (c *Changeset) Subset(hunkIDs []string) (*View, error) { return nil, errNotBuilt }

// Splice replaces the bytes from Start up to End of a text.
type Splice struct {
	Start, End int
	Text       string
}

// Edited is the outcome of one staged edit.
type Edited struct {
	Path            string
	Before, After   string // Document texts
	Diff            string // this edit's own unified diff, for reading; empty if nothing changed
	Created, Staged bool   // Staged is false when the file already held that text
}

// Edit stages the disjoint splices that edit returns, as one atomic read-modify-write. Offsets are in
// Document.Text. edit runs under the changeset's lock, so it must not call the changeset.
func (c *Changeset) Edit(path string, edit func(*Document) ([]Splice, error)) (Edited, error) {
	return Edited{}, errNotBuilt
}

// Write stages a file's whole text, keeping its encoding, BOM and line ends. guard, if not nil, sees the
// present document (nil for a new file) and may refuse. It runs under the changeset's lock.
func (c *Changeset) Write(path, text string, guard func(*Document) error) (Edited, error) {
	return Edited{}, errNotBuilt
}

// MakeDir stages a folder. It reports false if the folder is already there.
func (c *Changeset) MakeDir(path string) (bool, error) { return false, errNotBuilt }

// Delete stages the removal of a file, a link, or a folder with all in it. It returns what goes, folders aside.
func (c *Changeset) Delete(path string) ([]string, error) { return nil, errNotBuilt }

// Move stages the move of a file, a link or a folder to a path that is free.
func (c *Changeset) Move(path, to string) error { return errNotBuilt }

// Amend makes the person's own text the proposal for a file, which settles its conflicts.
func (c *Changeset) Amend(path, text string) error { return errNotBuilt }

// Settle takes the proposal's side of conflicting hunks (all for nil), which makes them pending.
func (c *Changeset) Settle(hunkIDs []string) error { return errNotBuilt }

// Captured says what became of a command's writes.
type Captured struct {
	Staged    []string // paths that really changed
	Conflicts []string // those of them that the person changed meanwhile in the same place
	Skipped   []string // "path: why", for what can't be staged (private, under .git, special, too large)
}

// Capture stages what a command wrote while it ran on seen, merged with whatever changed since. Writes that
// equal what it saw are dropped. A Missing folder deletes all that seen had under it, except other writes,
// so a replaced folder is a Missing entry followed by its new contents. The caller leaves out ignored paths.
func (c *Changeset) Capture(ctx context.Context, seen *View, writes []Content) (Captured, error) {
	return Captured{}, errNotBuilt
}

// Baseline is the saved state of the disk before a live run.
type Baseline struct {
	Unsaved []string // files past the cap, whose change can't be undone
}

// SaveBaseline saves the unignored files that aren't saved yet, up to a cap.
func (w *Workspace) SaveBaseline(ctx context.Context) (*Baseline, error) { return nil, errNotBuilt }

// RecordLive records what changed on disk since before as an apply that Undo can reverse.
// Staged lists the changed paths, and Skipped those that can't be undone.
func (c *Changeset) RecordLive(ctx context.Context, before *Baseline) (Captured, error) {
	return Captured{}, errNotBuilt
}

// Change says what happens to a file.
type Change string

// The changes, spelled as they are on the wire.
const (
	Modify Change = "modify"
	Create Change = "create"
	Delete Change = "delete"
	Move   Change = "move"
)

// Snapshot is a changeset rendered against the text as it is now.
type Snapshot struct {
	ID, Title, TaskID string
	Revision          int
	Files             []File     // unresolved, by path
	Edits             []FileEdit // the pending hunks, in an order in which an editor can carry them out
	Omitted           []string   // pending, but beyond what Edits can say
	Diff              string     // the pending hunks, for git apply
	Checks            []Check    // oldest first
	Tested            Tested
	CanUndo           bool
}

// File is the unresolved part of a changeset for one path.
type File struct {
	Path, From string // From is set for a Move, and is where Text is now
	Change     Change
	Text       string // the current text as an editor has it: no BOM, line ends kept; empty if there is none
	Hunks      []Hunk
}

// Hunk is a run of changed lines, or a change to a whole file.
type Hunk struct {
	ID               string
	Conflict         bool
	Start, End       int // in File.Text
	OldText, NewText string
	CurrentText      string // of a conflict: what the person has in place of OldText
	Note             string // of a whole-file hunk: what it does, such as "make executable"
}

// FileEdit is one file's part of a workspace edit. For a Move, make the Edits in From, then rename it.
// For a Create, make the file, then make the one edit, which inserts its text.
type FileEdit struct {
	Path, From string
	Change     Change
	Open       bool // the edited document (From, for a Move) is open, at Version
	Version    int
	Text       string   // as in File
	Edits      []Splice // in Text, sorted and disjoint; none starts past the last line unless Text is empty
}

// Snapshot renders the changeset.
func (c *Changeset) Snapshot(ctx context.Context) Snapshot { return Snapshot{} }

// File renders one file's hunks, by its path or the path it moves from. It is false if there are none.
func (c *Changeset) File(path string) (File, bool) { return File{}, false }

// Sides returns a file's text as it is now and as the pending hunks would leave it.
func (c *Changeset) Sides(path string) (current, proposed string, err error) {
	return "", "", errNotBuilt
}

// Applied is the outcome of an apply or an undo.
type Applied struct {
	Hunks   int
	Files   []Touched
	Partial bool // other hunks are still unresolved
}

// Touched is a file that an apply or an undo changed.
type Touched struct {
	Path string
	Open bool // changed in the editor's buffer, so not yet saved
}

// Apply carries out the given hunks (all for nil, none for an empty list), all or nothing.
// A revision that isn't nil must be the present one.
func (c *Changeset) Apply(ctx context.Context, hunkIDs []string, revision *int) (Applied, error) {
	return Applied{}, errNotBuilt
}

// Reject drops the given hunks (all for nil) and returns how many there were.
func (c *Changeset) Reject(hunkIDs []string) (int, error) { return 0, errNotBuilt }

// Undo reverses the latest apply and makes its hunks pending again.
func (c *Changeset) Undo(ctx context.Context) (Applied, error) { return Applied{}, errNotBuilt }

// Tested is the verdict of a changeset's tests.
type Tested string

// The verdicts, spelled as they are on the wire.
const (
	Untested    Tested = "untested"
	TestsPassed Tested = "passed"
	TestsFailed Tested = "failed"
	TestsStale  Tested = "stale"
)

// Check is one run of a command in a changeset's shadow.
type Check struct {
	ID       string // set by AddCheck
	Command  string
	Cwd      string
	ExitCode int
	IsTest   bool
	Summary  string
	Output   string // the tail, already redacted
	Failures []Failure
	Doubt    string // why a zero exit status proves nothing; such a run never counts as passed
	Current  bool   // set when read
}

// Failure is a place that a check's output blames.
type Failure struct {
	Path         string
	Line, Column int // from 1; Column is 0 when unknown
	Message      string
}

// AddCheck records a run on seen, which was pinned before it. Call it after Capture.
func (c *Changeset) AddCheck(seen *View, check Check) error { return errNotBuilt }

// Checks returns the checks, oldest first, and their verdict.
func (c *Changeset) Checks(ctx context.Context) ([]Check, Tested) { return nil, Untested }

// Mark stores the unresolved hunks and returns a name for Rewind that survives restarts.
func (c *Changeset) Mark() (string, error) { return "", errNotBuilt }

// Rewind brings back the hunks of a mark, except those applied since. No file changes.
func (c *Changeset) Rewind(mark string) error { return errNotBuilt }

// Decision is something that the person did with a proposal.
type Decision struct {
	Action string // "accepted", "rejected", "rewrote" or "undid"
	Path   string
	Hunks  int
	Diff   string // the start of the lines concerned, with - and + prefixes
}

// Decisions returns those made since a count that an earlier call returned (0 for all), and the count now.
func (c *Changeset) Decisions(since int) ([]Decision, int) { return nil, 0 }
