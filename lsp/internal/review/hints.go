package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tenon/internal/api"
	"tenon/internal/linediff"
	"tenon/internal/project"
	"tenon/internal/words"
	"tenon/lsp/internal/editor"
	"tenon/workspace"
)

// Refresh brings the hints and lenses of the open documents up to date.
func (r *Review) Refresh() {
	if r.editor.Can.Review {
		return
	}
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	before := r.hinted
	r.hinted = map[uri.URI]bool{}
	for _, path := range r.editor.OpenPaths() {
		var hints []protocol.Diagnostic
		for _, m := range r.fileMarks(path) {
			hints = append(hints, hint(m.span, describeHunk(m.Hunk)))
		}
		if len(hints) > 0 {
			r.hinted[r.editor.URI(path)] = true
			r.publish(r.editor.URI(path), hints)
		}
	}
	for location := range before {
		if !r.hinted[location] {
			r.publish(location, nil)
		}
	}
	if r.editor.Can.LensRefresh && len(before)+len(r.hinted) > 0 {
		r.project.Go(func(ctx context.Context) {
			_ = r.editor.Call(ctx, protocol.MethodWorkspaceCodeLensRefresh, nil, nil) // lenses are then merely late
		})
	}
}

func (r *Review) publish(location uri.URI, hints []protocol.Diagnostic) {
	r.editor.Notify(protocol.MethodTextDocumentPublishDiagnostics,
		protocol.PublishDiagnosticsParams{URI: location, Diagnostics: hints})
}

func hint(span protocol.Range, message string) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range: span, Severity: protocol.DiagnosticSeverityHint,
		Source: protocol.NewOptional(editor.Source), Message: protocol.String(message),
	}
}

func describeHunk(hunk workspace.Hunk) string {
	switch {
	case hunk.Conflict:
		return "Conflict: you changed lines that Tenon would change too"
	case hunk.Note != "":
		return "Proposed: " + hunk.Note
	case hunk.NewText == "":
		return "Proposed: remove " + words.Count(linediff.CountLines(hunk.OldText), "line")
	case hunk.OldText == "":
		return "Proposed: add " + cmp.Or(shorten(hunk.NewText, 60), "a blank line")
	}
	return "Proposed: " + cmp.Or(shorten(hunk.NewText, 60), "a blank line")
}

type documentParams struct {
	TextDocument editor.Identifier `json:"textDocument"`
	Position     api.InputPosition `json:"position"`
}

func (r *Review) lenses(ctx context.Context, params documentParams) (lenses []protocol.CodeLens, _ error) {
	evidence := map[*workspace.Changeset]api.Evidence{}
	for _, m := range r.marksAt(params.TextDocument.URI) {
		if _, known := evidence[m.changeset]; !known {
			evidence[m.changeset] = m.changeset.Evidence(ctx)
		}
		title := fmt.Sprintf("Review the diff (%s)", label(evidence[m.changeset]))
		review := command(title, commandReview, api.Choice{ChangesetID: m.changeset.ID()})
		for _, c := range append(hunkCommands(params.TextDocument.URI, evidence[m.changeset], m), review) {
			lenses = append(lenses, protocol.CodeLens{Range: protocol.Range{Start: m.span.Start, End: m.span.Start},
				Command: c})
		}
	}
	return lenses, nil
}

// hover answers null away from a hunk, which leaves the place to the language's server.
func (r *Review) hover(ctx context.Context, params documentParams) (*protocol.Hover, error) {
	var parts []string
	for _, m := range r.marksAt(params.TextDocument.URI) {
		if !m.touches(params.Position.Line, params.Position.Line) {
			continue
		}
		var diff page
		diff.addChange(m.Hunk)
		text := editor.Visible(strings.ReplaceAll(strings.Join(diff.lines, "\n"), "\t",
			"  ")) // Helix sizes its popup as if tabs had no width
		fence := "```"
		for strings.Contains(text, fence) {
			fence += fence
		}
		evidence := m.changeset.Evidence(ctx)
		parts = append(parts, fmt.Sprintf("Tenon: %s (%s)", cmp.Or(remark(m.Hunk), "proposed"), label(evidence)))
		parts = append(parts, fence+"diff\n"+text+"\n"+fence)
		for _, warning := range project.WarningsAbout(evidence, m.path, m.ID) {
			parts = append(parts, "    "+shorten(warning, 4*pageWidth)) // as code, so that no markup in it takes effect
		}
	}
	if len(parts) == 0 {
		return nil, nil
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown,
		Value: strings.Join(parts, "\n\n")}}, nil
}
