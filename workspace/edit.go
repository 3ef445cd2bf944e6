package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/linediff"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/patch"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/textform"
)

// Splice replaces the bytes from Start up to End of a text with Text.
type Splice = linediff.Splice

// Edited is the outcome of one staged edit.
type Edited struct {
	Path            string
	Before, After   string // Document texts
	Diff            string // this edit's own unified diff, for reading; empty if nothing changed
	Created, Staged bool   // Staged is false when the file already held that text
}

// target is a file that is about to be staged.
type target struct {
	name           string
	base, proposal *layer.Tree
}

func (c *Changeset) target(base *layer.Tree, path string, follow bool) (target, error) {
	proposal := c.state.Proposal(base, staging.All)
	name, err := c.client().rules.Load().ForWriting(path, follow, linksIn(proposal))
	if err == nil {
		_, err = proposal.Stat(name)
	}
	return target{name, base, proposal}, cmp.Or(c.w.checkRoot(), err)
}

// creatable says why nothing can be made at the target, which is missing.
func (t target) creatable() error {
	const longestName = 255
	if file := t.proposal.Blocker(t.name); file != "" {
		return Errorf(InvalidArgument, "%s can't be made, because %s is a file and not a folder", t.name, file)
	}
	if slices.ContainsFunc(strings.Split(t.name, "/"), func(part string) bool { return len(part) > longestName }) {
		return Errorf(InvalidArgument, "%.200s has a name of more than %d bytes, which the file system can't hold",
			t.name, longestName)
	}
	return nil
}

// Edit stages the disjoint splices that edit returns, as one atomic read-modify-write. Offsets are in
// Document.Text. edit runs under the changeset's lock, so it must not call the changeset.
func (c *Changeset) Edit(path string, edit func(*Document) ([]Splice, error)) (edited Edited, err error) {
	err = c.stageAt(path, func(base *layer.Tree) error {
		t, err := c.target(base, path, true)
		if err != nil {
			return err
		}
		node, err := textAt(t.proposal, t.name, t.name)
		if err != nil {
			return err
		}
		document := newDocument(t.name, node)
		splices, err := edit(document)
		if err == nil {
			edited, err = c.splice(t, node, document.Text, splices)
		}
		return err
	})
	return edited, err
}

// splice stages splices of shown, which is node's text as tools see it.
func (c *Changeset) splice(t target, node *layer.Node, shown string, splices []Splice) (Edited, error) {
	splices = slices.SortedStableFunc(slices.Values(splices), func(a, b Splice) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End)
	})
	end, size := 0, len(node.Data.Data)
	for _, s := range splices {
		if s.Start < end || s.End < s.Start || s.End > len(shown) {
			return Edited{}, Errorf(InvalidArgument, "the edits of %s overlap or lie outside it", t.name)
		}
		end, size = s.End, size+s.Growth()
		if err := admitText(t.name, s.Text, size); err != nil {
			return Edited{}, err
		}
		if err := node.Form.Accepts(shown[s.Start:s.End], s.Text); err != nil {
			return Edited{}, fmt.Errorf("%s: %w", t.name, err)
		}
	}
	restored := textform.Restore(node.Text.Data, splices)
	after, err := node.WithText(linediff.Apply(node.Text.Data, restored))
	if err == nil {
		err = admitText(t.name, "", len(after.Data.Data))
	}
	if err != nil {
		return Edited{}, err
	}
	c.state.Splice(t.base, t.name, node, after, restored)
	edited := Edited{
		Path: t.name, Before: shown, After: textform.WithLF(after.Text.Data), Staged: after.Text.Data != node.Text.Data,
	}
	edited.Diff = textform.WithLF(patch.Unified(t.name, node.Text.Data,
		linediff.Narrow(node.Text.Data, restored), false))
	return edited, nil
}

func admitText(name, text string, size int) error {
	if size > MaxTextBytes {
		return layer.TooLargeForText(name, int64(size))
	}
	if strings.Contains(text, "\x00") {
		return Errorf(Unsupported, "the text for %s holds a NUL byte, which would make it a binary file; write an "+
			"escape instead, or use a command", name)
	}
	return nil
}

