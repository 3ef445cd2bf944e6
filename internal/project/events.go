package project

import (
	"context"
	"sync"

	"tenon/agent"
)

// mostWaiting is how many events may wait for a client before streamed text is left out. The task's history has it.
const mostWaiting = 20_000

// inbox keeps events in order for one client, so that an editor which has stopped reading holds up no other's task.
type inbox struct {
	delivering sync.Mutex // held while events go out, and taken before mu

	mu        sync.Mutex // guards the fields below
	waiting   []agent.Event
	scheduled bool
	followed  map[string]bool // the tasks that the client has sent a prompt to
}

// publish takes an event of a turn that this client began. It waits until this client has it.
func (c *Client) publish(event agent.Event) {
	for _, other := range c.project.attached() {
		if other != c && (other.options.Attended || other.events.follows(event.TaskID)) && other.events.add(event) {
			other.Go(func(context.Context) { other.events.deliver(other.options.OnEvent) })
		}
	}
	c.events.add(event)
	c.events.deliver(c.options.OnEvent)
}

// add reports whether a delivery has to be started.
func (in *inbox) add(event agent.Event) (start bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.waiting) < mostWaiting || event.Delta == "" {
		in.waiting = append(in.waiting, event)
	}
	start, in.scheduled = !in.scheduled, true
	return start
}

func (in *inbox) deliver(to func(agent.Event)) {
	in.delivering.Lock()
	defer in.delivering.Unlock()
	in.mu.Lock()
	events := in.waiting
	in.waiting, in.scheduled = nil, false
	in.mu.Unlock()
	for _, event := range events {
		to(event)
	}
}

func (in *inbox) follow(taskID string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.followed == nil {
		in.followed = map[string]bool{}
	}
	in.followed[taskID] = true
}

func (in *inbox) follows(taskID string) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.followed[taskID]
}
