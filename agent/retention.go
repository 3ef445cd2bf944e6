package agent

import (
	"context"
	"slices"
	"sync"
	"time"

	"tenon/agent/internal/history"
	"tenon/workspace"
)

// keepFor is how long a task with no unresolved hunks stays on disk after its last turn.
const keepFor = 90 * 24 * time.Hour

func (a *Agent) prune() {
	changesets := sync.OnceValue(func() []workspace.Summary { return a.workspace.Changesets(context.Background()) })
	unresolved := func(header history.Header) bool {
		return slices.ContainsFunc(changesets(), func(c workspace.Summary) bool { return c.ID == header.ChangesetID })
	}
	if err := a.store.Prune(time.Now().Add(-keepFor), unresolved); err != nil {
		a.log.Warn("old tasks can't be deleted", "error", err)
	}
}
