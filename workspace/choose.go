package workspace

import (
	"fmt"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
)

// choose picks the unresolved hunks among hunkIDs, or all of them for nil. The choice holds whatever becomes of them.
func (c *Changeset) choose(hunkIDs []string) (hunks.Choice, error) {
	unresolved := map[string]bool{}
	c.state.Each(func(_ string, status *hunks.Status) { unresolved[status.ID] = !status.Applied })
	chosen := unresolved
	if hunkIDs != nil {
		chosen = map[string]bool{}
	}
	for _, id := range hunkIDs {
		if _, known := unresolved[id]; !known {
			return nil, fmt.Errorf(
				"%w: changeset %s has no hunk %q; it may have been rejected or staged over, so get the changeset again",
				ErrUnknownID, c.id, id)
		}
		chosen[id] = unresolved[id]
	}
	return func(status hunks.Status) bool { return chosen[status.ID] }, nil
}

// choosePending is choose for hunks that are to be carried out.
func (c *Changeset) choosePending(base *layer.Tree, hunkIDs []string) (hunks.Choice, error) {
	chosen, err := c.choose(hunkIDs)
	if err != nil {
		return nil, err
	}
	if unplaced := c.unplaced(chosen); unplaced != "" {
		return nil, Errorf(Stale, "nothing was changed, because the text has changed under %s; reject or amend what "+
			"conflicts, or choose the other hunks", unplaced)
	}
	return chosen, c.state.Feasible(base, chosen, nil)
}

// unplaced names the chosen hunks that have lost their place, or is empty.
func (c *Changeset) unplaced(chosen hunks.Choice) string {
	var first string
	count := 0
	c.state.Each(func(name string, status *hunks.Status) {
		if status.Unplaced && chosen(*status) {
			if count++; count == 1 {
				first = fmt.Sprintf("hunk %s in %s", status.ID, name)
			}
		}
	})
	if count > 1 {
		return fmt.Sprintf("%s and %d more", first, count-1)
	}
	return first
}
