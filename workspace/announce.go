package workspace

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// idleInterval is how often AnnounceDiskChanges looks whether a changeset is waiting.
	idleInterval = 250 * time.Millisecond
	// followInterval is the least time between two looks at the disk.
	followInterval = 400 * time.Millisecond
)

// AnnounceDiskChanges tells Options.OnChange of each changeset whose hunks or verdict a change on disk may have
// altered, until ctx ends. It leaves the disk alone while no changeset is waiting.
func (w *Workspace) AnnounceDiskChanges(ctx context.Context) {
	for w.await(ctx, true) {
		following, stop := context.WithCancel(ctx)
		var follower sync.WaitGroup
		follower.Go(func() { w.announce(following) })
		w.await(ctx, false)
		stop()
		follower.Wait()
	}
}

// await returns once some changeset is waiting, or once none is. It is false if ctx ended first.
func (w *Workspace) await(ctx context.Context, some bool) bool {
	for ctx.Err() == nil && (len(w.waiting()) > 0) != some {
		select {
		case <-ctx.Done():
		case <-time.After(idleInterval):
		}
	}
	return ctx.Err() == nil
}

// waiting lists the held changesets that have hunks left to decide on.
func (w *Workspace) waiting() []*Changeset {
	return slices.DeleteFunc(w.Held(), func(c *Changeset) bool { return !c.HasPending() })
}

// announce looks at the disk again and again until ctx ends. Where each look is a walk of the tree, it looks less
// often, so as to take a small share of one core.
func (w *Workspace) announce(ctx context.Context) {
	// Lists are compared, not digests: a client may have seen a change that was taken back between two looks.
	var last, lastAbove *Files
	for {
		began := time.Now()
		files, filesErr := w.Files(ctx)
		above, aboveErr := w.filesAbove(ctx)
		pause := max(followInterval, min(20*time.Since(began), 30*time.Second))
		if filesErr == nil && aboveErr == nil && (files != last || above != lastAbove) {
			w.notifyAffected(ctx, last, files, above != lastAbove)
			last, lastAbove = files, above
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// notifyAffected reports the waiting changesets that a change of the disk bears on. before is nil at the first look.
func (w *Workspace) notifyAffected(ctx context.Context, before, now *Files, aboveChanged bool) {
	affected := func(c *Changeset) bool { return c.looksOutdated(ctx) }
	if before != nil {
		changed := now.Since(before)
		affected = func(c *Changeset) bool { return c.watch.Load().covers(changed, aboveChanged) }
	}
	for _, c := range w.waiting() {
		if affected(c) {
			c.notify()
		}
	}
}

// looksOutdated is for the first look, when the changes that came before it are unknown.
func (c *Changeset) looksOutdated(ctx context.Context) bool {
	summary := c.Summary(ctx)
	return summary.Tested == TestsStale || summary.Conflicts > 0
}

// covers reports whether a change of some paths can alter the changeset. w is nil once that has been let go of.
func (w *watch) covers(changed []string, aboveChanged bool) bool {
	if w == nil {
		return false
	}
	return w.everything && (aboveChanged || len(changed) > 0) || slices.ContainsFunc(changed, func(name string) bool {
		_, touched := slices.BinarySearch(w.paths, name)
		return touched
	})
}
