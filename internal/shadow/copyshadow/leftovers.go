package copyshadow

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/internal/paths"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/mirror"
	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/internal/shadow/folders"
	"tenon/internal/shadow/installed"
)

// leftPath is a path in the main copy of the tree, or of the git folder.
type leftPath struct {
	in   *mirror.Mirror
	name string
}

// leave lets later commands see what a run wrote at a path.
func (r *run) leave(in *mirror.Mirror, name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.left[leftPath{in, name}] = r.inputs.Began
}

// leftSince lists what commands have left, parents first.
func (s *copyShadow) leftSince(since time.Time) (found []leftPath) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for left, began := range s.left {
		if !began.Before(since) && !shadow.IsHarmless(left.name) {
			found = append(found, left)
		}
	}
	slices.SortFunc(found, func(a, b leftPath) int { return cmp.Compare(a.name, b.name) })
	return found
}

func (s *copyShadow) Leftovers(since time.Time) iter.Seq[shadow.Leftover] {
	return func(yield func(shadow.Leftover) bool) {
		for _, left := range s.leftSince(since) {
			next := shadow.Leftover{Name: left.name, File: filepath.Join(left.in.Dir, left.name)}
			if left.in != s.main.tree {
				next.Name = path.Join(".git", left.name)
			}
			if dir := filepath.Dir(next.File); paths.Real(dir) != dir {
				continue // a later command has put a link on the way
			}
			if info, err := os.Lstat(next.File); (err != nil || !info.IsDir() || folders.IsEmpty(next.File)) &&
				!yield(next) {
				return
			}
		}
		shadow.LeftoversIn(shadow.Leftover{Name: s.temp, File: s.temp}, since, yield)
	}
}

func (s *copyShadow) SaveOutput(layer *installed.Editor) error {
	tree, back := s.main.tree, s.main.moves.Back()
	for _, left := range s.leftSince(time.Time{}) {
		if first, _, _ := strings.Cut(left.name, "/"); left.in != tree || first == ".git" {
			continue
		}
		var err error
		switch stamp, file := tree.InCopy(left.name), filepath.Join(tree.Dir, left.name); {
		case !stamp.Exists():
			err = layer.Remove(left.name)
		case stamp.IsDir():
			err = layer.AddFolder(left.name)
		default:
			err = errors.Join(pointBack(left.name, file, stamp.Size, back), layer.Move(left.name, file))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pointBack rewrites a file or a link that names this copy, so that it suits any other.
func pointBack(name, file string, size int64, back relocate.Moves) error {
	const largestScript = 4 << 20
	if target, err := os.Readlink(file); err == nil {
		return errors.Join(os.Remove(file), os.Symlink(back.Path(target), file))
	}
	handling := relocate.HandlingOf(name, true)
	if handling == relocate.Verbatim || size > largestScript {
		return nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	moved, _ := back.File(handling, data)
	info, err := os.Lstat(file)
	if err != nil || bytes.Equal(moved, data) {
		return err
	}
	return errors.Join(os.Remove(file), os.WriteFile(file, moved, info.Mode().Perm())) // it may be linked to a store
}

// DropOutput has the next command see none of what earlier ones left, at less cost than a new copy.
func (s *copyShadow) DropOutput() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropped = slices.AppendSeq(s.dropped, maps.Keys(s.left))
	clear(s.left)
	folders.Clear(s.temp)
}

// resetDropped has the next update remove what was dropped, and reports whether any output is left.
func (s *copyShadow) resetDropped() (holdsOutput bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, left := range s.dropped {
		left.in.Reset(left.name)
	}
	s.dropped = nil
	return len(s.left) > 0
}
