package filetable

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"tenon/internal/watch"
)

func TestAnOverflowOfTheEventQueueLosesNothing(t *testing.T) {
	setting, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	must(t, err)
	limit, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	must(t, err)
	tr := newTree(t, files{"a": "", "b": "", "gone/c": ""})
	table := tr.table("", Options{})
	tr.snapshot(table)
	for n := range limit + 1 {
		must(t, os.Chmod(tr.path([]string{"a", "b"}[n%2]), 0o644)) // in turn, or the kernel would merge the events
	}
	tr.write(files{"late/d": ""})
	must(t, os.RemoveAll(tr.path("gone")))
	expect(t, tr.listed(table), "a", "b", "late/d")
	tr.write(files{"late/e": ""})
	expect(t, tr.listed(table), "a", "b", "late/d", "late/e")
	if !table.notified {
		t.Error("the watcher was given up")
	}
}

// limited is a watcher whose user has only so many watches left.
type limited struct {
	watch.Watcher
	left chan struct{}
}

func (w limited) Add(dir string) error {
	select {
	case w.left <- struct{}{}:
		return w.Watcher.Add(dir)
	default:
		return unix.ENOSPC
	}
}

func TestTheWatchLimitLosesNothing(t *testing.T) {
	tr := newTree(t, files{"a/1": ""})
	table := tr.table("", Options{})
	table.watcher = limited{table.watcher, make(chan struct{}, 2)}
	expect(t, tr.listed(table), "a/1")
	tr.write(files{"b/1": ""})
	expect(t, tr.listed(table), "a/1", "b/1")
	tr.write(files{"b/2": ""})
	expect(t, tr.listed(table), "a/1", "b/1", "b/2")
}

// counted is a watcher that knows which folders it has.
type counted struct {
	watch.Watcher
	dirs *sync.Map
}

func (w counted) Add(dir string) error {
	w.dirs.Store(dir, true)
	return w.Watcher.Add(dir)
}

func (w counted) Remove(dir string) {
	w.dirs.Delete(dir)
	w.Watcher.Remove(dir)
}

func TestFoldersThatLeaveGiveUpTheirWatches(t *testing.T) {
	tr := newTree(t, files{"moved/a/1": "", "ignored/a/1": "", "removed/a/1": "", "../home/x": ""})
	table, dirs := tr.table("", Options{}), new(sync.Map)
	table.watcher = counted{table.watcher, dirs}
	tr.snapshot(table)
	must(t, os.Rename(tr.path("moved"), tr.path("../home/moved")))
	must(t, os.RemoveAll(tr.path("removed")))
	tr.write(files{".gitignore": "ignored\n"})
	tr.snapshot(table)
	for dir := range dirs.Range {
		if dir != "" {
			t.Errorf("%s is still watched", dir)
		}
	}
}
