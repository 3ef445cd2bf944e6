package workspace

import (
	"fmt"
	"slices"
	"time"

	"tenon/workspace/internal/render"
	"tenon/workspace/internal/store"
)

// maxDecisionFiles bounds what one action adds to the record. Further files are counted in one last decision.
const maxDecisionFiles = 50

// Decision is something that the person did with a proposal: its Action ("accepted", "rejected", "rewrote",
// "undid" or "restored"), the Path, how many Hunks, and the start of their Diff.
type Decision = store.Decision

// Decisions returns those made since a count that an earlier call returned (0 for all), and the count now.
func (c *Changeset) Decisions(since int) ([]Decision, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wake(); c.unusable() != nil {
		return nil, since
	}
	all := c.record.Decisions
	return slices.Clone(all[min(max(since, 0), len(all)):]), len(all)
}

func (c *Changeset) decide(action string, excerpts []render.Excerpt) {
	if len(excerpts) > maxDecisionFiles {
		rest := render.Excerpt{Path: fmt.Sprintf("%d more files", len(excerpts)-maxDecisionFiles)}
		for _, e := range excerpts[maxDecisionFiles:] {
			rest.Hunks += e.Hunks
		}
		excerpts = append(excerpts[:maxDecisionFiles], rest)
	}
	for _, e := range excerpts {
		c.record.Decisions = append(c.record.Decisions,
			Decision{Action: action, Path: e.Path, Hunks: e.Hunks, Diff: e.Diff})
	}
}

// Reversible is a decision that can still be taken back: an accept by UndoApply, a reject by Restore.
type Reversible struct {
	Action  string // "accepted" or "rejected"; empty if there is no such decision
	Time    time.Time
	ApplyID string // of an accept
}

func (c *Changeset) lastDecision() (last Reversible) {
	if n := c.state.LatestApply(); n > 0 {
		last = Reversible{"accepted", c.record.Applies[n-1].Time, applyID(n)}
	}
	if n := len(c.record.Rejects); n > 0 && !c.record.Rejects[n-1].Time.Before(last.Time) {
		last = Reversible{Action: "rejected", Time: c.record.Rejects[n-1].Time}
	}
	return last
}
