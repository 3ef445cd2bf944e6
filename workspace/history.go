package workspace

import (
	"fmt"
	"slices"

	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// maxDecisionFiles bounds what one action adds to the record. Further files are counted in one last decision.
const maxDecisionFiles = 50

// Decision is something that the person did with a proposal: its Action ("accepted", "rejected", "rewrote"
// or "undid"), the Path, how many Hunks, and the start of their Diff.
type Decision = store.Decision

// Decisions returns those made since a count that an earlier call returned (0 for all), and the count now.
func (c *Changeset) Decisions(since int) ([]Decision, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wake(); c.away != nil {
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
		c.record.Decisions = append(c.record.Decisions, Decision{Action: action, Path: e.Path, Hunks: e.Hunks, Diff: e.Diff})
	}
}

// Mark stores the unresolved hunks and returns a name for Rewind that survives restarts.
func (c *Changeset) Mark() (name string, err error) {
	err = c.change(func(*layer.Tree) error {
		if err := c.create(); err != nil {
			return err
		}
		mark, err := c.holding.SaveMark(c.state.Only(staging.Unapplied))
		if name = mark.Sum.String(); err == nil && c.findMark(name) < 0 {
			c.record.Marks = append(c.record.Marks, mark)
		}
		return err
	})
	return name, err
}

func (c *Changeset) findMark(name string) int {
	return slices.IndexFunc(c.record.Marks, func(mark store.Mark) bool { return mark.Sum.String() == name })
}

// Rewind brings back the hunks of a mark, except those applied since. No file changes.
func (c *Changeset) Rewind(mark string) error {
	return c.stage(func(base *layer.Tree) error {
		i := c.findMark(mark)
		if i < 0 {
			return fmt.Errorf("%w: changeset %s has no mark %.80q", ErrUnknownID, c.id, mark)
		}
		earlier, err := c.holding.LoadMark(c.record.Marks[i], base.Encoding())
		if err != nil {
			return fmt.Errorf("changeset %s can't be rewound, because its mark can't be read: %w", c.id, err)
		}
		c.state.Restore(base, earlier)
		return nil
	})
}
