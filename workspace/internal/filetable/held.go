package filetable

import "io/fs"

// Held reports whether the snapshot had exactly this file or link at path. Digest must have been called on it.
func (s *Snapshot) Held(path string, mode fs.FileMode, content []byte) bool {
	entry := s.Lookup(path)
	return entry != nil && s.term(entry, nil) == hashTerm(path, kindOf(mode), content)
}
