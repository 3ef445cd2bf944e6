// Package session is the terminal's side of the protocol: it does what an editor plugin does, with text.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/lsp"
)

var (
	// ErrReported is a failure that the person has been told about already.
	ErrReported = errors.New("failed")
	// ErrInterrupted is Ctrl-C on a screen, which gets the key in place of a signal.
	ErrInterrupted = errors.New("interrupted")
	// ErrServerGone means that the process that held the project has died.
	ErrServerGone = errors.New("the project's server has stopped; what it staged is kept, so run the command again")
)

// Object is a JSON object.
type Object = map[string]any

// Options say where a session works and how it answers questions.
type Options struct {
	Dir      string
	Version  string
	Settings Object
	Sharing  lsp.Sharing
	// Approve answers the server's questions: "once", "always" or "deny".
	Approve func(context.Context, lsp.Approval) string
	// Yes approves plans and commands unasked. Going on after a failed step, or what needs a person, is never assumed.
	Yes bool
	// Warn, if set, gets the server's warnings.
	Warn func(text string)
	// OnEvent, if set, gets the events of every task in the project. The session is then one that a person attends.
	OnEvent func(api.TaskEvent)
}

// Listener is what a screen puts in charge while it has the keyboard.
type Listener struct {
	// Approve and Warn stand in for those of the options.
	Approve func(context.Context, lsp.Approval) string
	Warn    func(text string)
	// OnChange is told that a changeset may look different now.
	OnChange func(changesetID string)
}

// Session is a connection to a project's server.
type Session struct {
	*lsp.Client
	// Root is the project's absolute path.
	Root string
	// JSON prints a turn's events as lines of JSON on standard output, in place of its progress.
	JSON bool
	term *terminal.Terminal
	said string // the last message of a turn that has been printed

	listener atomic.Pointer[Listener]

	mu   sync.Mutex // guards the fields below
	turn *progress
	done chan api.TaskEvent
}

// Open connects to a project.
func Open(ctx context.Context, term *terminal.Terminal, options Options) (*Session, error) {
	root, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	s := &Session{Root: root, term: term}
	s.Listen(Listener{Approve: options.Approve, Warn: options.Warn})
	client := lsp.ClientOptions{
		Root: root, Settings: options.Settings, Version: options.Version, Sharing: options.Sharing,
		Omit: []string{"edit"}, OnTaskEvent: s.onEvent,
		OnChange:  func(id string) { tell(s.listener.Load().OnChange, id) },
		OnMessage: func(text string) { tell(s.listener.Load().Warn, text) },
		Approve: func(ctx context.Context, question lsp.Approval) string {
			if options.Yes && question.Kind != "continue" && !question.NeedsPerson {
				return string(api.Once)
			}
			if question.Kind == "plan" && s.justSaid(question.Summary) {
				question.Summary = ""
			}
			return s.listener.Load().Approve(ctx, question)
		},
	}
	if options.OnEvent != nil {
		client.OnTaskEvent, client.Attended = options.OnEvent, true
	}
	s.Client, err = lsp.Connect(ctx, client)
	return s, err
}

func tell(listener func(string), text string) {
	if listener != nil {
		listener(text)
	}
}

// Listen replaces the session's listener, and returns a function that puts the one before it back.
func (s *Session) Listen(listener Listener) (restore func()) {
	before := s.listener.Swap(&listener)
	return func() { s.listener.Store(before) }
}

// Request sends a request and decodes its answer. Params may be nil.
func Request[Answer any](ctx context.Context, s *Session, method string, params any) (answer Answer, err error) {
	if params == nil {
		params = api.Empty{}
	}
	err = s.Call(ctx, method, params, &answer)
	return answer, err
}

// Data decodes a result's data. What the data lacks is left at its zero value.
func Data[Fields any](result api.Result) (fields Fields) {
	if encoded, err := json.Marshal(result.Data); err == nil {
		_ = json.Unmarshal(encoded, &fields)
	}
	return fields
}

// FailedWith reports whether a result is a failure of the given kind.
func FailedWith(result api.Result, kind string) bool {
	return result.Error != nil && result.Error.Kind == kind
}

// Changeset gets a changeset.
func (s *Session) Changeset(ctx context.Context, id string) (api.Changeset, error) {
	return Request[api.Changeset](ctx, s, "tenon/changeset/get", api.ChangesetQuery{ChangesetID: id})
}

// Sides gets a file's text without and with a changeset's hunks.
func (s *Session) Sides(ctx context.Context, id, path string) (api.Sides, error) {
	return Request[api.Sides](ctx, s, "tenon/changeset/file", api.FileParams{ChangesetID: id, Path: path})
}

// Tasks lists the project's tasks, the latest first.
func (s *Session) Tasks(ctx context.Context) ([]api.Task, error) {
	list, err := Request[api.TaskList](ctx, s, "tenon/task/list", nil)
	return list.Tasks, err
}

// Task gets a task with its events.
func (s *Session) Task(ctx context.Context, id string) (api.TaskDetail, error) {
	return Request[api.TaskDetail](ctx, s, "tenon/task/get", api.TaskParams{TaskID: id})
}

// LatestTask returns the id of the task that was last at work.
func (s *Session) LatestTask(ctx context.Context) (string, error) {
	tasks, err := s.Tasks(ctx)
	if err != nil {
		return "", err
	}
	if len(tasks) == 0 {
		return "", errors.New("this project has no task to go on with; start one without --continue")
	}
	return tasks[0].TaskID, nil
}

// Changesets asks for tenon/changeset/list or tenon/changeset/history.
func (s *Session) Changesets(ctx context.Context, listing string) ([]api.ChangesetEntry, error) {
	list, err := Request[api.ChangesetList](ctx, s, "tenon/changeset/"+listing, nil)
	return list.Changesets, err
}
