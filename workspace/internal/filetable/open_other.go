//go:build unix && !linux

package filetable

func openBeneath(dir int, path string, flags int) (int, error) {
	return openStepwise(dir, path, flags)
}
