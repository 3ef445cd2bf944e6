// Package acp makes Tenon an agent in editors that speak the Agent Client Protocol. A session is one task. Nothing is
// written through the editor: an accepted change goes through Tenon's own journal.
package acp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/rpcline"
	"tenon/lsp"
)

// maxMessage is the most that the SDK reads.
const maxMessage = 10 << 20

// agent is one editor's connection.
type agent struct {
	options lsp.ClientOptions

	mu       sync.Mutex // guards the fields below
	editor   *acp.AgentSideConnection
	canRead  bool // whether the editor answers fs/read_text_file
	sessions map[acp.SessionId]*session
}

// Serve answers one editor until its input ends or ctx is done. Each session adds its own root and callbacks
// to the options.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options lsp.ClientOptions) error {
	a := &agent{options: options, sessions: map[acp.SessionId]*session{}}
	in, out = rpcline.Serve(in, out, maxMessage)
	a.mu.Lock()
	a.editor = acp.NewAgentSideConnection(a, out, in)
	a.editor.SetLogger(slog.New(slog.DiscardHandler))
	a.mu.Unlock()
	select {
	case <-a.editor.Done():
	case <-ctx.Done():
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	var errs []error
	for _, s := range a.sessions {
		errs = append(errs, s.tenon.Close())
	}
	return errors.Join(errs...)
}

// refusal words an error so that an editor shows its text.
func refusal(err error) error {
	if err == nil {
		return nil
	}
	const internalError = -32603
	return acp.NewRequestError(internalError, err.Error(), nil)
}

func (a *agent) Initialize(_ context.Context, params acp.InitializeRequest) (acp.InitializeResponse, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.canRead = params.ClientCapabilities.Fs.ReadTextFile
	return acp.InitializeResponse{
		ProtocolVersion: acp.ProtocolVersionNumber,
		AgentInfo:       &acp.Implementation{Name: "tenon", Title: new("Tenon"), Version: a.options.Version},
		AuthMethods:     []acp.AuthMethod{},
		AgentCapabilities: acp.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    acp.McpCapabilities{Http: true},
			PromptCapabilities: acp.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: acp.SessionCapabilities{
				Close: &acp.SessionCloseCapabilities{}, List: &acp.SessionListCapabilities{},
				Resume: &acp.SessionResumeCapabilities{},
			},
		},
	}, nil
}

func (a *agent) session(id acp.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, refusal(errors.New("that session is not open. Load it, or start a new one"))
}

func (a *agent) Prompt(ctx context.Context, params acp.PromptRequest) (acp.PromptResponse, error) {
	s, err := a.session(params.SessionId)
	if err != nil {
		return acp.PromptResponse{}, err
	}
	reason, err := s.prompt(ctx, params.Prompt)
	if ctx.Err() != nil {
		reason, err = acp.StopReasonCancelled, nil
	}
	return acp.PromptResponse{StopReason: reason}, refusal(err)
}

// Cancel has nothing to do: the SDK ends the prompt's context.
func (*agent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (a *agent) CloseSession(_ context.Context, params acp.CloseSessionRequest) (acp.CloseSessionResponse, error) {
	a.mu.Lock()
	s := a.sessions[params.SessionId]
	delete(a.sessions, params.SessionId)
	a.mu.Unlock()
	if s == nil {
		return acp.CloseSessionResponse{}, nil
	}
	return acp.CloseSessionResponse{}, refusal(s.tenon.Close())
}

// The SDK requires these, which Initialize does not offer.

func (*agent) Authenticate(context.Context, acp.AuthenticateRequest) (acp.AuthenticateResponse, error) {
	return acp.AuthenticateResponse{}, acp.NewMethodNotFound(acp.AgentMethodAuthenticate)
}

func (*agent) Logout(context.Context, acp.LogoutRequest) (acp.LogoutResponse, error) {
	return acp.LogoutResponse{}, acp.NewMethodNotFound(acp.AgentMethodLogout)
}

func (*agent) DeleteSession(context.Context, acp.DeleteSessionRequest) (acp.DeleteSessionResponse, error) {
	return acp.DeleteSessionResponse{}, acp.NewMethodNotFound(acp.AgentMethodSessionDelete)
}
