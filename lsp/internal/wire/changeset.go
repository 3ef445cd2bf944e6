// Package wire gives results and changesets the form that docs/protocol.md describes.
package wire

import (
	"context"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/lsp/internal/editor"
	"tenon/symbols"
	"tenon/workspace"
)

// symbolBudget is how many bytes of source one changeset may have parsed to name its hunks' symbols.
const symbolBudget = 4 << 20

// workspaceEdit keeps an empty list, which protocol's own type would leave out.
type workspaceEdit struct {
	DocumentChanges []protocol.DocumentChange `json:"documentChanges"`
}

// ChangesetOf renders a changeset for an editor.
func ChangesetOf(ctx context.Context, e *editor.Editor, changeset *workspace.Changeset) *api.Changeset {
	snapshot := changeset.Snapshot(ctx)
	rendered := &api.Changeset{
		ID: snapshot.ID, Title: snapshot.Title, Revision: snapshot.Revision, TaskID: snapshot.TaskID,
		Edit: workspaceEdit{e.DocumentChanges(snapshot.Edits)}, Omitted: snapshot.Omitted, Diff: snapshot.Diff,
		Tested: api.Tested(snapshot.Tested), CanUndo: snapshot.CanUndo, Evidence: snapshot.Evidence(),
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
func fileOf(e *editor.Editor, file workspace.File, outline []symbols.Symbol) api.ChangedFile {
	rendered := api.ChangedFile{Path: file.Path, URI: string(e.URI(file.Path)), From: file.From, Change: string(file.Change)}
	if file.From != "" {
		rendered.FromURI = string(e.URI(file.From))
	}
	mapper := e.Rules.Map(file.Text)
	for _, h := range file.Hunks {
		hunk := api.Hunk{ID: h.ID, State: "pending", Range: rangeOf(mapper.Range(h.Start, h.End)), OldText: h.OldText, NewText: h.NewText, Note: h.Note}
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

func rangeOf(r protocol.Range) api.Range {
	return api.Range{
		Start: api.Position{Line: int(r.Start.Line), Character: int(r.Start.Character)},
		End:   api.Position{Line: int(r.End.Line), Character: int(r.End.Character)},
	}
}

func symbolAt(outline []symbols.Symbol, span api.Range) string {
	line := span.Start.Line + 1
	symbol, _ := symbols.Enclosing(outline, line)
	if span.Start == span.End && symbol.StartLine == line {
		// Lines inserted just above a symbol belong to whatever holds both.
		if symbol, _ = symbols.Enclosing(outline, line-1); symbol.EndLine < line {
			return ""
		}
	}
	return symbol.Name
}

func checkOf(e *editor.Editor, c workspace.Check) api.Check {
	check := api.Check{ID: c.ID, Command: c.Command, ExitCode: c.ExitCode, Current: c.Current, IsTest: c.IsTest, Summary: c.Summary, Output: c.Output, Doubt: c.Doubt}
	for _, failure := range c.Failures {
		check.Failures = append(check.Failures, api.Failure{
			Path: failure.Path, URI: string(e.URI(failure.Path)), Line: failure.Line, Column: failure.Column, Message: failure.Message,
		})
	}
	return check
}
