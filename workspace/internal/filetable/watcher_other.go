//go:build !linux

package filetable

import "errors"

// newWatcher fails here: kqueue needs a descriptor for each file, and FSEvents has no barrier.
func newWatcher(*Folder, bool) (watcher, error) {
	return nil, errors.New("this system has no inotify")
}
