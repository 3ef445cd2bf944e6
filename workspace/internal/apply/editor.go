package apply

import (
	"context"
	"errors"
	"slices"
	"time"

	"tenon/internal/fault"
	"tenon/internal/linediff"
	"tenon/workspace/internal/hunks"
	"tenon/workspace/internal/journal"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
)

const (
	// grace is the wait for a report that the editor may well never send.
	grace = 400 * time.Millisecond
	// diskPoll notices a deletion or rename, which an editor need not report.
	diskPoll = 20 * time.Millisecond
)

var errRefused = errors.New("the editor refused the edit")

func (e *Engine) now(name string) *layer.Node { return layer.NewTree(e.Disk, e.Buffers).Lower(name) }

// send has the editor make changes to open files. Its answer isn't proof: Neovim says yes after skipping a file.
func (e *Engine) send(ctx context.Context, changes []staging.Change) error {
	if len(changes) == 0 {
		return nil
	}
	if e.Editor == nil {
		return fault.Errorf(fault.Failed, "%s is open, but there is no editor to change it", changes[0].Source())
	}
	edits, _ := render.Edits(layer.NewTree(e.Disk, e.Buffers), changes)
	for _, c := range changes {
		if c.After.Text != nil {
			defer e.Buffers.MarkEdited(c.Path, c.After.Text.Data, e.Buffers.TypedText(c.Source()))
		}
	}
	if err := e.Editor.Edit(ctx, edits); err != nil {
		if len(changes) > 1 {
			// Helix keeps the files that came before the one it refused.
			e.await(min(grace, e.Patience), changes, e.done)
		}
		return fault.Errorf(fault.Failed, "%w: %w", errRefused, err)
	}
	if behind := e.await(e.Patience, changes, e.done); len(behind) > 0 {
		return fault.Errorf(fault.Failed, "the editor accepted the edit, but %s didn't follow; "+
			"try again, or close the file first", behind[0].Source())
	}
	// A file that was renamed with unsaved text may be about to open again, and then it mustn't be written.
	e.await(min(grace, e.Patience), changes, func(c staging.Change) bool {
		node := e.now(c.Path)
		return c.From == "" || node.Open() || node.SameContent(c.After)
	})
	for _, c := range changes {
		if removes(c) {
			e.Buffers.Close(c.Source()) // VS Code can take minutes to say so
		}
	}
	moves := slices.DeleteFunc(slices.Clone(changes), func(c staging.Change) bool { return c.From == "" })
	if behind := e.await(e.Patience, moves, e.done); len(behind) > 0 {
		return fault.Errorf(fault.Failed, "the editor renamed %s, and then opened it without the edits; "+
			"try again, or close the file first", behind[0].Path)
	}
	return nil
}

// await waits for a condition to have held of each change, and returns those of which it never did.
func (e *Engine) await(patience time.Duration, changes []staging.Change,
	holds func(staging.Change) bool) []staging.Change {
	deadline := time.After(patience)
	for changes = slices.Clone(changes); ; {
		changed := e.Buffers.Changed()
		if changes = slices.DeleteFunc(changes, holds); len(changes) == 0 {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(diskPoll):
		case <-deadline:
			return slices.DeleteFunc(changes, holds)
		}
	}
}

func (e *Engine) done(c staging.Change) bool {
	node := e.now(c.Path)
	switch {
	case c.After.Type == layer.Missing:
		return node.OnDisk().Type == layer.Missing
	case c.From != "":
		return e.moved(c) && (!node.Open() || follows(c, node))
	}
	return follows(c, node)
}

func (e *Engine) moved(c staging.Change) bool {
	return c.From != "" && e.now(c.From).OnDisk().Type == layer.Missing && e.now(c.Path).OnDisk().Type != layer.Missing
}

// follows reports whether node has a change's text edits in it, even if the person has typed on.
func follows(c staging.Change, node *layer.Node) bool {
	switch {
	case c.Before.Text == nil || c.Before.SameContent(c.After):
		return true
	case node.Text == nil || node.Text.Data == c.Before.Text.Data:
		return false
	case staging.SameToAnEditor(node.Text.Data, c.After.Text.Data):
		return true
	}
	carried := hunks.Carry(c.Before.Text, c.After.Text, node.Text, node.Form, new(hunks.Counter))
	return !slices.ContainsFunc(carried.Hunks, func(h hunks.Hunk) bool { return !h.Applied })
}

