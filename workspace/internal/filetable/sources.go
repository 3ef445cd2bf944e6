//go:build unix

package filetable

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// maxRulesSize is the largest ignore or configuration file that is read.
const maxRulesSize = 4 << 20

// sources remembers the files that ignore rules came from and that no watch covers:
// those inside .git, above the root and in the home folder.
type sources struct {
	mu    sync.Mutex // guards files against the goroutines of a scan
	files map[string]source
}

type source struct {
	stamp   Stamp
	settled bool
	content []byte
}

// read is a gitrepo.Reader.
func (s *sources) read(path string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.files[path]; !known {
		if s.files == nil {
			s.files = map[string]source{}
		}
		s.files[path] = readSource(path)
	}
	return s.files[path].content
}

// changed reports whether any file now reads differently.
func (s *sources) changed() bool {
	for path, old := range s.files {
		if old.settled && old.stamp == stampAt(path) {
			continue
		}
		current := readSource(path)
		if (current.stamp == Stamp{}) != (old.stamp == Stamp{}) || !bytes.Equal(current.content, old.content) {
			return true
		}
		s.files[path] = current
	}
	return false
}

func readSource(path string) source {
	now := time.Now()
	s := source{stamp: stampAt(path)}
	if s.settled = s.stamp.Settled(now); s.stamp.Size == 0 || s.stamp.Size > maxRulesSize {
		return s
	}
	if file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0); err == nil {
		defer file.Close()
		s.content, _ = io.ReadAll(io.LimitReader(file, maxRulesSize)) // git, too, goes on without a file it can't read
	}
	return s
}

// stampAt is zero where nothing is, and only an inode for what isn't a regular file.
func stampAt(path string) Stamp {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return Stamp{}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return Stamp{Inode: stat.Ino}
	}
	return stampOf(&stat)
}
