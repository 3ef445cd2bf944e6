package agent

import (
	"cmp"

	"tenon/agent/internal/history"
	"tenon/internal/describe"
)

// List describes every task, the most recently active first.
func (a *Agent) List() []Summary {
	live := a.registry.live()
	headers, _ := a.store.List()
	summaries := make([]Summary, len(headers))
	for i, header := range headers {
		if latest, running := live[header.ID]; running && header.Status == Running {
			header = latest
		}
		summaries[i] = summarise(header)
	}
	return summaries
}

// TaskOf is the id of the task that this server is running in a changeset, or "".
func (a *Agent) TaskOf(changesetID string) string {
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	for id, t := range a.registry.tasks {
		if t.log != nil && t.log.Header().ChangesetID == changesetID {
			return id
		}
	}
	return ""
}

// Runs reports whether a task is in a turn that this Agent began, and that its Close would end.
func (a *Agent) Runs(taskID string) bool {
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	t := a.registry.running(taskID)
	return t != nil && t.owner == a
}

// Problems describes the tasks that List leaves out because their records can't be read.
func (a *Agent) Problems() []string {
	_, problems := a.store.List()
	return problems
}

// Get describes a task and returns its events so far.
func (a *Agent) Get(taskID string) (Summary, []Event, error) {
	live := a.registry.live()
	header, events, err := a.store.Read(taskID)
	header.Model = cmp.Or(live[taskID].Model, header.Model)
	for i, e := range events {
		if e.Type == EventToolCall && e.Title == "" { // the first release stored no title
			call := describe.Of(e.Name, e.Arguments)
			events[i].Title, events[i].Activity, events[i].Paths = call.Title, call.Activity, call.Paths
		}
		if e.Type == EventDone && e.Outcome == "" { // the first release stored none, and nor does a crash
			events[i].Remark = e.Message
		}
	}
	if events == nil {
		events = []Event{}
	}
	return summarise(header), events, err
}

func summarise(h history.Header) Summary {
	summary := Summary{
		ID: h.ID, ChangesetID: h.ChangesetID, Title: h.Title, Status: h.Status, Mode: Mode(h.Mode), Turns: h.Turns,
		Updated: h.Updated, Model: h.Model, Outcome: h.Outcome,
	}
	if h.Usage != (Usage{}) {
		summary.Usage = &h.Usage
	}
	return summary
}
