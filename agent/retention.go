package agent

import (
	"context"
	"slices"
	"sync"
	"time"

	"tenon/agent/internal/history"
	"tenon/workspace"
)

const (
	// keepFor is how long a task with no unresolved hunks stays on disk after its last turn.
	keepFor = 90 * 24 * time.Hour
	// keepInMemory is how many finished tasks remember which lines their model has seen.
	keepInMemory = 16
)

func (a *Agent) prune() {
	changesets := sync.OnceValue(func() []workspace.Summary { return a.workspace.Changesets(context.Background()) })
	unresolved := func(header history.Header) bool {
		return slices.ContainsFunc(changesets(), func(c workspace.Summary) bool { return c.ID == header.ChangesetID })
	}
	if err := a.store.Prune(time.Now().Add(-keepFor), unresolved); err != nil {
		a.log.Warn("old tasks can't be deleted", "error", err)
	}
}

// retire notes that a task has finished a turn, and forgets the one that did so longest ago. The caller holds a.mu.
func (a *Agent) retire(taskID string) {
	a.finished = append(slices.DeleteFunc(a.finished, func(id string) bool { return id == taskID }), taskID)
	if len(a.finished) <= keepInMemory {
		return
	}
	if oldest := a.finished[0]; a.tasks[oldest].log == nil {
		delete(a.tasks, oldest)
	}
	a.finished = a.finished[1:]
}