// Write stages a file's whole text, keeping its encoding, BOM and line ends. guard, if not nil, sees the
// present document (nil for a new file) and may refuse. It runs under the changeset's lock.
func (c *Changeset) Write(path, text string, guard func(*Document) error) (edited Edited, err error) {
	if strings.HasSuffix(path, "/") {
		return Edited{}, Errorf(InvalidArgument, "%s names a folder; give the path of a file", path)
	}
	err = c.stageAt(path, func(base *layer.Tree) error {
		t, err := c.target(base, path, true)
		if err == nil {
			edited, err = c.write(t, text, guard)
		}
		return err
	})
	return edited, err
}

func (c *Changeset) write(t target, text string, guard func(*Document) error) (Edited, error) {
	if err := admitText(t.name, text, len(text)); err != nil {
		return Edited{}, err
	}
	var document *Document
	node, err := textAt(t.proposal, t.name, t.name)
	if KindOf(err) == NotFound || err == nil && node.Blank() {
		err = t.creatable()
	} else if err == nil {
		document = newDocument(t.name, node)
	}
	if err == nil && guard != nil {
		err = guard(document)
	}
	if err != nil {
		return Edited{}, err
	}
	if document != nil {
		if !strings.HasPrefix(document.Text, textform.BOM) {
			text = strings.TrimPrefix(text, textform.BOM)
		}
		return c.splice(t, node, document.Text, []Splice{{Start: 0, End: len(document.Text), Text: text}})
	}
	node = layer.NewNode(Regular, layer.NewFileMode(), blob.New(text), "")
	if saved := t.base.At(t.name); saved.Type == Regular {
		node.Mode = saved.Mode // it was deleted in this changeset
	}
	c.state.Put(t.base, t.name, node)
	shown := newDocument(t.name, node).Text
	return Edited{
		Path: t.name, After: shown, Diff: patch.Unified(t.name, "", linediff.Diff("", shown), true), Created: true,
		Staged: true,
	}, nil
}

// Amend makes the person's own text the proposal for a file, which settles its conflicts.
func (c *Changeset) Amend(path, text string) error { return c.AmendFrom(path, nil, text) }

// AmendFrom is Amend for an edit that began from an earlier proposal, if that isn't nil. What has changed in the
// proposal since is kept, and it is Stale if the edit changes the same lines.
func (c *Changeset) AmendFrom(path string, earlier *string, text string) error {
	return c.stage(func(base *layer.Tree) error {
		t, err := c.target(base, path, true)
		if err != nil {
			return err
		}
		unamended := c.state.Only(staging.All)
		switch swap := c.state.SwapAt(t.name); {
		case swap == nil || !swap.Pending():
		case swap.From == t.name:
			t.name = swap.Path
		case swap.New.Type == Missing && text == "":
			return nil // that is what a deletion proposes
		case swap.New.Type == Missing:
			c.state.Put(base, t.name, base.At(t.name)) // so that the file keeps its form
		}
		if earlier != nil {
			present, err := side(t.proposal, t.name)
			if err != nil {
				return err
			}
			var merged bool
			if text, merged = linediff.Merge(*earlier, text, present); !merged {
				return Errorf(Stale, "the lines that you edited in the proposal for %s have changed meanwhile; "+
					"copy your edit, revert the proposal, and make it again", t.name)
			}
		}
		c.state.DropConflicts(t.name)
		t.proposal = c.state.Proposal(base, staging.All)
		edited, err := c.write(t, text, nil)
		if err != nil {
			return err
		}
		if changes := linediff.Diff(edited.Before, edited.After); len(changes) > 0 {
			brief := render.Brief(edited.Before[changes[0].Start:changes[0].End], changes[0].Text)
			c.decide("rewrote", []render.Excerpt{{Path: t.name, Hunks: len(changes), Diff: brief}})
		}
		return c.noteAmendment(base, t.name, unamended)
	})
}

// Settle takes the proposal's side of conflicting hunks (all for nil), which makes them pending.
func (c *Changeset) Settle(hunkIDs []string) error {
	return c.stage(func(base *layer.Tree) error {
		chosen, err := c.choose(hunkIDs)
		if err != nil {
			return err
		}
		return c.state.Settle(base, chosen)
	})
}
