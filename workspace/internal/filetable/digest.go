package filetable

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxHashedSize is the largest file that counts by its content. A larger one counts by its stamp.
const maxHashedSize = 32 << 20

// A sum adds up one hash for each file, so a file can be taken out or put in without visiting the others.
type sum [4]uint64

func (s *sum) add(term sum) {
	for i := range s {
		s[i] += term[i]
	}
}

func (s *sum) subtract(term sum) {
	for i := range s {
		s[i] -= term[i]
	}
}

// A Change is a file, a link or nothing, in place of what the disk has at and below a path.
type Change struct {
	Path    string
	Deleted bool
	Mode    fs.FileMode // only the type and the owner's execute bit count
	Content []byte      // of a file, or the target of a link
}

// Digest identifies the content of a snapshot with changes, which have distinct paths, laid over it. It covers
// the path, bytes and execute bit of every file and link that isn't ignored, and private files. So it stays the same when
// a change is written to disk, when a file is saved unchanged or changed back, and across restarts.
//
// The first call reads every file; later ones, on any snapshot of the table, read only those that changed. Call it
// promptly: a file that has changed since the snapshot counts by its old stamp, so the digest will equal no later one.
func Digest(ctx context.Context, s *Snapshot, changes []Change) (string, error) {
	var total sum
	for _, l := range []list{s.lists[visible], s.lists[private]} {
		if err := s.folder.sumChunks(ctx, l); err != nil {
			return "", err
		}
		for _, c := range l {
			total.add(*c.sum.Load())
		}
	}
	for entry := range s.hiddenBy(changes) {
		total.subtract(s.folder.term(entry, nil))
	}
	for _, change := range changes {
		if !change.Deleted {
			total.add(hashTerm(change.Path, kindOf(change.Mode), change.Content))
		}
	}
	return fmt.Sprintf("%016x%016x%016x%016x", total[0], total[1], total[2], total[3]), nil
}

// Held reports whether a snapshot that has been through Digest had exactly this file or link at path.
func Held(s *Snapshot, path string, mode fs.FileMode, content []byte) bool {
	entry := s.Lookup(path)
	return entry != nil && s.folder.term(entry, nil) == hashTerm(path, kindOf(mode), content)
}

func (s *Snapshot) hiddenBy(changes []Change) map[*Entry]bool {
	hidden := map[*Entry]bool{}
	for _, change := range changes {
		for _, l := range []list{s.lists[visible], s.lists[private]} {
			for entry := range l.under(change.Path) {
				hidden[entry] = true
			}
		}
	}
	return hidden
}

// sumChunks gives every chunk of the list its sum.
func (f *Folder) sumChunks(ctx context.Context, l list) error {
	var missing []*chunk
	for _, c := range l {
		if c.sum.Load() == nil {
			missing = append(missing, c)
		}
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(missing), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			var buffer []byte
			for i := next.Add(1) - 1; i < int64(len(missing)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				var total sum
				for _, entry := range missing[i].entries {
					total.add(f.term(entry, &buffer))
				}
				missing[i].sum.Store(&total)
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}

// term returns an entry's part of the sum, reading the file the first time. buffer may be nil.
func (f *Folder) term(entry *Entry, buffer *[]byte) sum {
	if entry.Mode.IsDir() {
		return sum{}
	}
	if entry.term.Load() == nil {
		if buffer == nil {
			buffer = new([]byte)
		}
		entry.term.CompareAndSwap(nil, new(f.readTerm(entry, buffer)))
	}
	return *entry.term.Load()
}

func (f *Folder) readTerm(entry *Entry, buffer *[]byte) sum {
	if entry.Mode&fs.ModeSymlink != 0 {
		if target, err := f.readlink(entry.Path); err == nil {
			return hashTerm(entry.Path, kindOf(entry.Mode), []byte(target))
		}
	} else if content, stamp, err := f.readFile(entry.Path, *buffer, maxHashedSize); err == nil && stamp.sameWrite(entry.Stamp) {
		*buffer = content
		return hashTerm(entry.Path, kindOf(entry.Mode), content)
	}
	return hashTerm(entry.Path, "stamp", fmt.Append(nil, entry.Stamp))
}

func kindOf(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return "link"
	case mode&0o100 != 0:
		return "program"
	}
	return "file"
}

func hashTerm(path, kind string, content []byte) (term sum) {
	hash := sha256.New()
	hash.Write([]byte(path + "\x00" + kind + "\x00"))
	hash.Write(content)
	digest := hash.Sum(nil)
	for i := range term {
		term[i] = binary.LittleEndian.Uint64(digest[8*i:])
	}
	return term
}
