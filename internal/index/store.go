package index

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"tenon/internal/statefile"

	"golang.org/x/sync/errgroup"
)

const segmentSuffix = ".segment"

// A store is the folder of segment files. Each stands alone and is checked when read, so servers can share
// the folder without a lock, nothing need be synced, and a failure is worth no more than a line in the log.
type store struct {
	dir string
	log *slog.Logger
}

// load returns the sound segments, those with outlines first, and removes the others.
func (st store) load() []*segment {
	entries, err := os.ReadDir(st.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		st.log.Warn("the stored index can't be read, so it will be built again", "error", err)
	}
	segments := make([]*segment, len(entries))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		if filepath.Ext(entry.Name()) == segmentSuffix {
			readers.Go(func() (err error) {
				segments[i], err = st.read(entry.Name())
				return err
			})
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			st.remove(entry.Name()) // a save that a crash cut short
		}
	}
	if err := readers.Wait(); err != nil {
		st.log.Warn("some or all of the stored index will be built again", "reason", err)
	}
	var outlined, bare []*segment
	for _, s := range segments {
		if s != nil && s.outlined {
			outlined = append(outlined, s)
		} else if s != nil {
			bare = append(bare, s)
		}
	}
	return slices.Concat(outlined, bare)
}

func (st store) read(name string) (*segment, error) {
	s, err := readSegmentFile(filepath.Join(st.dir, name))
	if err != nil {
		st.remove(name)
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s.name = name
	return s, nil
}

func readSegmentFile(path string) (*segment, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readSegment(file, info.Size())
}

func (st store) save(s *segment) {
	if err := st.write(s); err != nil {
		st.log.Warn("the index can't be stored, so the next start will build it again", "error", err)
	}
}

func (st store) write(s *segment) error {
	if err := os.MkdirAll(st.dir, 0o700); err != nil {
		return err
	}
	return statefile.Replace(filepath.Join(st.dir, s.name), statefile.Unsynced, func(w io.Writer) error {
		return writeSegment(w, s)
	})
}

func (st store) remove(name string) {
	_ = os.Remove(filepath.Join(st.dir, name)) // another server may have done it
}
