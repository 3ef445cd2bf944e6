package session

import (
	"context"
	"strings"

	"tenon/lsp"
)

// Turn is how one turn of a task ended.
type Turn struct {
	Task
	Completed bool
}

// Start runs the first turn of a task with the params of tenon/task/start.
func (s *Session) Start(ctx context.Context, params Object) (Turn, error) {
	mode, _ := params["mode"].(string)
	return s.follow(ctx, mode, func() (Task, error) {
		return Request[Task](ctx, s, "tenon/task/start", params)
	})
}

// Resume runs another turn of an earlier task.
func (s *Session) Resume(ctx context.Context, taskID, prompt string) (Turn, error) {
	task, err := Request[Task](ctx, s, "tenon/task/get", Object{"taskId": taskID})
	if err != nil {
		return Turn{}, err
	}
	return s.follow(ctx, task.Mode, func() (Task, error) {
		return task, s.Call(ctx, "tenon/task/send", Object{"taskId": taskID, "prompt": prompt}, nil)
	})
}

// follow shows a turn until it ends. When ctx ends first, it cancels the task and waits for that.
func (s *Session) follow(ctx context.Context, mode string, begin func() (Task, error)) (Turn, error) {
	answer := s.term.Err
	if mode == "ask" { // the answer is the result
		answer = s.term.Out
	}
	done := make(chan lsp.Event, 1)
	s.mu.Lock()
	s.turn, s.done = &progress{log: s.term.Err, answer: answer, streamed: map[string]bool{}}, done
	s.mu.Unlock()
	task, err := begin()
	if err != nil {
		return Turn{}, err
	}
	stop := context.AfterFunc(ctx, func() {
		// This can only fail if the task has just ended by itself.
		_ = s.Call(context.WithoutCancel(ctx), "tenon/task/cancel", Object{"taskId": task.TaskID}, nil)
	})
	defer stop()
	return Turn{task, (<-done).Status == "completed"}, nil
}

func (s *Session) onEvent(event lsp.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn == nil {
		return
	}
	s.turn.show(event)
	if event.Type == "done" {
		s.done <- event
		s.turn = nil
	}
}

// justSaid reports whether text is the model's latest words, which are on the screen.
func (s *Session) justSaid(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turn != nil && strings.TrimSpace(s.turn.words.String()) == text
}
