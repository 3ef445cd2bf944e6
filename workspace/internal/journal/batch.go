package journal

import (
	"os"

	"tenon/internal/system"
)

// batch makes many files of one file system durable with a single flush, which is most of what a sync costs.
type batch struct {
	root   *os.File // open from the start, so that the flush reports any write that has failed since
	device uint64
}

// newBatch returns nil where each file has to be synced on its own.
func newBatch(root *os.Root) *batch {
	dir, err := root.Open(".")
	if err != nil {
		return nil
	}
	info, err := dir.Stat()
	if err != nil || !flushesAll(dir) {
		_ = dir.Close()
		return nil
	}
	return &batch{dir, system.DetailsOf(info).Device}
}

// takes reports whether the next flush will make a file durable.
func (b *batch) takes(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && system.DetailsOf(info).Device == b.device && prepareFlush(file) == nil
}
