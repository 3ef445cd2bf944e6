package session

import "encoding/json"

// Object is a JSON object.
type Object = map[string]any

// Result is the envelope of a tool call or a changeset action.
type Result struct {
	OK        bool
	Text      string
	Data      json.RawMessage
	Error     struct{ Kind string }
	Changeset *Changeset
}

// Changeset is the part of a changeset that the terminal shows.
type Changeset struct {
	ID, Title, Diff string
	Revision        int
	Tested          string
	TestCommand     string
	Files           []File
}

// File is a file with unresolved hunks.
type File struct {
	Path, From, Change string
	Hunks              []Hunk
}

// Hunk is one unresolved change.
type Hunk struct {
	ID, State, Symbol, Note       string
	OldText, NewText, CurrentText string
	Range                         struct{ Start struct{ Line int } }
}

// Conflicts reports whether the hunk's own lines have changed since it was staged.
func (h Hunk) Conflicts() bool { return h.State == "conflict" }

// HunkCount counts the unresolved hunks.
func (c Changeset) HunkCount() (n int) {
	for _, file := range c.Files {
		n += len(file.Hunks)
	}
	return n
}

// Summary is a changeset in a list.
type Summary struct {
	ID, Title, Tested       string
	Files, Hunks, Conflicts int
}

// Status is the answer to tenon/status.
type Status struct {
	Root, Model, Shadow, ShadowReason, StateDir string
	Problems                                    []string
	Index                                       struct {
		Ready bool
		Dir   string
	}
}

// Task names a task and its changeset.
type Task struct {
	TaskID, ChangesetID string
	Mode                string
}
