package agent

import (
	"context"
	"slices"
	"sync"

	"tenon/agent/internal/history"
	"tenon/agent/internal/loop"
	"tenon/agent/internal/provider"
)

// keepInMemory is how many finished tasks remember which lines their model has seen.
const keepInMemory = 16

// Registry lets the Agents of one workspace steer and cancel each other's tasks. The zero value is ready to use.
type Registry struct {
	dialects provider.Dialects
	pruned   sync.Once

	// mu guards the fields below, Agent.closed and the fields of each task that say so. Take it before an outbox's.
	mu    sync.Mutex
	tasks map[string]*task
	// finished has the ids of the tasks that ended a turn, latest last.
	finished []string
}

// task is what this server remembers of a task that it has run.
type task struct {
	outbox outbox
	// memory belongs to the running turn, if there is one.
	memory loop.Memory

	// Registry.mu guards the rest. owner, log and cancel are set while a turn runs.
	owner  *Agent
	log    *history.Log
	cancel context.CancelFunc
	// next is to run another turn, should this one end before it reads a prompt that was sent during it.
	next *Agent
}

func (t *task) stop() {
	t.next = nil
	t.cancel()
}

// running returns a task if it is in a turn, else nil. The caller holds r.mu.
func (r *Registry) running(taskID string) *task {
	if t := r.tasks[taskID]; t != nil && t.log != nil {
		return t
	}
	return nil
}

// remember returns a task, which it makes if need be. The caller holds r.mu.
func (r *Registry) remember(taskID string) *task {
	if r.tasks == nil {
		r.tasks = map[string]*task{}
	}
	if r.tasks[taskID] == nil {
		r.tasks[taskID] = &task{}
	}
	return r.tasks[taskID]
}

// retire notes that a task has finished a turn, and forgets the one that did so longest ago. The caller holds r.mu.
func (r *Registry) retire(taskID string) {
	r.finished = append(slices.DeleteFunc(r.finished, func(id string) bool { return id == taskID }), taskID)
	if len(r.finished) <= keepInMemory {
		return
	}
	if oldest := r.finished[0]; r.running(oldest) == nil {
		delete(r.tasks, oldest)
	}
	r.finished = r.finished[1:]
}

// live describes the running tasks by id, after storing again any whose folder has been deleted.
func (r *Registry) live() map[string]history.Header {
	r.mu.Lock()
	defer r.mu.Unlock()
	headers := map[string]history.Header{}
	for id, t := range r.tasks {
		if t.log != nil {
			t.log.Restore()
			headers[id] = t.log.Header()
		}
	}
	return headers
}

// outbox delivers a task's events in the order of their numbers. Adding one never waits for a listener,
// so a listener may call the Agent.
type outbox struct {
	delivering sync.Mutex

	mu    sync.Mutex // guards queue, and is held while an event gets its number
	queue []func()
}

// add queues the event that record numbers, unless it fails.
func (o *outbox) add(to func(Event), record func() (Event, error)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	e, err := record()
	if err == nil {
		o.queue = append(o.queue, func() { to(e) })
	}
	return err
}

func (o *outbox) flush() {
	o.delivering.Lock()
	defer o.delivering.Unlock()
	o.mu.Lock()
	queue := o.queue
	o.queue = nil
	o.mu.Unlock()
	for _, deliver := range queue {
		deliver()
	}
}
