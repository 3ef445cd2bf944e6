//go:build !linux

package watch

// fewFolders is the size of a tree that is as quick to walk as a monitor is to ask.
const fewFolders = 200

// newNative asks git, which knows FSEvents. Kqueue would need a descriptor for each file.
func newNative(root string, options Options) (Watcher, error) {
	return newMonitor(root, options, fewFolders)
}
