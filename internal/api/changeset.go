package api

import "time"

// Tested is the verdict on a changeset, in a word.
type Tested string

// The values of Tested.
const (
	TestsPassed   Tested = "passed"
	TestsFailed   Tested = "failed"
	TestsStale    Tested = "stale"
	TestsUntested Tested = "untested"
)

// Changeset is a changeset against the text as it is now.
type Changeset struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Revision int    `json:"revision"`
	TaskID   string `json:"taskId,omitempty"`
	// Edit is an LSP WorkspaceEdit.
	Edit        any           `json:"edit"`
	Omitted     []string      `json:"omitted"`
	Diff        string        `json:"diff"`
	Files       []ChangedFile `json:"files"`
	Checks      []Check       `json:"checks"`
	Tested      Tested        `json:"tested"`
	TestCommand string        `json:"testCommand,omitempty"`
	CanUndo     bool          `json:"canUndo"`
	Evidence    Evidence      `json:"evidence"`
	// CanRestore says that rejected hunks can be made pending again.
	CanRestore bool `json:"canRestore"`
	// Caution, if set, is for the person to read and confirm before they accept.
	Caution string `json:"caution,omitempty"`
}

// Part is something that a client may have left out of a changeset.
type Part string

// The parts. One that is left out is empty, except PartChangeset, which leaves a result without its changeset.
const (
	PartEdit      Part = "edit"
	PartDiff      Part = "diff"
	PartFiles     Part = "files"
	PartChecks    Part = "checks"
	PartChangeset Part = "changeset"
)

// Detail asks for less than the whole changeset in an answer.
type Detail struct {
	// Omit, if given, counts in place of the list in the client's capabilities.
	Omit []Part `json:"omit,omitzero"`
	// Paths, if given, limits files, edit and diff to these files.
	Paths []string `json:"paths,omitzero"`
}

// Wanted lets params that embed a Detail be told by an interface.
func (d Detail) Wanted() Detail { return d }

// ChangesetQuery asks for a changeset.
type ChangesetQuery struct {
	ChangesetID string `json:"changesetId"`
	Detail
}

// HunkCount counts the unresolved hunks.
func (c Changeset) HunkCount() (n int) {
	for _, file := range c.Files {
		n += len(file.Hunks)
	}
	return n
}

// ChangedFile is what is unresolved of one file.
type ChangedFile struct {
	Path    string `json:"path"`
	URI     string `json:"uri"`
	From    string `json:"from,omitempty"`
	FromURI string `json:"fromUri,omitempty"`
	Change  string `json:"change" enum:"modify,create,delete,move"`
	Hunks   []Hunk `json:"hunks"`
}

// Hunk is a run of changed lines, or a change to a whole file.
type Hunk struct {
	ID          string  `json:"id"`
	State       string  `json:"state" enum:"pending,conflict"`
	Range       Range   `json:"range"`
	OldText     string  `json:"oldText"`
	NewText     string  `json:"newText"`
	CurrentText *string `json:"currentText,omitzero"`
	Symbol      string  `json:"symbol,omitempty"`
	// Note is set for a change to the whole file.
	Note string `json:"note,omitempty"`
	// Warnings are the messages of the evidence's warnings about this hunk.
	Warnings []string `json:"warnings,omitempty"`
}

// Conflicts reports whether the hunk's own lines have changed since it was staged.
func (h Hunk) Conflicts() bool { return h.State == "conflict" }

// Check is one run of a command in the changeset's shadow.
type Check struct {
	ID       string    `json:"id"`
	Command  string    `json:"command"`
	ExitCode int       `json:"exitCode"`
	Current  bool      `json:"current"`
	IsTest   bool      `json:"isTest"`
	Summary  string    `json:"summary,omitempty"`
	Output   string    `json:"output"`
	Doubt    string    `json:"doubt,omitempty"`
	Failures []Failure `json:"failures"`
}

// Failure is a place that a check's output blames.
type Failure struct {
	Path    string `json:"path"`
	URI     string `json:"uri"`
	Line    int    `json:"line"`
	Column  int    `json:"column,omitzero"`
	Message string `json:"message"`
}

