package apply

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"tenon/internal/fault"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
)

// copyPatience is how long an apply waits for an editor that it doesn't depend on.
const copyPatience = 2 * time.Second

// Asker is the client that asks for an apply or an undo.
type Asker struct {
	Engine *Engine
	// Save asks that the disk hold the result for each open file that had no unsaved text.
	Save bool
}

type askerKey struct{}

// WithAsker notes who asks for the applies that are run with the context.
func WithAsker(ctx context.Context, asker Asker) context.Context {
	return context.WithValue(ctx, askerKey{}, asker)
}

// AskerOf is the zero Asker for a context that names none.
func AskerOf(ctx context.Context) Asker {
	asker, _ := ctx.Value(askerKey{}).(Asker)
	return asker
}

// batch is some changes for one editor, whose engine sees only that editor's buffers.
type batch struct {
	*Engine
	changes       []staging.Change
	sent, refused bool
}

type batches []*batch

// add puts the editor's own buffer in a change, since the edit must name that one's version.
func (all *batches) add(editor holder, c staging.Change) {
	at := slices.IndexFunc(*all, func(b *batch) bool { return b.Engine == editor.Engine })
	if at < 0 {
		at, *all = len(*all), append(*all, &batch{Engine: editor.Engine})
	}
	c.Before = editor.buffer
	(*all)[at].changes = append((*all)[at].changes, c)
}

// holder is an editor that has a file open.
type holder struct {
	*Engine
	buffer   *layer.Node
	standing layer.Standing
}

func (h holder) typed() bool { return h.standing == layer.Typed }

// routes says which editor makes each of a plan's changes to open files.
type routes struct {
	needed batches // the apply fails without these
	copies batches // other editors that showed the same text, with nothing typed
	saves  batches // the part of needed that is to reach the disk too
	left   batches // editors with nothing typed in a file that another editor moves or deletes
}

// route finds the editors that hold the text which the changes were worked out on.
func (e *Engine) route(ctx context.Context, changes []staging.Change) (r routes, _ error) {
	asker, editors := AskerOf(ctx), e.editors()
	if at := slices.Index(editors, asker.Engine); at > 0 {
		editors[0], editors[at] = editors[at], editors[0]
	}
	for _, c := range changes {
		holders := holdersOf(editors, c.Source())
		if disagree(holders, c.Source()) {
			return r, fault.Errorf(fault.Stale, "nothing was changed, because two editors hold different unsaved text "+
				"for %s; save or close it in one of them", c.Source())
		}
		all := slices.Clone(holders)
		holders = slices.DeleteFunc(holders, func(h holder) bool { return !sameText(h.buffer, c.Before) })
		if len(holders) == 0 {
			return r, fault.Errorf(fault.Failed, "nothing was changed, because %s changed in the editor just as it "+
				"was to be edited; try again", c.Source())
		}
		r.needed.add(holders[0], c)
		untyped, elsewhere := !slices.ContainsFunc(holders, holder.typed), holders[0].Engine != asker.Engine
		// Saving outdated text would erase what was written since. Only the person in that editor can judge that.
		if untyped && holders[0].standing == layer.Behind && (asker.Save || elsewhere && asker.Engine != nil) {
			return r, changedOnDisk(c.Source())
		}
		// An editor that asks saves its own buffers, but can't reach another window's.
		if untyped && (asker.Save || elsewhere && holders[0].canSave()) {
			r.saves.add(holders[0], c)
		}
		if removes(c) { // which can be done only once
			for _, other := range all {
				if other != holders[0] && !other.typed() {
					r.left.add(other, c)
				}
			}
			continue
		}
		for _, other := range holders[1:] {
			if other.typed() {
				r.needed.add(other, c)
			} else if !other.canSave() { // such an editor reloads the file, where an edit would leave it unsaved
				r.copies.add(other, c)
			}
		}
	}
	return r, nil
}

// editors lists the engines of all the project's clients, with e first.
func (e *Engine) editors() []*Engine {
	if e.Others == nil {
		return []*Engine{e}
	}
	return append([]*Engine{e}, e.Others()...)
}

// isOpen reports whether a file is open in any editor whose text counts.
func (e *Engine) isOpen(name string) bool {
	return slices.ContainsFunc(e.editors(), func(editor *Engine) bool {
		return editor.Buffers.IsOpen(name) && editor == e || editor.Buffers.Standing(e.Disk, name) != layer.Behind
	})
}

func holdersOf(editors []*Engine, name string) (holders []holder) {
	for _, editor := range editors {
		if buffer := editor.now(name); buffer.Open() {
			holders = append(holders, holder{editor, buffer, editor.Buffers.Standing(editor.Disk, name)})
		}
	}
	return holders
}

// disagree reports whether people have typed different things. Buffers that differ only by earlier applies don't.
func disagree(holders []holder, name string) bool {
	typed := slices.DeleteFunc(slices.Clone(holders), func(h holder) bool { return !h.typed() })
	return slices.ContainsFunc(typed, func(h holder) bool {
		return !h.buffer.SameContent(typed[0].buffer) && h.Buffers.TypedText(name) != typed[0].Buffers.TypedText(name)
	})
}

func sameText(a, b *layer.Node) bool {
	if a.Text == nil || b.Text == nil {
		return a.SameContent(b)
	}
	return a.Text.Data == b.Text.Data
}

func (r routes) send(ctx context.Context) error {
	for _, b := range r.needed {
		err := b.send(ctx, b.changes)
		if b.sent, b.refused = true, errors.Is(err, errRefused); err != nil {
			return err
		}
	}
	return nil
}

// takeBack reverses what the editors did, and returns the files that it can't vouch for.
func (r routes) takeBack(ctx context.Context) (doubtful []string) {
	for _, b := range r.needed {
		if b.sent {
			doubtful = append(doubtful, b.takeBack(ctx, b.changes, b.refused)...)
		}
	}
	return doubtful
}

func (r routes) rescue(changeset string) error {
	for _, b := range r.needed {
		if err := b.rescue(changeset, b.changes); err != nil {
			return err
		}
	}
	return nil
}

// finish follows an apply that has happened. A copy that isn't updated only shows older text, and a file that isn't
// saved is among those that the result names as left to save.
func (r routes) finish(ctx context.Context, changeset string) {
	for _, b := range r.left {
		b.forget()
	}
	var copying sync.WaitGroup
	for _, b := range r.copies {
		copying.Go(func() { b.copy(ctx) })
	}
	copied := make(chan struct{})
	go func() {
		copying.Wait()
		close(copied)
	}()
	select {
	case <-copied:
	case <-time.After(copyPatience):
	}
	for _, b := range r.saves {
		_ = b.save(ctx, changeset, b.changes)
	}
}

func (b *batch) copy(ctx context.Context) {
	if b.send(ctx, b.changes) != nil {
		return
	}
	for _, c := range b.changes {
		if c.After.Text != nil {
			b.Buffers.MarkCopy(c.Path, c.After.Text.Data)
		}
	}
}

// forget drops the buffers of files that have gone, which would stand in the way of an undo. Typing brings one back.
func (b *batch) forget() {
	for _, c := range b.changes {
		if b.Buffers.Standing(b.Disk, c.Source()) != layer.Typed {
			b.Buffers.Close(c.Source())
		}
	}
}
