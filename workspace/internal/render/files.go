// Package render shows staged changes: as files with hunks, as edits for an editor, and as a patch.
package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
)

// Change says what happens to a file.
type Change string

// The changes, spelled as they are on the wire.
const (
	Modify Change = "modify"
	Create Change = "create"
	Delete Change = "delete"
	Move   Change = "move"
)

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

// Files returns the unresolved hunks, by path.
func Files(state *staging.State, base *layer.Tree) []File {
	sources := slices.Collect(maps.Keys(state.Texts))
	for _, swap := range state.Unresolved() {
		sources = append(sources, cmp.Or(swap.From, swap.Path))
	}
	slices.Sort(sources)
	var files []File
	for _, source := range slices.Compact(sources) {
		if file := fileAt(state, base, source); len(file.Hunks) > 0 {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// FileAt returns the unresolved hunks of one file, by its path or the path that it moves from.
func FileAt(state *staging.State, base *layer.Tree, name string) File {
	if swap := state.SwapAt(name); swap != nil {
		name = cmp.Or(swap.From, name)
	}
	return fileAt(state, base, name)
}

func fileAt(state *staging.State, base *layer.Tree, source string) File {
	file := File{Path: source, Change: Modify, Text: textOf(base.At(source))}
	if swap := state.SwapAt(source); swap != nil && cmp.Or(swap.From, swap.Path) == source {
		file.Path, file.From, file.Change = swap.Path, swap.From, changeOf(swap.From, swap.Old, swap.New)
		file.Hunks = append(file.Hunks, swapHunk(swap, file.Text))
	}
	if text := state.Texts[source]; text != nil {
		for _, h := range text.Hunks {
			if !h.Applied {
				file.Hunks = append(file.Hunks, lineHunk(h, file.Text))
			}
		}
	}
	return file
}

func changeOf(from string, before, after *layer.Node) Change {
	switch {
	case from != "":
		return Move
	case before.Type == layer.Missing:
		return Create
	case after.Type == layer.Missing:
		return Delete
	}
	return Modify
}

func textOf(node *layer.Node) string {
	if node.Text == nil {
		return ""
	}
	return node.Text.Data
}

func lineHunk(h hunks.Hunk, text string) Hunk {
	shown := Hunk{ID: h.ID, Conflict: h.Unplaced, Start: h.At, End: h.AtEnd, OldText: h.Held(), NewText: h.Other}
	if h.Unplaced {
		shown.OldText, shown.NewText = h.Above+shown.OldText+h.Below, h.Above+shown.NewText+h.Below
		shown.CurrentText = text[h.At:h.AtEnd]
	}
	return shown
}

func swapHunk(swap *staging.Swap, text string) Hunk {
	shown := Hunk{ID: swap.ID, Conflict: swap.Unplaced, Note: Note(swap)}
	if swap.Kind == staging.Replace {
		shown.End, shown.OldText, shown.NewText = len(text), textOf(swap.Old), textOf(swap.New)
		if swap.Unplaced {
			shown.CurrentText = text
		} else if swap.Old.Text != nil {
			shown.OldText = text
		}
	}
	return shown
}

// Note says in a few words what a swap does.
func Note(swap *staging.Swap) string {
	switch {
	case swap.Kind == staging.Chmod:
		return modeNote(swap)
	case swap.Kind == staging.Move && swap.Old.Mode != swap.New.Mode:
		return "move from " + swap.From + " and " + modeNote(swap)
	case swap.Kind == staging.Move:
		return "move from " + swap.From
	case swap.Old.Type == layer.Missing:
		return "create " + noun(swap.New)
	case swap.New.Type == layer.Missing:
		return "delete " + noun(swap.Old)
	}
	return "replace with " + noun(swap.New)
}

func modeNote(swap *staging.Swap) string {
	switch was, is := swap.Old.Executable(), swap.New.Executable(); {
	case is && !was:
		return "make executable"
	case was && !is:
		return "make not executable"
	}
	return fmt.Sprintf("change mode from %o to %o", swap.Old.Mode.Perm(), swap.New.Mode.Perm())
}

func noun(node *layer.Node) string {
	switch {
	case node.Type == layer.Dir:
		return "folder"
	case node.Type == layer.Symlink:
		return "link to " + node.Data.Data
	case node.Type == layer.Special:
		return "special file"
	case node.Text == nil && node.Data != nil:
		return fmt.Sprintf("binary file of %d bytes", len(node.Data.Data))
	case node.Executable():
		return "executable file"
	}
	return "file"
}
