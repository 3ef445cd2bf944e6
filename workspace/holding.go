package workspace

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"weak"

	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// keepAwake is how many resolved changesets stay held, so that the editor's undo of a recent accept is noticed.
const keepAwake = 12

// NewChangeset makes an empty changeset. It is stored once it is used, or by Keep.
func (w *Workspace) NewChangeset(title string) *Changeset {
	now := time.Now()
	c := &Changeset{
		w: w, id: store.NewID(), state: staging.New(), record: store.Record{Title: title, Created: now, Updated: now},
	}
	w.hold(c)
	w.rest()
	return c
}

func (w *Workspace) hold(c *Changeset) {
	c.use()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.held[c.id] = c
	delete(w.sleeping, c.id)
}

func (c *Changeset) use() { c.used.Store(c.w.uses.Add(1)) }

func (w *Workspace) holds(id string) *Changeset {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.held[id]
}

// Held returns the changesets that this workspace holds: the unresolved ones that it has used, and the
// latest few resolved ones. It is cheap enough for every keystroke.
func (w *Workspace) Held() []*Changeset {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.held), func(a, b *Changeset) int { return strings.Compare(a.id, b.id) })
}

// Changeset takes hold of a changeset. The error wraps ErrUnknownID, or is Failed when another live server holds it.
// The result stays usable if the workspace lets go of it in the meantime: it takes hold again when it is next used.
func (w *Workspace) Changeset(id string) (*Changeset, error) {
	c, awake := w.find(id)
	if c.use(); awake {
		return c, nil
	}
	defer w.rest()
	if err := c.take(); err != nil {
		return nil, err
	}
	return c, nil
}

// find returns the one value that stands for an id, since two would lock each other out.
func (w *Workspace) find(id string) (c *Changeset, awake bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c = w.held[id]; c != nil {
		return c, true
	}
	if c = w.sleeping[id].Value(); c == nil {
		c = &Changeset{w: w, id: id, state: staging.New(), phase: asleep}
		w.sleeping[id] = weak.Make(c)
	}
	return c, false
}

// unusable says why the changeset has no content to use, if it has none. The caller holds mu, and has called wake.
func (c *Changeset) unusable() error {
	switch c.phase {
	case closed:
		return Errorf(Failed, "the changeset has been closed")
	case asleep:
		return c.failure
	}
	return nil
}

// wake takes hold of a changeset that is asleep, and loads it. It repairs nothing, so a getter may call it.
// The caller holds mu.
func (c *Changeset) wake() {
	if c.phase != asleep {
		return
	}
	w := c.w
	if w.closed.Load() {
		c.phase = closed
		return
	}
	holding, err := w.store.Hold(c.id)
	if err != nil {
		c.failure = w.unusable(c.id, err)
		return
	}
	loaded, err := w.load(c.id, func(store.Record) bool { return true })
	if err != nil {
		holding.Release()
		c.failure = w.unusable(c.id, err)
		return
	}
	c.phase, c.failure, c.holding, c.record, c.state = held, nil, holding, loaded.record, loaded.state
	c.noteStored()
	w.hold(c)
}

// take makes the changeset ready for a change. Unlike wake, it first rolls back an apply in which the last owner died,
// and it sets a damaged record aside. The caller doesn't hold mu.
func (c *Changeset) take() error {
	c.mu.Lock()
	sleeping := c.phase == asleep
	c.mu.Unlock()
	if sleeping && !c.w.closed.Load() {
		c.w.engine.Recover()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wake(); errors.Is(c.unusable(), store.ErrDamaged) {
		c.failure = cmp.Or(c.w.setAsideIfDamaged(c.id), c.failure)
	}
	return c.unusable()
}

// rest lets go of all but the latest resolved changesets, which gives back their descriptors and memory.
func (w *Workspace) rest() {
	used := map[*Changeset]int64{}
	for _, c := range w.Held() {
		if watch := c.watch.Load(); watch != nil && watch.resolved {
			used[c] = c.used.Load()
		}
	}
	resolved := slices.SortedFunc(maps.Keys(used), func(a, b *Changeset) int { return cmp.Compare(used[b], used[a]) })
	for _, c := range resolved[min(keepAwake, len(resolved)):] {
		c.sleep()
	}
	w.mu.Lock()
	maps.DeleteFunc(w.sleeping, func(_ string, c weak.Pointer[Changeset]) bool { return c.Value() == nil })
	w.mu.Unlock()
	w.pruneIfDue()
}

// sleep lets go of the changeset, unless it is busy or could still turn out to be unresolved.
func (c *Changeset) sleep() {
	if !c.writing.TryLock() {
		return
	}
	defer c.writing.Unlock()
	if !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	if c.phase != held || c.applying != nil {
		return
	}
	base := c.refresh()
	if c.unresolved(base) || (c.record.Unresolved || c.noted != nil) && c.save(base) != nil {
		return
	}
	c.holding.Release()
	c.record, c.state, c.holding, c.differ, c.stored = store.Record{}, staging.New(), nil, render.Differ{}, 0
	c.phase = asleep
	c.watch.Store(nil)
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	delete(c.w.held, c.id)
	c.w.sleeping[c.id] = weak.Make(c)
}
