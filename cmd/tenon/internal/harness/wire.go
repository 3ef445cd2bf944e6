package harness

import "encoding/json"

// Object is a JSON object.
type Object = map[string]any

// Result is the envelope of a tool call or a changeset action.
type Result struct {
	OK    bool
	Text  string
	Data  Object
	Error struct {
		Kind      string
		Retryable bool
	}
	Changeset *Changeset
}

// Changeset is a changeset as the server describes it.
type Changeset struct {
	ID, Title, Diff, Tested string
	Revision                int
	CanUndo                 bool
	Omitted                 []string
	Edit                    json.RawMessage
	Files                   []struct {
		Path, From, Change string
		Hunks              []Hunk
	}
	Checks []struct {
		Command, Summary, Output, Doubt string
		ExitCode                        int
		Current, IsTest                 bool
		Failures                        []struct {
			Path, Message string
			Line          int
		}
	}
}

// Hunk is one unresolved hunk.
type Hunk struct {
	ID, State, OldText, NewText, Symbol string
	Range                               Range
}

// Hunks lists the hunks of every file, in order.
func (c Changeset) Hunks() []Hunk {
	var hunks []Hunk
	for _, file := range c.Files {
		hunks = append(hunks, file.Hunks...)
	}
	return hunks
}

// Paths lists the files that are still unresolved.
func (c Changeset) Paths() []string {
	var paths []string
	for _, file := range c.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// Range is an LSP range. The stand-in editor counts in UTF-8.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Position is an LSP position.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Task names a started task and its changeset.
type Task struct {
	TaskID, ChangesetID string
}

// Event is one tenon/task/event.
type Event struct {
	TaskID, Type, Delta, Name, Text, Status, Message string
	OK                                               bool
}

// Approval is one tenon/approve request.
type Approval struct {
	Kind, Summary, Command, Reason, Where string
}
