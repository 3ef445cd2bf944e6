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
}

// VerifyParams asks for a test of the chosen hunks.
type VerifyParams struct {
	Choice
	Command string `json:"command,omitempty"`
}

// FileParams names a file of a changeset. Text is for an amend.
type FileParams struct {
	ChangesetID string  `json:"changesetId"`
	Path        string  `json:"path"`
	Text        *string `json:"text,omitzero"`
}

// Sides is a file's text without and with the pending hunks.
type Sides struct {
	Current  string `json:"current"`
	Proposed string `json:"proposed"`
}

// Applied is the data of an apply or an undo.
type Applied struct {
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
