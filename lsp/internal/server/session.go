package server

import (
	"context"
	"errors"
	"maps"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/review"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
	"tenon/tools"
)

// The notifications that Tenon adds to LSP.
const (
	MethodTaskEvent = "tenon/task/event"
	MethodChanged   = "tenon/changeset/changed"
)

// session is an initialized connection: one editor and its project.
type session struct {
	version  string
	editor   *editor.Editor
	project  *project.Client
	review   *review.Review
	handlers map[string]rpc.Handler
	listen   sync.Once
	// diagnosed holds the files that the editor has reported problems in. Only the read loop writes it.
	diagnosed map[string]bool

	mu      sync.Mutex // guards changed
	changed map[string]bool
	wake    chan struct{}
}

func newSession(e *editor.Editor, settings any, options Options) *session {
	s := &session{
		version: options.Version, editor: e, changed: map[string]bool{}, wake: make(chan struct{}, 1),
		diagnosed: map[string]bool{},
	}
	s.project = options.Project.Attach(project.Options{
		Settings: settings, Environ: options.Environ, Editor: e, Approver: s, OffersInstalls: e.Can.Installs,
		Attended: !e.Can.Unattended, AskOthersFirst: e.Can.AskOthersFirst,
		OnChange: s.onChange, OnEvent: s.onEvent, Inform: e.Inform, Warn: e.Warn,
	})
	e.Attach(s.project.Workspace)
	s.review = review.New(e, s.project)
	s.handlers = s.methods()
	maps.Copy(s.handlers, s.review.Methods())
	s.project.Go(s.announceChanges)
	return s
}

func (s *session) close() error {
	for path := range s.diagnosed {
		s.project.Tools.SetDiagnostics(path, nil)
	}
	return errors.Join(s.project.Close(), s.review.Close())
}

// methods is every message that an initialized server takes, except the review's.
func (s *session) methods() map[string]rpc.Handler {
	return map[string]rpc.Handler{
		protocol.MethodTextDocumentDidOpen:             rpc.Notification(s.didOpen),
		protocol.MethodTextDocumentDidChange:           rpc.Notification(s.didChange),
		protocol.MethodTextDocumentDidSave:             rpc.Notification(s.editor.DidSave),
		protocol.MethodTextDocumentDidClose:            rpc.Notification(s.editor.DidClose),
		protocol.MethodWorkspaceDidChangeConfiguration: rpc.Notification(s.changeSettings),

		"tenon/status":       rpc.Request(s.status),
		"tenon/settings":     rpc.Request(s.settings),
		"tenon/model/test":   rpc.Request(s.testModel),
		"tenon/model/list":   rpc.Request(s.listModels),
		"tenon/command/list": rpc.Request(s.listCommands),
		"tenon/file/find":    rpc.Request(s.findFiles),
		"tenon/audit/list":   rpc.Request(s.listAudit),
		"tenon/debug":        rpc.Request(usage),
		"tenon/diagnostics":  rpc.Notification(s.takeDiagnostics),

		"tenon/tool/list": rpc.Request(s.listTools),
		"tenon/tool/call": rpc.Request(s.callTool),
		"tenon/run":       rpc.Request(s.runProgram),

		"tenon/changeset/list":          rpc.Request(s.listChangesets),
		"tenon/changeset/history":       rpc.Request(s.listHistory),
		"tenon/changeset/get":           rpc.Request(s.getChangeset),
		"tenon/changeset/file":          rpc.Request(s.getSides),
		"tenon/changeset/accepted":      rpc.Request(s.listAccepted),
		"tenon/changeset/amend":         withResult(s, s.amend),
		"tenon/changeset/settle":        withResult(s, s.project.Settle),
		"tenon/changeset/apply":         withResult(s, s.project.Apply),
		"tenon/changeset/reject":        withResult(s, s.project.Reject),
		"tenon/changeset/undo":          withResult(s, s.project.Undo),
		"tenon/changeset/verify":        withResult(s, s.project.Verify),
		"tenon/changeset/restore":       withResult(s, s.project.Restore),
		"tenon/changeset/takeBack":      withResult(s, s.project.TakeBack),
		"tenon/changeset/redo":          rpc.Request(s.project.Redo),
		"tenon/changeset/commitMessage": rpc.Request(s.project.ProposeCommit),
		"tenon/changeset/commit":        withResult(s, s.project.Commit),

		"tenon/task/start":    rpc.InOrder(s.startTask),
		"tenon/task/send":     rpc.InOrder(s.sendPrompt),
		"tenon/task/withdraw": rpc.Request(s.withdrawPrompt),
		"tenon/task/rewind":   rpc.Request(s.rewindTask),
		"tenon/task/cancel":   rpc.Request(s.cancelTask),
		"tenon/task/list":     rpc.Request(s.listTasks),
		"tenon/task/get":      rpc.Request(s.getTask),
	}
}

// detailed is params that can ask for less than the whole changeset.
type detailed interface{ Wanted() api.Detail }

// withResult adapts a method that answers with the result envelope.
func withResult[Params detailed](s *session, act func(context.Context, Params) (tools.Result, error)) rpc.Handler {
	return rpc.Request(func(ctx context.Context, params Params) (api.Result, error) {
		result, err := act(ctx, params)
		if err != nil {
			return api.Result{}, err
		}
		return wire.ResultOf(ctx, s.editor, result, params.Wanted()), nil
	})
}

func (s *session) route(method string) rpc.Handler {
	// Not at initialize, since LSP allows few messages before its answer.
	s.listen.Do(s.project.Listen)
	s.project.NoteActivity()
	handler := s.handlers[method]
	if handler == nil {
		return nil
	}
	// An editor that merely has Tenon configured shouldn't pay for an index.
	if strings.HasPrefix(method, "tenon/") {
		s.project.Tools.Warm()
	}
	return func(ctx context.Context, params jsonrpc2.RawMessage) (any, error) {
		result, err := handler(ctx, params)
		return result, wire.Error(err)
	}
}

func (s *session) capabilities() protocol.ServerCapabilities {
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: s.editor.Rules.Encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
		},
		Experimental: protocol.LSPAny(`{"tenon":{"protocol":1}}`),
	}
	s.review.Advertise(&capabilities)
	return capabilities
}

func (s *session) didOpen(params editor.OpenParams) error {
	defer s.announceSoon() // for its hints
	return s.editor.DidOpen(params)
}

func (s *session) didChange(params editor.ChangeParams) error {
	s.review.Typed(params.TextDocument.URI)
	return s.editor.DidChange(params)
}

// Approve implements tools.Approver.
func (s *session) Approve(ctx context.Context, question tools.Question) (tools.Decision, error) {
	decision, err := s.editor.Ask(ctx, question)
	if errors.Is(err, editor.ErrCannotAsk) {
		return s.review.Ask(ctx, question)
	}
	return decision, err
}

func (s *session) onEvent(event agent.Event) {
	s.editor.Notify(MethodTaskEvent, event)
	s.review.OnEvent(event)
}
