package history

import (
	"cmp"

	"tenon/internal/api"
	"tenon/workspace"
)

// Queue keeps a prompt until a message delivers it.
func (l *Log) Queue(prompt Prompt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.append(entry{Prompt: &prompt})
}

// Take returns the waiting prompts, which can then no longer be withdrawn. Their mode and model become the task's.
func (l *Log) Take() []Prompt {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.header
	if l.take(); l.header != before {
		l.checkpoint()
	}
	return l.state.transcript.Waiting
}

func (l *Log) take() {
	waiting := l.state.transcript.Waiting
	for _, prompt := range waiting[l.taken:] {
		l.header.Mode = cmp.Or(prompt.Mode, l.header.Mode)
		if prompt.Model != "" {
			l.header.Model, l.header.ChosenModel = prompt.Model, prompt.Model
		}
	}
	l.taken = len(waiting)
}

// Withdraw forgets a waiting prompt, and returns the event that says so.
func (l *Log) Withdraw(promptID string) (api.TaskEvent, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state.transcript.indexOf(promptID) < l.taken {
		return api.TaskEvent{}, workspace.Errorf(workspace.Stale,
			"that prompt is not waiting: the model has it already, or it was withdrawn. "+
				"Cancel the turn to stop its work")
	}
	return l.record(api.TaskEvent{Type: api.EventWithdrawn, PromptID: promptID}), nil
}
