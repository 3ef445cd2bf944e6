package layer

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"tenon/internal/paths"
)

// Some file systems ignore case or Unicode form, so several names lead to one entry. In this package a path has
// only the spelling that its folder lists. Under any other it is missing, and the entry is that name's twin: the
// name can be made only once the twin has gone.

// spellings remembers what has been found out about the folders of a disk.
type spellings struct {
	once        sync.Once
	ignoresCase bool

	mu       sync.Mutex // guards the rest
	lenient  map[leniency]bool
	listings map[string]*listing
}

// leniency is a question about a folder: whether it ignores one kind of difference.
type leniency struct {
	dir  string
	kind int // an index into what variants returns
}

// listing is the names in a folder.
type listing struct {
	folder stamp
	taken  time.Time
	names  map[string][]string // by their folded form
}

func (s *spellings) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lenient, s.listings = nil, nil
}

// variants returns a name in another case and in another Unicode form, each the same if there is no other.
func variants(base string) [2]string {
	otherCase, otherForm := strings.ToUpper(base), norm.NFD.String(base)
	if otherCase == base {
		otherCase = strings.ToLower(base)
	}
	if otherForm == base {
		otherForm = norm.NFC.String(base)
	}
	return [2]string{otherCase, otherForm}
}

// storedName returns how the folder spells an entry that was found under a name.
func (d *Disk) storedName(name string, info fs.FileInfo) string {
	dir, base := path.Dir(name), path.Base(name)
	if !d.mayBeRespelled(dir, base) {
		return name
	}
	names := d.namesLike(dir, base, stampOf(info))
	if len(names) == 0 || slices.Contains(names, base) {
		return name
	}
	sameForm := func(other string) bool { return norm.NFC.String(other) == norm.NFC.String(base) }
	return path.Join(dir, names[max(slices.IndexFunc(names, sameForm), 0)])
}

// mayBeRespelled reports whether a folder that has an entry finds it under other spellings too. Folders are asked
// one by one, since ext4 and mount points can make any of them differ from the root.
func (d *Disk) mayBeRespelled(dir, base string) bool {
	s := &d.spellings
	for kind, variant := range variants(base) {
		if variant == base {
			continue
		}
		s.mu.Lock()
		lenient, known := s.lenient[leniency{dir, kind}]
		s.mu.Unlock()
		if !known {
			// An entry that has just been removed proves nothing.
			lenient = d.finds(path.Join(dir, variant))
			known = lenient || d.finds(path.Join(dir, base))
			s.mu.Lock()
			if s.lenient == nil {
				s.lenient = map[leniency]bool{}
			}
			if known {
				s.lenient[leniency{dir, kind}] = lenient
			}
			s.mu.Unlock()
		}
		if lenient {
			return true
		}
	}
	return false
}

func (d *Disk) finds(name string) bool {
	_, err := d.Root.Lstat(name)
	return err == nil
}

// namesLike returns the names in a folder that differ from one at most in case and form.
func (d *Disk) namesLike(dir, base string, entry stamp) []string {
	s, key := &d.spellings, paths.Fold(base)
	s.mu.Lock()
	known := s.listings[dir]
	s.mu.Unlock()
	// Renaming changes an entry's stamp, so an old entry is still as it was listed, whatever happened beside it.
	if known != nil && known.names[key] != nil && settled(entry, known.taken) {
		return known.names[key]
	}
	folder, err := d.Root.Lstat(dir)
	if err != nil {
		return nil
	}
	if known != nil && known.folder == stampOf(folder) && settled(known.folder, known.taken) {
		return known.names[key]
	}
	fresh := &listing{folder: stampOf(folder), taken: time.Now(), names: map[string][]string{}}
	for _, name := range d.names(dir) {
		fresh.names[paths.Fold(name)] = append(fresh.names[paths.Fold(name)], name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listings == nil {
		s.listings = map[string]*listing{}
	}
	s.listings[dir] = fresh
	return fresh.names[key]
}

func (d *Disk) names(dir string) []string {
	file, err := d.Root.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(-1) // a name that can't be listed keeps the spelling that it was asked for by
	return names
}

// IgnoresCase reports whether the root is on a file system that ignores case.
func (d *Disk) IgnoresCase() bool {
	d.spellings.once.Do(func() { d.spellings.ignoresCase = d.probeCase() })
	return d.spellings.ignoresCase
}

func (d *Disk) probeCase() bool {
	for _, name := range d.names(".") {
		if variant := variants(name)[0]; variant != name {
			return d.Twin(variant) != ""
		}
	}
	dir, base := filepath.Split(d.Root.Name())
	own, ownErr := os.Lstat(dir + base)
	other, otherErr := os.Lstat(dir + variants(base)[0])
	return variants(base)[0] != base && ownErr == nil && otherErr == nil && os.SameFile(own, other)
}

// Twin returns the entry that has a path's name, or an ancestor's, in another spelling, or "".
func (d *Disk) Twin(name string) string {
	_, twin, _ := d.lookUp(name, nil)
	return twin
}

// Twin is Disk.Twin for the tree's disk.
func (t *Tree) Twin(name string) string {
	_, twin, _ := t.disk.lookUp(name, t.lookups)
	return twin
}

// Spelling returns a path with its last part spelled as the tree has it, and the type of what is there.
func (t *Tree) Spelling(name string) (string, Type) {
	if kind := t.TypeAt(name); kind != Missing {
		return name, kind
	}
	dir := parent(name)
	if twin := t.Twin(name); twin != "" && path.Dir(twin) == dir && t.TypeAt(twin) != Missing {
		return twin, t.TypeAt(twin)
	}
	if t.disk.IgnoresCase() {
		key := paths.Fold(path.Base(name))
		for child := range t.children()[dir] {
			if paths.Fold(child) == key {
				return path.Join(dir, child), t.TypeAt(path.Join(dir, child))
			}
		}
	}
	return name, Missing
}
