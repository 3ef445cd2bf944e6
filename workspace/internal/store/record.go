package store

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/textform"
)

// Record is all of a changeset but its hunks.
type Record struct {
	Title    string    `json:"title"`
	TaskID   string    `json:"taskId,omitempty"`
	Revision int       `json:"revision"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`

	// Unresolved is set if a hunk is pending or in conflict, or was applied only to a buffer that isn't saved.
	Unresolved bool `json:"unresolved,omitempty"`
	// Undoable is the time of the latest apply that can be undone.
	Undoable time.Time `json:"undoable,omitzero"`
	// Committed names the journal of the latest apply or undo. Storing it is what commits that journal.
	Committed string `json:"committed,omitempty"`

	Applies   []Apply    `json:"applies,omitempty"` // apply n is at index n-1
	Checks    []Check    `json:"checks,omitempty"`
	ChecksRun int        `json:"checksRun,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
	Marks     []Mark     `json:"marks,omitempty"`

	Rejects    []Reject    `json:"rejects,omitempty"`    // those that can still be taken back, oldest first
	Amendments []Amendment `json:"amendments,omitempty"` // those made since the first mark, oldest first
}

// marks lists all that the record keeps of hunks that the changeset may no longer have.
func (r Record) marks() []Mark {
	marks := slices.Clone(r.Marks)
	for _, reject := range r.Rejects {
		marks = append(marks, reject.Hunks)
	}
	for _, amendment := range r.Amendments {
		marks = append(marks, amendment.Hunks)
	}
	return marks
}

// Reject is the hunks that the person dropped at one time.
type Reject struct {
	Time  time.Time `json:"time"`
	Hunks Mark      `json:"hunks"`
	IDs   []string  `json:"ids"` // those of them that haven't been restored
}

// Amendment is the person's rewriting of one file's proposal, kept so that a rewind can make it again.
type Amendment struct {
	Path     Raw           `json:"path"`
	Issued   hunks.Counter `json:"issued"`             // how many hunk ids had been issued before it
	Replaced []string      `json:"replaced,omitempty"` // the hunks that it took away
	Hunks    Mark          `json:"hunks"`              // those that it made
	Before   blob.Sum      `json:"before"`             // the proposed text, among the blobs of Hunks
	After    blob.Sum      `json:"after"`
}

// Apply is what undoing an apply needs besides its hunks.
type Apply struct {
	Time    time.Time `json:"time"`
	Made    []Raw     `json:"made,omitempty"` // folders
	Removed []Folder  `json:"removed,omitempty"`
}

// Folder is a folder that an apply removed.
type Folder struct {
	Path Raw         `json:"path"`
	Mode fs.FileMode `json:"mode"`
}

// Check is one run of a command.
type Check struct {
	ID       string    `json:"id"`
	Command  string    `json:"command"`
	Cwd      string    `json:"cwd,omitempty"`
	ExitCode int       `json:"exitCode"`
	IsTest   bool      `json:"isTest,omitempty"`
	Summary  string    `json:"summary,omitempty"`
	Output   string    `json:"output,omitempty"`
	Failures []Failure `json:"failures,omitempty"`
	Doubt    string    `json:"doubt,omitempty"`
	Saw      string    `json:"saw,omitempty"` // the digest of the content; empty if the run can never be current

	SawAbove string          `json:"sawAbove,omitempty"` // the digest of what it saw above the root
	Verdict  json.RawMessage `json:"verdict,omitempty"`  // what internal/verdict keeps of the run
}

// Failure is a place that a check's output blames.
type Failure struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`             // from 1
	Column  int    `json:"column,omitempty"` // from 1, or 0 when unknown
	Message string `json:"message"`
}

// Decision is something that the person did with a proposal.
type Decision struct {
	Action string `json:"action"` // "accepted", "rejected", "rewrote", "undid" or "restored"
	Path   string `json:"path"`
	Hunks  int    `json:"hunks"`
	Diff   string `json:"diff,omitempty"` // the first of the lines concerned, with - and + prefixes
}

// Mark is a blob that holds some hunks as they were at an earlier moment.
type Mark struct {
	Sum   blob.Sum   `json:"sum"`
	Blobs []blob.Sum `json:"blobs,omitempty"` // that it refers to
	Large bool       `json:"large,omitempty"` // Blobs leaves out those of its hunks
}

type document struct {
	Record
	State storedState `json:"state"`
	// Base is a blob with the state of a large changeset. State then has only the hunks of the paths in Edited,
	// which replace those that the base has there.
	Base   *blob.Sum `json:"base,omitempty"`
	Edited []Raw     `json:"edited,omitempty"`
}

type storedState struct {
	IDs   hunks.Counter `json:"ids"`
	Texts []storedText  `json:"texts,omitempty"`
	Swaps []storedSwap  `json:"swaps,omitempty"`
}