// takeBack has the editor reverse what it did of the changes, and returns the files that it can't vouch for.
// After a refusal, text that lacks the edit is only the typing that overtook it.
func (e *Engine) takeBack(ctx context.Context, changes []staging.Change, refused bool) (doubtful []string) {
	var reverse []staging.Change
	for _, c := range changes {
		back := staging.Change{Path: c.Source()}
		if e.moved(c) {
			back.From = c.Path
		}
		if back.Before = e.now(back.Source()); !back.Before.Open() || c.After.Type == layer.Missing {
			continue
		}
		back.After = back.Before.Closed()
		if !c.Before.SameContent(c.After) && !back.Before.SameContent(c.Before) && !reverseText(c, &back) && !refused {
			doubtful = append(doubtful, back.Source())
		}
		if back.From != "" || len(back.Splices) > 0 {
			reverse = append(reverse, back)
		}
	}
	if e.send(ctx, reverse) != nil {
		for _, c := range reverse {
			doubtful = append(doubtful, c.Source())
		}
	}
	return doubtful
}

func reverseText(c staging.Change, back *staging.Change) bool {
	now := back.Before
	if now.Text == nil || !follows(c, now) {
		return false
	}
	text := c.Before.Text.Data
	if !staging.SameToAnEditor(now.Text.Data, c.After.Text.Data) {
		text = hunks.Carry(c.After.Text, c.Before.Text, now.Text, now.Form, new(hunks.Counter)).Proposed()
	}
	after, err := now.WithText(text)
	if err == nil {
		back.After, back.Splices = after, linediff.Diff(now.Text.Data, text)
	}
	return err == nil
}

// rescue saves the unsaved text of files that the editor closed when it deleted or moved them, and that are now back.
func (e *Engine) rescue(changeset string, changes []staging.Change) error {
	var steps []journal.Step
	for _, c := range changes {
		now := e.now(c.Source())
		if removes(c) && c.Before.Unsaved() && !now.Open() && now.SameContent(c.Before.Saved) {
			steps = append(steps, journal.Step{Path: c.Source(), Before: now, After: c.Before.Closed()})
		}
	}
	return e.writeAll(changeset, steps)
}

// Saver is an Editor that can write its buffers to disk, and so needn't find them changed there.
type Saver interface {
	CanSave() bool
	Save(ctx context.Context, paths []string) error
}

func (e *Engine) canSave() bool {
	saver, ok := e.Editor.(Saver)
	return ok && saver.CanSave()
}

// save puts changes that the editor has made on disk too.
func (e *Engine) save(ctx context.Context, changeset string, changes []staging.Change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), e.needsNoSave)
	if saver, ok := e.Editor.(Saver); ok && len(changes) > 0 {
		var paths []string
		for _, c := range changes {
			paths = append(paths, c.Path)
		}
		_ = saver.Save(ctx, paths) // what it didn't save is written below
	}
	var steps []journal.Step
	for _, c := range slices.DeleteFunc(changes, e.needsNoSave) {
		steps = append(steps, journal.Step{Path: c.Path, Before: e.now(c.Path).Saved, After: c.After.Closed()})
	}
	return e.writeAll(changeset, steps)
}

// needsNoSave is also true once anything else has written the file.
func (e *Engine) needsNoSave(c staging.Change) bool {
	now := e.now(c.Path)
	return c.After.Type != layer.Regular || !now.Open() || now.Saved.SameContent(c.After) ||
		!now.Saved.SameContent(c.Before.Saved)
}

func (e *Engine) writeAll(changeset string, steps []journal.Step) error {
	if len(steps) == 0 {
		return nil
	}
	j := journal.New(e.Disk, e.journalFile(), changeset, steps)
	err := j.Begin()
	for i := 0; err == nil && i < len(steps); i++ {
		err = j.Run(i)
	}
	if err == nil {
		err = j.Sync()
	}
	if err != nil {
		_, rollbackErr := j.Rollback()
		return errors.Join(err, rollbackErr)
	}
	return j.End()
}
