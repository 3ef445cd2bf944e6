// Package review does Tenon's main job with standard LSP alone: code actions and
// commands start tasks and settle hunks, hints and lenses mark what is pending,
// and diffs, answers and questions open as pages. For a plugin that draws the
// review itself, only the code actions that start a task remain.
package review

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/internal/words"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
)

// Review is safe for concurrent use.
type Review struct {
	editor  *editor.Editor
	project *project.Client
	pages   shelf

	edits  atomic.Int64 // counts the person's changes to documents
	serial atomic.Int64 // numbers questions and progress tokens

	starting sync.Mutex // keeps a task's first question waiting until the task is followed

	mu        sync.Mutex // guards the fields below
	tasks     map[string]*followedTask
	cancels   map[string]func() // by progress token
	questions []*question
	reviewed  api.Choice // the changeset last shown, at its revision then
	cautioned [2]string  // the changeset whose caution was last shown, and that caution
	decisions []decision // those made here that have not been taken back, oldest first

	refreshing sync.Mutex // guards hinted, and keeps hints in order on the wire
	hinted     map[uri.URI]bool
}

// New returns the review of a project in an editor.
func New(e *editor.Editor, p *project.Client) *Review {
	return &Review{
		editor: e, project: p,
		pages: shelf{stateDir: p.Workspace.StateDir(), byName: map[string]*page{}},
		tasks: map[string]*followedTask{}, cancels: map[string]func(){},
	}
}

// Methods are the standard messages that the review answers.
func (r *Review) Methods() map[string]rpc.Handler {
	return map[string]rpc.Handler{
		protocol.MethodInitialized:                        rpc.Notification(r.resume),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: rpc.Notification(r.changeFolders),
		protocol.MethodTextDocumentCodeAction:             rpc.InOrder(r.codeActions),
		protocol.MethodTextDocumentCodeLens:               rpc.Request(r.lenses),
		protocol.MethodTextDocumentHover:                  rpc.Request(r.hover),
		protocol.MethodWorkspaceExecuteCommand:            rpc.InOrder(r.execute),
		protocol.MethodWindowWorkDoneProgressCancel:       rpc.Notification(r.cancelProgress),
	}
}

// Advertise adds the review's capabilities. Editors merge each of them across
// servers, so none takes over from the language's own.
func (r *Review) Advertise(capabilities *protocol.ServerCapabilities) {
	capabilities.CodeActionProvider = &protocol.CodeActionOptions{
		CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix,
			protocol.CodeActionKindRefactorRewrite},
	}
	if r.editor.Can.Review {
		return
	}
	capabilities.HoverProvider = protocol.Boolean(true)
	capabilities.CodeLensProvider = &protocol.CodeLensOptions{}
	capabilities.ExecuteCommandProvider.Commands = slices.Sorted(maps.Keys(r.commands()))
	if r.editor.Can.RootsEachFile {
		// Or a page would get a server of its own whenever the project lies below its repository's top.
		folders := &protocol.WorkspaceFoldersServerCapabilities{
			Supported: new(true), ChangeNotifications: protocol.Boolean(true),
		}
		capabilities.Workspace = &protocol.WorkspaceOptions{WorkspaceFolders: folders}
	}
}

// changeFolders says so when the editor adds a project that this server won't work in.
func (r *Review) changeFolders(params protocol.DidChangeWorkspaceFoldersParams) error {
	for _, folder := range params.Event.Added {
		dir, ok := editor.FilePath(string(folder.URI))
		_, isInside := r.editor.Path(string(folder.URI))
		if isAbove := strings.HasPrefix(r.editor.Root+"/", strings.TrimSuffix(dir, "/")+"/"); ok && !isInside &&
			!isAbove {
			r.editor.Warn(fmt.Sprintf("This server works only in %s. Start another editor for %s.",
				filepath.Base(r.editor.Root), filepath.Base(dir)))
		}
	}
	return nil
}

// Typed notes that the person has changed a document.
func (r *Review) Typed(location string) {
	r.edits.Add(1)
	if p := r.pages.find(location); p != nil {
		p.altered.Store(true)
	}
}

// Close removes the pages.
func (r *Review) Close() error {
	return r.pages.clear()
}

// resume brings back the hints of what an earlier session left pending.
func (r *Review) resume(any) error {
	if !r.editor.Can.CodeActions || r.editor.Can.Review {
		return nil
	}
	r.project.Go(func(ctx context.Context) {
		held := 0
		for _, summary := range r.project.Workspace.Changesets(ctx) {
			if _, err := r.project.Changeset(summary.ID); err == nil {
				held++
			}
		}
		if held > 0 {
			r.Refresh()
			r.editor.Inform(fmt.Sprintf("%s to review. See the code actions.", words.Count(held, "earlier change")))
		}
	})
	return nil
}