// sums lists the blobs that a state refers to.
func (s storedState) sums() (sums []blob.Sum) {
	for _, text := range s.Texts {
		for _, h := range text.Hunks {
			sums = append(sums, h.Base)
		}
	}
	for _, swap := range s.Swaps {
		for _, data := range []*blob.Sum{swap.Old.Data, swap.New.Data} {
			if data != nil {
				sums = append(sums, *data)
			}
		}
	}
	return sums
}

type storedText struct {
	Path  Raw           `json:"path"`
	Form  textform.Form `json:"form"`
	Hunks []storedHunk  `json:"hunks"`
}

type storedHunk struct {
	hunks.Status
	Base  blob.Sum `json:"base"`
	Start int      `json:"start"`
	End   int      `json:"end"`
	Other Raw      `json:"other"`
}

type storedSwap struct {
	hunks.Status
	Kind  staging.Kind `json:"kind"`
	Path  Raw          `json:"path"`
	From  Raw          `json:"from,omitempty"`
	Old   Node         `json:"old"`
	New   Node         `json:"new"`
	Prune []Raw        `json:"prune,omitempty"`
}

// Node is a stored layer.Node.
type Node struct {
	Type  layer.Type   `json:"type,omitempty"`
	Mode  fs.FileMode  `json:"mode,omitempty"`
	Owner *layer.Owner `json:"owner,omitempty"`
	Data  *blob.Sum    `json:"data,omitempty"`
}

// Blobs collects what a document refers to.
type Blobs map[blob.Sum]*blob.Blob

func (b Blobs) add(data *blob.Blob) blob.Sum {
	b[data.Sum()] = data
	return data.Sum()
}

// Node returns the stored form of a node, and collects its bytes.
func (b Blobs) Node(node *layer.Node) Node {
	stored := Node{Type: node.Type, Mode: node.Mode, Owner: node.Owner}
	if node.Data != nil {
		stored.Data = new(b.add(node.Data))
	}
	return stored
}

func (b Blobs) state(state *staging.State) storedState {
	stored := storedState{IDs: state.IDs}
	for _, name := range slices.Sorted(maps.Keys(state.Texts)) {
		text := storedText{Path: Raw(name), Form: state.Texts[name].Form}
		for _, h := range state.Texts[name].Hunks {
			text.Hunks = append(text.Hunks, storedHunk{h.Status, b.add(h.Base), h.Start, h.End, Raw(h.Other)})
		}
		stored.Texts = append(stored.Texts, text)
	}
	for _, s := range state.Swaps() {
		stored.Swaps = append(stored.Swaps,
			storedSwap{s.Status, s.Kind, Raw(s.Path), Raw(s.From), b.Node(s.Old), b.Node(s.New), Convert[Raw](s.Prune)})
	}
	return stored
}

// Loader turns stored forms back, reading each blob once. After a failure it only returns placeholders.
type Loader struct {
	Read   func(blob.Sum) (*blob.Blob, error)
	Legacy string
	Err    error
	loaded Blobs
}

func (l *Loader) blob(sum blob.Sum) *blob.Blob {
	if l.loaded == nil {
		l.loaded = Blobs{}
	}
	if l.Err == nil && l.loaded[sum] == nil {
		l.loaded[sum], l.Err = l.Read(sum)
	}
	if l.Err != nil {
		return blob.New("")
	}
	return l.loaded[sum]
}

// Node loads a node.
func (l *Loader) Node(stored Node) *layer.Node {
	var data *blob.Blob
	if stored.Data != nil {
		data = l.blob(*stored.Data)
	}
	node := layer.NewNode(stored.Type, stored.Mode, data, l.Legacy)
	node.Owner = stored.Owner
	return node
}

func (l *Loader) state(stored storedState) *staging.State {
	var swaps []*staging.Swap
	for _, s := range stored.Swaps {
		swaps = append(swaps, &staging.Swap{Status: s.Status, Kind: s.Kind, Path: string(s.Path), From: string(s.From),
			Old: l.Node(s.Old), New: l.Node(s.New), Prune: Convert[string](s.Prune)})
	}
	state := staging.New(swaps...)
	state.IDs = stored.IDs
	for _, text := range stored.Texts {
		file := &hunks.File{Form: text.Form}
		for _, h := range text.Hunks {
			base := l.blob(h.Base)
			if l.Err == nil && (h.Start < 0 || h.Start > h.End || h.End > len(base.Data)) {
				l.Err = fmt.Errorf("%w: hunk %s lies outside its text", ErrDamaged, h.ID)
			}
			h.Unplaced = true // until a rebase finds it
			file.Hunks = append(file.Hunks,
				hunks.Hunk{Status: h.Status, Base: base, Start: h.Start, End: h.End, Other: string(h.Other)})
		}
		state.Texts[string(text.Path)] = file
	}
	return state
}
