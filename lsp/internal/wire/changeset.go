// Package wire gives results and changesets the form that docs/protocol.md describes.
package wire

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tenon/lsp/internal/editor"
	"tenon/symbols"
	"tenon/workspace"
)

// symbolBudget is how many bytes of source one changeset may have parsed to name its hunks' symbols.
const symbolBudget = 4 << 20

// Changeset is a changeset against the text as it is now.
type Changeset struct {
	ID          string           `json:"id"`
	Title       string           `json:"title"`
	Revision    int              `json:"revision"`
	TaskID      string           `json:"taskId,omitempty"`
	Edit        workspaceEdit    `json:"edit"`
	Omitted     []string         `json:"omitted"`
	Diff        string           `json:"diff"`
	Files       []File           `json:"files"`
	Checks      []Check          `json:"checks"`
	Tested      workspace.Tested `json:"tested"`
	TestCommand string           `json:"testCommand,omitempty"`
	CanUndo     bool             `json:"canUndo"`
}

// workspaceEdit keeps an empty list, which protocol's own type would leave out.
type workspaceEdit struct {
	DocumentChanges []protocol.DocumentChange `json:"documentChanges"`
}

// File is what is unresolved of one file.
type File struct {
	Path    string           `json:"path"`
	URI     uri.URI          `json:"uri"`
	From    string           `json:"from,omitempty"`
	FromURI uri.URI          `json:"fromUri,omitempty"`
	Change  workspace.Change `json:"change"`
	Hunks   []Hunk           `json:"hunks"`
}

// Hunk is a run of changed lines, or a change to a whole file.
type Hunk struct {
	ID          string         `json:"id"`
	State       string         `json:"state"`
	Range       protocol.Range `json:"range"`
	OldText     string         `json:"oldText"`
	NewText     string         `json:"newText"`
	CurrentText *string        `json:"currentText,omitzero"`
	Symbol      string         `json:"symbol,omitempty"`
	Note        string         `json:"note,omitempty"`
}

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
	Path    string  `json:"path"`
	URI     uri.URI `json:"uri"`
	Line    int     `json:"line"`
	Column  int     `json:"column,omitzero"`
	Message string  `json:"message"`
}

// ChangesetOf renders a changeset for an editor.
func ChangesetOf(ctx context.Context, e *editor.Editor, changeset *workspace.Changeset) *Changeset {
	snapshot := changeset.Snapshot(ctx)
	rendered := &Changeset{
		ID: snapshot.ID, Title: snapshot.Title, Revision: snapshot.Revision, TaskID: snapshot.TaskID,
		Edit: workspaceEdit{e.DocumentChanges(snapshot.Edits)}, Omitted: snapshot.Omitted, Diff: snapshot.Diff,
		Tested: snapshot.Tested, CanUndo: snapshot.CanUndo,
	}
	if test, ok := workspace.DecidingTest(snapshot.Checks, snapshot.Tested); ok {
		rendered.TestCommand = test.Command
	}
	budget := symbolBudget
	for _, file := range snapshot.Files {
		var outline []symbols.Symbol
		if file.Text != "" && len(file.Text) <= budget && symbols.Supported(file.Path) {
			budget -= len(file.Text)
			outline = symbols.Outline(file.Path, file.Text)
		}
		rendered.Files = append(rendered.Files, fileOf(e, file, outline))
	}
	for _, check := range snapshot.Checks {
		rendered.Checks = append(rendered.Checks, checkOf(e, check))
	}
	return rendered
}

// fileOf renders one file's hunks. With no outline they name no symbols.
func fileOf(e *editor.Editor, file workspace.File, outline []symbols.Symbol) File {
	rendered := File{Path: file.Path, URI: e.URI(file.Path), From: file.From, Change: file.Change}
	if file.From != "" {
		rendered.FromURI = e.URI(file.From)
	}
	mapper := e.Rules.Map(file.Text)
	for _, h := range file.Hunks {
		hunk := Hunk{ID: h.ID, State: "pending", Range: mapper.Range(h.Start, h.End), OldText: h.OldText, NewText: h.NewText, Note: h.Note}
		if h.Conflict {
			hunk.State, hunk.CurrentText = "conflict", &h.CurrentText
		}
		if h.Note == "" && file.Change != workspace.Delete {
			hunk.Symbol = symbolAt(outline, hunk.Range)
		}
		rendered.Hunks = append(rendered.Hunks, hunk)
	}
	return rendered
}

func symbolAt(outline []symbols.Symbol, span protocol.Range) string {
	line := int(span.Start.Line) + 1
	symbol, _ := symbols.Enclosing(outline, line)
	if span.Start == span.End && symbol.StartLine == line {
		// Lines inserted just above a symbol belong to whatever holds both.
		if symbol, _ = symbols.Enclosing(outline, line-1); symbol.EndLine < line {
			return ""
		}
	}
	return symbol.Name
}

func checkOf(e *editor.Editor, c workspace.Check) Check {
	check := Check{ID: c.ID, Command: c.Command, ExitCode: c.ExitCode, Current: c.Current, IsTest: c.IsTest, Summary: c.Summary, Output: c.Output, Doubt: c.Doubt}
	for _, failure := range c.Failures {
		check.Failures = append(check.Failures, Failure{failure.Path, e.URI(failure.Path), failure.Line, failure.Column, failure.Message})
	}
	return check
}
