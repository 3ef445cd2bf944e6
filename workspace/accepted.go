package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/linediff"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/textform"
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

// OwnEdits lists the text files, among the names, that differ from their committed bytes in a line which none of the
// applied hunks wrote or removed. A file that committed lacks counts as having been empty.
func (c *Changeset) OwnEdits(names []string, committed map[string]string) (edited []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	base := c.refresh()
	if c.unusable() != nil {
		return names
	}
	accepted, sources := c.appliedTexts()
	for _, name := range names {
		now := base.Lower(name).Text
		if now == nil {
			continue
		}
		before, _ := textform.Text(cmp.Or(committed[name], committed[sources[name]]), c.w.Encoding())
		if !differsOnlyBy(textform.WithLF(before), textform.WithLF(now.Data), accepted[name]) {
			edited = append(edited, name)
		}
	}
	return edited
}

// appliedTexts gives both sides of the applied hunks, and the first path of each moved file, by where the file is now.
func (c *Changeset) appliedTexts() (texts map[string][]string, sources map[string]string) {
	texts, sources = map[string][]string{}, map[string]string{}
	for _, swap := range c.state.Swaps() {
		switch {
		case !swap.Applied:
		case swap.Kind == staging.Move:
			texts[swap.Path], sources[swap.Path] = texts[swap.From], cmp.Or(sources[swap.From], swap.From)
		default:
			for _, side := range []*layer.Node{swap.Old, swap.New} {
				if side.Text != nil {
					texts[swap.Path] = append(texts[swap.Path], side.Text.Data)
				}
			}
		}
	}
	for name, file := range c.state.Texts {
		for _, hunk := range file.Hunks {
			if hunk.Applied {
				texts[name] = append(texts[name], hunk.Held(), hunk.Other)
			}
		}
	}
	return texts, sources
}

// differsOnlyBy reports whether every line that is added or removed between before and after is in one of the texts.
func differsOnlyBy(before, after string, texts []string) bool {
	known := map[string]bool{}
	for _, text := range texts {
		for line := range strings.Lines(text) {
			known[linediff.Bare(line)] = true
		}
	}
	for _, splice := range linediff.Diff(before, after) {
		for _, side := range []string{before[splice.Start:splice.End], splice.Text} {
			for line := range strings.Lines(side) {
				if !known[linediff.Bare(line)] {
					return false
				}
			}
		}
	}
	return true
}

// EvidenceFor is the verdict on what an apply of the given hunks would leave.
func (c *Changeset) EvidenceFor(ctx context.Context, hunkIDs []string) (api.Evidence, error) {
	view, err := c.Subset(hunkIDs)
	if err != nil {
		return api.Evidence{}, err
	}
	c.mu.Lock()
	stored := storedChecks{c.record.Checks, view}
	c.mu.Unlock()
	checks, _ := stored.judge(ctx)
	return Snapshot{Checks: checks}.Evidence(), nil
}

// SetTitle renames the changeset.
func (c *Changeset) SetTitle(title string) error {
	return c.change(func(*layer.Tree) error {
		c.record.Title = title
		return nil
	})
}
