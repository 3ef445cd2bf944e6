// Package watch says which paths in a tree were touched, so that its callers needn't walk the tree. It is read on
// demand, and an answer covers every write that finished before the question. Where that can't be promised it
// returns an error, and the caller polls from then on.
package watch

import (
	"errors"
	"os"
)

// A Watcher follows one tree. Its paths are slash-separated and relative to the root, which is "".
// Add and Remove are safe for concurrent use.
type Watcher interface {
	// Add starts watching a folder's entries. Call it before listing them, so that nothing falls between.
	Add(dir string) error
	// Remove gives up a folder that has gone or is of no more interest.
	Remove(dir string)
	// Drain reports the paths touched since the last call. A folder stands for all that is in it.
	Drain(touched func(path string)) error
	Close()
}

// Options say what a Watcher is for.
type Options struct {
	// NamesOnly leaves out writes to existing files.
	NamesOnly bool
	// Optional marks one of the many watchers of the copy shadow. Together they take at most a third of the
	// person's watches, which their editor needs too.
	Optional bool
	// WithGit says that the caller also follows the root's .git.
	WithGit bool
}

// New watches the folder at the absolute path root, with inotify on Linux and git's file monitor elsewhere.
// TENON_WATCH=off makes it fail, and TENON_WATCH=git takes the monitor on Linux too, for a tree of any size.
func New(root string, options Options) (Watcher, error) {
	switch os.Getenv("TENON_WATCH") {
	case "off":
		return nil, errors.New("TENON_WATCH is off")
	case "git":
		return newMonitor(root, options, 0)
	}
	return newNative(root, options)
}
