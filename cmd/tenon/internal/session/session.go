// Package session is the terminal's side of the protocol: it does what an editor plugin does, with text.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"sync"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/lsp"
)

// ErrReported is a failure that the person has been told about already.
var ErrReported = errors.New("failed")

const installSeconds = 600

// Options say where a session works and how it answers questions.
type Options struct {
	Dir      string
	Version  string
	Settings Object
	// Approve answers the server's questions: "once", "always" or "deny".
	Approve func(context.Context, lsp.Approval) string
	// Warn, if set, gets the server's warnings.
	Warn func(text string)
}

// Session is a connection to a server in this process.
type Session struct {
	*lsp.Client
	term *terminal.Terminal

	mu   sync.Mutex // guards the fields below
	turn *progress
	done chan lsp.Event
}

// Open starts a server on a project.
func Open(ctx context.Context, term *terminal.Terminal, options Options) (*Session, error) {
	root, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	s := &Session{term: term}
	s.Client, err = lsp.Connect(ctx, lsp.ClientOptions{
		Root: root, Settings: options.Settings, Version: options.Version,
		OnEvent: s.onEvent, OnMessage: options.Warn,
		Approve: func(ctx context.Context, question lsp.Approval) string {
			if question.Kind == "plan" && s.justSaid(question.Summary) {
				question.Summary = ""
			}
			return options.Approve(ctx, question)
		},
	})
	return s, err
}

// Request sends a request and decodes its answer.
func Request[Answer any](ctx context.Context, s *Session, method string, params Object) (answer Answer, err error) {
	if params == nil {
		params = Object{}
	}
	err = s.Call(ctx, method, params, &answer)
	return answer, err
}

// Changeset gets a changeset.
func (s *Session) Changeset(ctx context.Context, id string) (Changeset, error) {
	return Request[Changeset](ctx, s, "tenon/changeset/get", Object{"changesetId": id})
}

// Changesets asks for tenon/changeset/list or tenon/changeset/history.
func (s *Session) Changesets(ctx context.Context, listing string) ([]Summary, error) {
	answer, err := Request[struct{ Changesets []Summary }](ctx, s, "tenon/changeset/"+listing, nil)
	return answer.Changesets, err
}

// Act sends tenon/changeset/ACTION and prints what came of it. More, which may be nil, holds its other params.
func (s *Session) Act(ctx context.Context, action, id string, more Object) error {
	params := Object{"changesetId": id}
	maps.Copy(params, more)
	result, err := Request[Result](ctx, s, "tenon/changeset/"+action, params)
	if err != nil {
		return err
	}
	if err := s.Report(result, s.term.Err); err != nil {
		if action == "apply" && result.Error.Kind == "stale" {
			s.term.Err.Linef(terminal.Plain, "To go through it hunk by hunk: tenon review %s", id)
		}
		return err
	}
	return s.offerInstalls(ctx, result)
}

// offerInstalls offers to repeat, in the real tree, the installs that an apply has left in the shadow.
// The offer is the approval that any live command needs.
func (s *Session) offerInstalls(ctx context.Context, applied Result) error {
	var data struct{ Installs []string }
	if !s.term.Interactive || json.Unmarshal(applied.Data, &data) != nil {
		return nil
	}
	for _, command := range data.Installs {
		result, err := Request[Result](ctx, s, "tenon/tool/call",
			Object{"name": "bash", "arguments": Object{"command": command, "live": true, "timeout_s": installSeconds}})
		if err != nil {
			return err
		}
		if result.Error.Kind != "denied" { // that text is for a model
			s.term.Err.Linef(terminal.Plain, "%s", result.Text)
		}
	}
	return nil
}
