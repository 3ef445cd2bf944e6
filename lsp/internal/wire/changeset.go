// Package wire gives results and changesets the form that docs/protocol.md describes.
package wire

import (
	"cmp"
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/internal/project"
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

// omits reports whether a part is to be left out of an answer.
func omits(e *editor.Editor, detail api.Detail, part api.Part) bool {
	if detail.Omit == nil {
		return slices.Contains(e.Can.Omit, part)
	}
	return slices.Contains(detail.Omit, part)
}

// ChangesetOf renders a changeset for an editor.
func ChangesetOf(ctx context.Context, e *editor.Editor, changeset *workspace.Changeset,
	detail api.Detail) *api.Changeset {
	snapshot := changeset.SnapshotOf(ctx, workspace.Parts{
		Files: !omits(e, detail, api.PartFiles), Edits: !omits(e, detail, api.PartEdit),
		Diff: !omits(e, detail, api.PartDiff), Checks: true, Paths: detail.Paths,
	})
	evidence := snapshot.Evidence()
	rendered := &api.Changeset{
		ID: snapshot.ID, Title: snapshot.Title, Revision: snapshot.Revision, TaskID: snapshot.TaskID,
		Edit: workspaceEdit{e.DocumentChanges(e.Own(snapshot.Edits))}, Omitted: snapshot.Omitted, Diff: snapshot.Diff,
		Tested: api.Tested(snapshot.Tested), Evidence: evidence, CanUndo: snapshot.CanUndo,
		CanRestore: snapshot.CanRestore,
	}
	if changeset.HasPending() {
		rendered.Caution = project.Caution(evidence)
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
		rendered.Files = append(rendered.Files, fileOf(e, file, outline, evidence))
	}
	if !omits(e, detail, api.PartChecks) {
		for _, check := range snapshot.Checks {
			rendered.Checks = append(rendered.Checks, checkOf(e, check))
		}
	}
	return rendered
}

// fileOf renders one file's hunks. With no outline they name no symbols.
func fileOf(e *editor.Editor, file workspace.File, outline []symbols.Symbol, evidence api.Evidence) api.ChangedFile {
	rendered := api.ChangedFile{Path: file.Path, URI: string(e.URI(file.Path)), From: file.From,
		Change: string(file.Change)}
	if file.From != "" {
		rendered.FromURI = string(e.URI(file.From))
	}
	ranges := e.Ranges(cmp.Or(file.From, file.Path), file.Text)
	for _, h := range file.Hunks {
		hunk := api.Hunk{
			ID: h.ID, State: "pending", Range: rangeOf(ranges(h.Start, h.End)), OldText: h.OldText, NewText: h.NewText,
			Note: h.Note, Warnings: project.WarningsAbout(evidence, file.Path, h.ID),
		}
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
	check := api.Check{ID: c.ID, Command: c.Command, ExitCode: c.ExitCode, Current: c.Current, IsTest: c.IsTest,
		Summary: c.Summary, Output: c.Output, Doubt: c.Doubt}
	for _, failure := range c.Failures {
		check.Failures = append(check.Failures, api.Failure{
			Path: failure.Path, URI: string(e.URI(failure.Path)), Line: failure.Line, Column: failure.Column,
			Message: failure.Message,
		})
	}
	return check
}