// ChangesetEntry is a changeset in a list.
type ChangesetEntry struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	TaskID    string    `json:"taskId,omitempty"`
	Tested    Tested    `json:"tested"`
	Files     int       `json:"files"`
	Hunks     int       `json:"hunks"`
	Conflicts int       `json:"conflicts"`
	CanUndo   bool      `json:"canUndo"`
	Elsewhere bool      `json:"elsewhere"`
	Updated   time.Time `json:"updated"`
	// ApplyID names the apply that an undo would take back.
	ApplyID    string  `json:"applyId,omitempty"`
	CanRestore bool    `json:"canRestore"`
	Outcome    Outcome `json:"outcome"`
	Headline   string  `json:"headline"`
}

// HistoryQuery asks for the changesets with something to undo.
type HistoryQuery struct {
	// Rejected adds those with something to restore, and orders the list by the latest decision.
	Rejected bool `json:"rejected,omitzero"`
}

// ChangesetList is the pending changesets, or the applied ones.
type ChangesetList struct {
	Changesets []ChangesetEntry `json:"changesets"`
}

// Choice picks hunks of a changeset: all of them without hunkIds, none with an empty list.
type Choice struct {
	ChangesetID string   `json:"changesetId"`
	HunkIDs     []string `json:"hunkIds,omitzero"`
	// Revision, if set, is the one that the person reviewed.
	Revision *int `json:"revision,omitzero"`
	Detail
}

// UndoParams names an apply: by default the changeset's latest, and with no changeset the project's latest.
type UndoParams struct {
	ChangesetID string `json:"changesetId,omitempty"`
	ApplyID     string `json:"applyId,omitempty"`
	Detail
}

// TakeBackParams names the changeset whose latest accept or reject is to be taken back. Without one it is the
// project's latest.
type TakeBackParams struct {
	ChangesetID string `json:"changesetId,omitempty"`
	Detail
}

// CommitProposal is what a commit of the chosen hunks, and of those accepted before, would hold.
type CommitProposal struct {
	Message string   `json:"message"`
	Paths   []string `json:"paths"`
	// Caution, if set, names the person's own uncommitted edits that would be committed along with those files.
	Caution string `json:"caution,omitempty"`
}

// CommitParams accepts the chosen hunks, and commits every file that the changeset's accepted hunks changed.
type CommitParams struct {
	Choice
	// Message is the proposed one by default.
	Message string `json:"message,omitempty"`
}

// VerifyParams asks for a test of the chosen hunks.
type VerifyParams struct {
	Choice
	Command string `json:"command,omitempty"`
	// Title, if set, renames the changeset first.
	Title string `json:"title,omitempty"`
	// Final checks as the end of a turn does: it formats first, and doesn't repeat a run that still counts.
	Final bool `json:"final,omitzero"`
}

// FileParams names a file of a changeset. Text is for an amend.
type FileParams struct {
	ChangesetID string  `json:"changesetId"`
	Path        string  `json:"path"`
	Text        *string `json:"text,omitzero"`
	// Base is the proposed text that the person's edit began from. What has changed in the proposal since is kept.
	Base *string `json:"base,omitzero"`
	Detail
}

// Sides is a file's text without and with the pending hunks.
type Sides struct {
	Current  string `json:"current"`
	Proposed string `json:"proposed"`
}

// Applied is the data of an apply or an undo.
type Applied struct {
	// ApplyID names the apply that was made, or taken back.
	ApplyID string `json:"applyId,omitempty"`
	// Commit is the short id of the commit that was made, if one was.
	Commit   string    `json:"commit,omitempty"`
	Files    []Touched `json:"files"`
	Installs []string  `json:"installs"`
	Partial  bool      `json:"partial"`
}

// Touched is a file that an apply or an undo changed.
type Touched struct {
	Path string `json:"path"`
	URI  string `json:"uri"`
	Open bool   `json:"open"`
}
