package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.lsp.dev/protocol"

	"tenon/workspace"
)

// editPatience bounds the wait for an editor that never answers, since an apply holds the workspace's lock.
const editPatience = time.Minute

// Edit asks the editor to make a workspace edit. It implements workspace.Editor.
func (e *Editor) Edit(ctx context.Context, edits []workspace.FileEdit) error {
	// An edit that has been sent can't be called back, so its answer is awaited even after a cancel.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), editPatience)
	defer cancel()
	var answer protocol.ApplyWorkspaceEditResult
	params := protocol.ApplyWorkspaceEditParams{Label: new("Tenon"), Edit: protocol.WorkspaceEdit{DocumentChanges: e.DocumentChanges(edits)}}
	switch err := e.Call(ctx, protocol.MethodWorkspaceApplyEdit, params, &answer); {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no answer to workspace/applyEdit came within %v", editPatience)
	case err != nil:
		return fmt.Errorf("workspace/applyEdit failed: %w", err)
	case !answer.Applied:
		return errors.New(*cmp.Or(answer.FailureReason, new("it gave no reason")))
	}
	return nil
}

// DocumentChanges words edits in the editor's URIs and positions.
func (e *Editor) DocumentChanges(edits []workspace.FileEdit) (changes []protocol.DocumentChange) {
	for _, edit := range edits {
		if edit.Change == workspace.Create {
			changes = append(changes, &protocol.CreateFile{Kind: "create", URI: e.URI(edit.Path)})
		}
		if len(edit.Edits) > 0 && edit.Change != workspace.Delete {
			changes = append(changes, e.documentEdit(edit))
		}
		switch edit.Change {
		case workspace.Delete:
			changes = append(changes, &protocol.DeleteFile{Kind: "delete", URI: e.URI(edit.Path)})
		case workspace.Move:
			changes = append(changes, &protocol.RenameFile{Kind: "rename", OldURI: e.URI(edit.From), NewURI: e.URI(edit.Path)})
		}
	}
	return changes
}

func (e *Editor) documentEdit(edit workspace.FileEdit) *protocol.TextDocumentEdit {
	var change protocol.TextDocumentEdit
	change.TextDocument.URI = e.URI(cmp.Or(edit.From, edit.Path))
	if edit.Open {
		change.TextDocument.Version = new(int32(edit.Version))
	}
	mapper := e.Rules.Map(edit.Text)
	for _, splice := range edit.Edits {
		span := mapper.Range(splice.Start, splice.End)
		if edit.Text == "" {
			// Neovim's empty buffer has one empty line, which an insertion would leave behind.
			span.End.Line = 1
		}
		change.Edits = append(change.Edits, &protocol.TextEdit{Range: span, NewText: splice.Text})
	}
	return &change
}
