package session

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"tenon/internal/api"
)

// Turn is how one turn of a task ended.
type Turn struct {
	api.TaskStarted
	Status api.TaskStatus
}

// Start runs the first turn of a task with the params of tenon/task/start.
func (s *Session) Start(ctx context.Context, params Object) (Turn, error) {
	mode, _ := params["mode"].(api.Mode)
	return s.follow(ctx, mode, func() (api.TaskStarted, error) {
		return Request[api.TaskStarted](ctx, s, "tenon/task/start", params)
	})
}

// Resume runs another turn of an earlier task.
func (s *Session) Resume(ctx context.Context, params api.SendParams) (Turn, error) {
	task, err := s.Task(ctx, params.TaskID)
	if err != nil {
		return Turn{}, err
	}
	if task.Status == api.Running {
		return Turn{}, fmt.Errorf("%q is still running; to join it: tenon --resume %s", task.Title, task.TaskID)
	}
	if params.Mode != "" {
		task.Mode = params.Mode
	}
	return s.follow(ctx, task.Mode, func() (api.TaskStarted, error) {
		started := api.TaskStarted{TaskID: task.TaskID, ChangesetID: task.ChangesetID}
		return started, s.Call(ctx, "tenon/task/send", params, nil)
	})
}

// follow shows a turn until it ends. When ctx ends first, it cancels the task and waits for that.
func (s *Session) follow(ctx context.Context, mode api.Mode, begin func() (api.TaskStarted, error)) (Turn, error) {
	shown := &progress{log: s.term.Err, answer: s.term.Err, streamed: map[string]bool{}}
	if mode == api.ModeAsk { // the answer is the result
		shown.answer = s.term.Out
	}
	ended := make(chan api.TaskEvent, 1)
	s.mu.Lock()
	s.turn, s.done = shown, ended
	s.mu.Unlock()
	task, err := begin()
	if err != nil {
		return Turn{}, err
	}
	lasting := context.WithoutCancel(ctx)
	stop := context.AfterFunc(ctx, func() {
		// This can only fail if the task has just ended by itself.
		_ = s.Call(lasting, "tenon/task/cancel", api.TaskParams{TaskID: task.TaskID}, nil)
	})
	defer stop()
	var done api.TaskEvent
	select {
	case done = <-ended:
	case <-s.Done():
		return Turn{}, fmt.Errorf("%w: tenon task --resume %s", ErrServerGone, task.TaskID)
	}
	if s.term.Err.IsTerminal() { // a person gets the verdict once, after the diff
		changeset, _ := s.Changeset(lasting, task.ChangesetID)
		done = WithoutVerdict(done, changeset)
	}
	if !s.JSON {
		shown.showDone(done)
		s.said = done.Message
	}
	return Turn{task, done.Status}, nil
}

// WithoutVerdict drops from a turn's last message what the changeset's evidence says too.
func WithoutVerdict(done api.TaskEvent, changeset api.Changeset) api.TaskEvent {
	if changeset.HunkCount() > 0 {
		done.Message = done.Remark
	}
	return done
}

func (s *Session) onEvent(event api.TaskEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.turn == nil:
		return
	case s.JSON:
		s.PrintJSON(event)
	default:
		s.turn.show(event)
	}
	if event.Type == api.EventDone {
		s.done <- event
		s.turn = nil
	}
}

// PrintJSON prints a value of the protocol as one line of standard output.
func (s *Session) PrintJSON(value any) {
	encoder := json.NewEncoder(s.term.Out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the wire types always encode, and a Stream takes any write
}

// justSaid reports whether text is the model's latest words, which are on the screen.
func (s *Session) justSaid(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn != nil && strings.TrimSpace(s.turn.words.String()) == text
}
