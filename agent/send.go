package agent

import (
	"tenon/agent/internal/history"
)

// Send steers a running task, or starts another turn of a finished one.
func (a *Agent) Send(taskID, prompt string) error {
	_, err := a.SendRequest(taskID, Request{Prompt: prompt})
	return err
}

// SendRequest is Send with a context, and with a mode or a model that then stays with the task. It takes no plan.
// A prompt that has to wait for the model's next step is announced with the id that this returns.
func (a *Agent) SendRequest(taskID string, request Request) (promptID string, err error) {
	a.registry.live() // stores a running task again if its folder has been deleted
	if _, err := a.store.Header(taskID); err != nil {
		return "", err
	}
	if request.Plan != nil {
		return "", invalid("a plan can only start a task")
	}
	prompt, err := a.prompt(request)
	if err != nil {
		return "", err
	}
	if _, err := a.connect(*a.settings.Load(), request.Model); err != nil {
		return "", err
	}
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	if t := a.registry.running(taskID); t != nil && !a.closed {
		return prompt.ID, a.steer(t, prompt)
	}
	log, changeset, err := a.open(taskID)
	if err != nil {
		return "", err
	}
	log.Queue(prompt)
	return prompt.ID, a.begin(log, changeset, nil)
}

// steer leaves a prompt for a running turn. The caller holds the registry's lock.
func (a *Agent) steer(t *task, prompt history.Prompt) error {
	t.next = a
	_ = t.outbox.add(t.owner.options.OnEvent, func() (Event, error) { // the log keeps any error
		t.log.Queue(prompt)
		return t.log.Record(Event{
			Type: EventWaiting, PromptID: prompt.ID, Text: prompt.Text, Paths: prompt.Paths(),
		}), nil
	})
	a.working.Go(t.outbox.flush)
	return t.log.Err()
}

// Withdraw takes back a prompt that is still waiting. The error has the kind workspace.Stale if it is too late.
func (a *Agent) Withdraw(taskID, promptID string) error {
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	var log *history.Log
	tell := a.options.OnEvent
	if t := a.registry.running(taskID); t != nil && !a.closed {
		log, tell = t.log, t.owner.options.OnEvent
	} else {
		var err error
		if log, _, err = a.open(taskID); err != nil {
			return err
		}
		defer log.Close()
		defer a.registry.retire(taskID)
	}
	t := a.registry.remember(taskID)
	if err := t.outbox.add(tell, func() (Event, error) { return log.Withdraw(promptID) }); err != nil {
		return err
	}
	a.working.Go(t.outbox.flush)
	return log.Err()
}
