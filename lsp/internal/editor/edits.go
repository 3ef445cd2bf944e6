package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/internal/linediff"
	"tenon/workspace"
)

// editPatience bounds the wait for an editor that never answers, since an apply holds the workspace's lock.
const editPatience = time.Minute

// savePatience is shorter, since an editor that can't save may be showing a dialog.
const savePatience = 10 * time.Second

// Edit asks the editor to make a workspace edit. It implements workspace.Editor.
func (e *Editor) Edit(ctx context.Context, edits []workspace.FileEdit) error {
	// An edit that has been sent can't be called back, so its answer is awaited even after a cancel.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), editPatience)
	defer cancel()
	var answer protocol.ApplyWorkspaceEditResult
	params := protocol.ApplyWorkspaceEditParams{Label: new("Tenon"),
		Edit: protocol.WorkspaceEdit{DocumentChanges: e.DocumentChanges(edits)}}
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

// MethodSave is the request that has a plugin write buffers to disk.
const MethodSave = "tenon/save"

// CanSave reports whether the editor answers MethodSave.
func (e *Editor) CanSave() bool { return e.Can.Save }

// Save asks the editor to write those of the files that it has open.
func (e *Editor) Save(ctx context.Context, paths []string) error {
	var params api.SaveParams
	for _, path := range paths {
		if document, ok := e.opened(path); ok {
			params.URIs = append(params.URIs, string(document.URI))
		}
	}
	if !e.Can.Save || len(params.URIs) == 0 {
		return errors.ErrUnsupported
	}
	ctx, cancel := context.WithTimeout(ctx, savePatience)
	defer cancel()
	return e.Call(ctx, MethodSave, params, nil)
}

// Own gives edits this editor's versions, where the workspace has those of another editor's buffers.
func (e *Editor) Own(edits []workspace.FileEdit) []workspace.FileEdit {
	for i := range edits {
		edit := &edits[i]
		document, open := e.opened(cmp.Or(edit.From, edit.Path))
		if edit.Open = open; open && document.Text == edit.Text {
			edit.Version = document.Version
		} else if open {
			edit.Version = min(edit.Version, document.Version-1) // so that the editor refuses it
		}
	}
	return edits
}

// Ranges converts offsets in a file's text to ranges. If this editor shows other text, they are moved to fit that.
func (e *Editor) Ranges(path, text string) func(start, end int) protocol.Range {
	document, open := e.opened(path)
	if !open || document.Text == text {
		return e.Rules.Map(text).Range
	}
	mapper, splices := e.Rules.Map(document.Text), linediff.Diff(text, document.Text)
	move := func(offset int) int {
		shift := 0
		for _, splice := range splices {
			if offset < splice.End {
				return min(offset, splice.Start) + shift
			}
			shift += len(splice.Text) - (splice.End - splice.Start)
		}
		return offset + shift
	}
	return func(start, end int) protocol.Range { return mapper.Range(move(start), move(end)) }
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
			changes = append(changes, &protocol.RenameFile{Kind: "rename", OldURI: e.URI(edit.From),
				NewURI: e.URI(edit.Path)})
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
