//go:build !linux

package watch

// newNative asks git, which knows FSEvents. Kqueue would need a descriptor for each file.
func newNative(root string, options Options) (Watcher, error) {
	return newMonitor(root, options, fewFolders)
}
