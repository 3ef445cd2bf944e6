package filetable

import (
	"iter"
	"slices"
)

// A Snapshot is the table at one moment. It never changes, and a table returns
// the same one for as long as the disk doesn't change either.
//
// Package workspace exports this type, so what only that package needs is a function here and not a method.
type Snapshot struct {
	folder     *Folder
	generation uint64
	lists      [classes]list
}

// FolderOf returns the folder that a snapshot lists. It belongs to the table.
func FolderOf(s *Snapshot) *Folder { return s.folder }

// ReadFile returns the bytes that a regular file of at most limit bytes holds now, and its stamp from just
// before they were read; of a larger file, only the stamp. It uses buffer's memory if that is large enough.
func (s *Snapshot) ReadFile(path string, buffer []byte, limit int64) ([]byte, Stamp, error) {
	return s.folder.readFile(path, buffer, limit)
}

// Readlink returns the target that a symbolic link has now.
func (s *Snapshot) Readlink(path string) (string, error) { return s.folder.readlink(path) }

// Generation rises with each change that the table sees. It means nothing to another table or process.
func (s *Snapshot) Generation() uint64 { return s.generation }

// All yields every file, link and folder that is neither ignored nor private, in byte order of path.
func (s *Snapshot) All() iter.Seq[*Entry] { return s.Under("") }

// Under yields the part of All that is at or below path.
func (s *Snapshot) Under(path string) iter.Seq[*Entry] { return s.lists[visible].under(path) }

// Lookup returns the entry of All at path, or nil.
func (s *Snapshot) Lookup(path string) *Entry { return s.lists[visible].lookup(path) }

// Since returns, in order, the paths of All that were added, removed or touched between two snapshots of
// one table; every path, if older is nil. The content of a touched file may turn out to be the same.
func (s *Snapshot) Since(older *Snapshot) []string {
	if older == s {
		return nil
	}
	if older == nil {
		older = &Snapshot{}
	}
	return differences(older.lists[visible], s.lists[visible])
}

// IgnoredRoots returns the ignored files and folders whose own folder is in All. What such a folder holds isn't watched.
func (s *Snapshot) IgnoredRoots() []*Entry { return slices.Collect(s.lists[ignored].under("")) }

// Private returns the private files and folders, ignored or not, whose own folder is in All.
func (s *Snapshot) Private() []*Entry { return slices.Collect(s.lists[private].under("")) }
