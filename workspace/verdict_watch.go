package workspace

import (
	"context"
	"slices"
	"sync"
	"time"
)

// idleLook is how often AnnounceDiskChanges looks whether a changeset is waiting.
const idleLook = 250 * time.Millisecond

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
		case <-time.After(idleLook):
		}
	}
	return ctx.Err() == nil
}

// waiting lists the held changesets that have hunks left to decide on.
func (w *Workspace) waiting() []*Changeset {
	return slices.DeleteFunc(w.Held(), func(c *Changeset) bool {
		watch := c.watch.Load()
		return watch == nil || watch.resolved
	})
}

func (w *Workspace) announce(ctx context.Context) {
	var last *Files
	var lastAbove string
	w.FollowDisk(ctx, func() {
		files, filesErr := w.Files(ctx)
		above, aboveErr := w.Above(ctx)
		if filesErr != nil || aboveErr != nil {
			return
		}
		var changed []string
		if last != nil {
			changed = files.Since(last)
		}
		for _, c := range w.waiting() {
			if last == nil && c.looksOutdated(ctx) || last != nil && c.watch.Load().minds(changed, above != lastAbove) {
				c.notify()
			}
		}
		last, lastAbove = files, above
	})
}

// looksOutdated stands in for the changes that came before the disk was followed.
func (c *Changeset) looksOutdated(ctx context.Context) bool {
	summary := c.Summary(ctx)
	return summary.Tested == TestsStale || summary.Conflicts > 0
}

func (w *watch) minds(changed []string, aboveChanged bool) bool {
	return w.everything && (aboveChanged || len(changed) > 0) || slices.ContainsFunc(changed, func(name string) bool {
		_, touched := slices.BinarySearch(w.paths, name)
		return touched
	})
}
