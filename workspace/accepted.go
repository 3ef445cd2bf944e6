package workspace

import (
	"slices"

	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
)

// Accepted lists, in order, the paths that the changeset's applied hunks changed, and those that the given hunks
// would: all that are pending for nil, none for an empty list.
func (c *Changeset) Accepted(hunkIDs []string) (applied, chosen []string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	base := c.refresh()
	if err := c.unusable(); err != nil {
		return nil, nil, err
	}
	choice, err := c.choosePending(base, hunkIDs)
	if err != nil {
		return nil, nil, err
	}
	return c.pathsOf(func(status hunks.Status) bool { return status.Applied }), c.pathsOf(choice), nil
}

func (c *Changeset) pathsOf(choice hunks.Choice) []string {
	var names []string
	c.state.Each(func(name string, status *hunks.Status) {
		if choice(*status) {
			names = append(names, name)
		}
	})
	for _, swap := range c.state.Swaps() {
		if swap.Kind == staging.Move && choice(swap.Status) {
			names = append(names, swap.From, swap.Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// SetTitle renames the changeset.
func (c *Changeset) SetTitle(title string) error {
	return c.change(func(*layer.Tree) error {
		c.record.Title = title
		return nil
	})
}
