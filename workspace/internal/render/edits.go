package render

import (
	"slices"
	"unicode/utf8"

	"tenon/internal/linediff"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/textform"
)

// FileEdit is one file's part of a workspace edit. For a Move, make the Edits in From, then rename it.
// For a Create, make the file, then make the one edit, which inserts its text.
type FileEdit struct {
	Path, From string
	Change     Change
	Open       bool // the edited document (From, for a Move) is open, at Version
	Version    int
	Text       string            // as in File
	Edits      []linediff.Splice // in Text, sorted and disjoint; none starts past the last line unless Text is empty
}

// Edits returns changes in an order in which an editor can make them, and the paths of those that it can't make in
// full.
func Edits(base *layer.Tree, changes []staging.Change) (edits []FileEdit, omitted []string) {
	for _, c := range staging.BlockedMovesLast(base, changes) {
		edit, ok := EditFor(c)
		if ok = ok && base.TypeAt(c.Path) != layer.Dir; ok && (edit.Change != Modify || len(edit.Edits) > 0) {
			edits = append(edits, edit)
		}
		if !ok || changesMode(c) {
			omitted = append(omitted, c.Path)
		}
	}
	// A file may have to go before a folder of the same name can come.
	order := []Change{Delete, Move, Modify, Create}
	slices.SortStableFunc(edits, func(a, b FileEdit) int {
		return slices.Index(order, a.Change) - slices.Index(order, b.Change)
	})
	return edits, omitted
}

func changesMode(c staging.Change) bool {
	if c.Before.Type == layer.Regular && c.After.Type == layer.Regular {
		return c.Before.Mode != c.After.Mode
	}
	return c.After.Executable()
}

// EditFor words a change for an editor, modes aside. It is false if an editor would not produce the same bytes.
func EditFor(c staging.Change) (FileEdit, bool) {
	before, after := c.Before, c.After
	edit := FileEdit{Path: c.Path, From: c.From, Change: changeOf(c.From, before, after),
		Open: before.Open(), Version: before.Version, Text: textOf(before)}
	switch {
	case before.Type == layer.Missing:
		if after.Text == nil || after.Form != textform.Plain {
			return edit, false
		}
	case !before.Open() && (before.Text == nil || before.Form.Encoding != textform.UTF8):
		return edit, false
	case after.Type == layer.Missing || before.SameContent(after):
		return edit, true
	case before.Text == nil || after.Text == nil || before.Form != after.Form || !utf8.ValidString(after.Text.Data):
		return edit, false
	}
	splices := c.Splices
	if c.Whole {
		splices = linediff.Diff(edit.Text, after.Text.Data)
	}
	edit.Edits = forEditor(edit.Text, splices)
	return edit, true
}

// forEditor reshapes whole-line splices so that every editor makes them alike. Editors disagree on the
// order of edits that touch, and Neovim adds a blank line after an insertion past the last line.
func forEditor(text string, splices []linediff.Splice) []linediff.Splice {
	splices = linediff.Join(splices)
	if n := len(splices) - 1; n >= 0 && text != "" && splices[n].Start == len(text) {
		last := linediff.LineStart(text, len(text)-1)
		splices[n].Start, splices[n].Text = last, text[last:]+splices[n].Text
	}
	return linediff.Join(splices)
}
