//go:build !linux

package track

// watcher stands in for inotify. No other system can say that every finished write has been reported.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) add(root, dir string) {}

func (*watcher) drain() (names map[string]bool, complete bool) { return nil, false }

func (*watcher) close() {}
