package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/api"
	"tenon/lsp"
)

// session is one conversation, with a connection of its own to the project's server.
type session struct {
	id      acp.SessionId
	editor  *acp.AgentSideConnection
	canRead bool
	tenon   *lsp.Client
	status  api.Status
	// turn is held for the whole of a prompt. It comes before mu.
	turn sync.Mutex
	done chan api.TaskEvent

	mu     sync.Mutex // guards the fields below
	taskID string
	mode   api.Mode
	model  string
	titles map[string]string // of the calls that are running
}

func (a *agent) connect(ctx context.Context, id acp.SessionId, cwd string, servers []acp.McpServer) (*session, error) {
	s := &session{id: id, mode: api.ModeEdit, done: make(chan api.TaskEvent, 1), titles: map[string]string{}}
	a.mu.Lock()
	s.editor, s.canRead = a.editor, a.canRead
	a.mu.Unlock()
	options := a.options
	options.Root, options.Omit = cmp.Or(cwd, options.Root), []string{"edit", "diff"}
	options.Approve, options.OnTaskEvent = s.approve, s.onEvent
	options.Settings = map[string]any{"mcp": serverSettings(servers)}
	maps.Copy(options.Settings, a.options.Settings)
	var err error
	if s.tenon, err = lsp.Connect(ctx, options); err != nil {
		return nil, err
	}
	if err := s.tenon.Call(ctx, "tenon/status", api.Empty{}, &s.status); err != nil {
		_ = s.tenon.Close()
		return nil, err
	}
	return s, nil
}

func (a *agent) keep(s *session) {
	a.mu.Lock()
	replaced := a.sessions[s.id]
	a.sessions[s.id] = s
	a.mu.Unlock()
	if replaced != nil {
		_ = replaced.tenon.Close() // the new connection reports what matters now
	}
	// An editor drops updates about a session until it has had the answer that names it.
	time.AfterFunc(200*time.Millisecond, s.offerCommands)
}

func (a *agent) NewSession(ctx context.Context, params acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	s, err := a.connect(ctx, acp.SessionId(strings.ToLower(rand.Text())), params.Cwd, params.McpServers)
	if err != nil {
		return acp.NewSessionResponse{}, refusal(err)
	}
	a.keep(s)
	return acp.NewSessionResponse{SessionId: s.id, Modes: s.modes(), ConfigOptions: s.configOptions(ctx)}, nil
}

// reopen takes a session's id, or that of a task which was started elsewhere.
func (a *agent) reopen(ctx context.Context, id acp.SessionId, cwd string,
	servers []acp.McpServer) (*session, []api.TaskEvent, error) {
	s, err := a.connect(ctx, id, cwd, servers)
	if err != nil {
		return nil, nil, err
	}
	var task api.TaskDetail
	which := api.TaskParams{TaskID: cmp.Or(s.storedTasks()[id], string(id))}
	if err := s.tenon.Call(ctx, "tenon/task/get", which, &task); err != nil {
		_ = s.tenon.Close()
		return nil, nil, err
	}
	s.taskID, s.mode, s.model = task.TaskID, cmp.Or(task.Mode, api.ModeEdit), task.Model
	a.keep(s)
	return s, task.Events, nil
}

func (a *agent) LoadSession(ctx context.Context, params acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	s, events, err := a.reopen(ctx, params.SessionId, params.Cwd, params.McpServers)
	if err != nil {
		return acp.LoadSessionResponse{}, refusal(err)
	}
	for _, event := range events {
		if event.Type == api.EventPrompt {
			s.update(acp.UpdateUserMessageText(event.Text))
		}
		s.show(event)
	}
	return acp.LoadSessionResponse{Modes: s.modes(), ConfigOptions: s.configOptions(ctx)}, nil
}

func (a *agent) ResumeSession(ctx context.Context, params acp.ResumeSessionRequest) (acp.ResumeSessionResponse, error) {
	s, _, err := a.reopen(ctx, params.SessionId, params.Cwd, params.McpServers)
	if err != nil {
		return acp.ResumeSessionResponse{}, refusal(err)
	}
	return acp.ResumeSessionResponse{Modes: s.modes(), ConfigOptions: s.configOptions(ctx)}, nil
}

func (a *agent) ListSessions(ctx context.Context, params acp.ListSessionsRequest) (acp.ListSessionsResponse, error) {
	response, cwd := acp.ListSessionsResponse{Sessions: []acp.SessionInfo{}}, *cmp.Or(params.Cwd, new(""))
	s, err := a.connect(ctx, "", cwd, nil)
	if err != nil {
		return response, refusal(err)
	}
	defer s.tenon.Close()
	var listed api.TaskList
	if err := s.tenon.Call(ctx, "tenon/task/list", api.Empty{}, &listed); err != nil {
		return response, refusal(err)
	}
	ids := map[string]acp.SessionId{}
	for id, taskID := range s.storedTasks() {
		ids[taskID] = id
	}
	for _, task := range listed.Tasks {
		response.Sessions = append(response.Sessions, acp.SessionInfo{
			SessionId: cmp.Or(ids[task.TaskID], acp.SessionId(task.TaskID)), Cwd: cmp.Or(cwd, s.status.Root),
			Title: &task.Title, UpdatedAt: new(task.Updated.Format(time.RFC3339)),
		})
	}
	return response, nil
}
