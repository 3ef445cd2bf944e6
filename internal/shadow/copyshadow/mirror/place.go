package mirror

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/workspace"
)

// maxInspected is the size of the largest file that is searched for the source's path.
const maxInspected = 64 << 20

// folder is one folder of the source and the same in the copy. From is nil if the source has none.
type folder struct{ from, to *os.Root }

// body is a file's content: data, or else all of file.
type body struct {
	file *os.File // the source's, if the content is its own
	data []byte
	read bool // data is set
	size int64
}

func (u *update) place(at folder, want item) error {
	if want.Type == workspace.Symlink {
		return u.placeLink(at, want)
	}
	generated := u.view.Generated(want.Path)
	handling := relocate.HandlingOf(want.Path, generated)
	if len(u.Moves) == 0 {
		handling = relocate.Verbatim
	}
	content := body{data: want.Data, read: true, size: int64(len(want.Data))}
	if !want.staged {
		var err error
		if handling != relocate.Omitted {
			content, err = u.openSource(at, want.Path, handling)
		}
		if handling == relocate.Omitted || isOutOfReach(err) {
			return removeIfThere(at.to, path.Base(want.Path))
		} else if err != nil {
			return err
		}
		defer content.file.Close()
	}
	leaks := u.relocate(want.Path, handling, &content)
	if have := u.copy.Stamp(want.Path); have.IsFile() && u.present(want.Path) && !u.Exact &&
		have.Size == content.size && content.equals(at.to, path.Base(want.Path)) {
		return at.to.Chmod(path.Base(want.Path), want.Mode) // it keeps its time, so that nothing is rebuilt
	}
	if err := u.write(at, want, content); err != nil {
		return err
	}
	modified := u.timeFor(want, content.size, generated, leaks && generated && isCompiled(content.data))
	return at.to.Chtimes(path.Base(want.Path), time.Time{}, modified)
}

// isOutOfReach is true of a source file that has just gone, which the next update hears of, or that isn't the
// person's to read.
func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
}

func (u *update) openSource(at folder, name string, handling relocate.Handling) (content body, err error) {
	if at.from == nil {
		return body{}, fs.ErrNotExist
	}
	if content.file, content.size, err = openFile(at.from, path.Base(name)); err != nil {
		return body{}, err
	}
	if content.read = content.size <= maxInspected && handling != relocate.Verbatim; content.read {
		if content.data, err = readAll(content.file, content.size); err != nil {
			return body{}, errors.Join(err, content.file.Close())
		}
	}
	return content, nil
}

// relocate rewrites the content for its new place, and reports whether it still names the old one.
func (u *update) relocate(name string, handling relocate.Handling, content *body) (leaks bool) {
	if !content.read {
		return false
	}
	moved, leaks := u.Moves.File(handling, content.data)
	if !bytes.Equal(moved, content.data) {
		content.file, content.data = nil, moved
	}
	content.size = int64(len(moved))
	leads := leaks && handling == relocate.Source && u.Moves.Leads(moved, func(entry string) bool {
		return u.source.Stamp(entry).Exists()
	})
	u.mu.Lock()
	defer u.mu.Unlock()
	if delete(u.leaks, name); leads {
		u.leaks[name] = true
	}
	return leaks
}

// write makes a new file, since the old one may be a hard link into a package manager's store.
func (u *update) write(at folder, want item, content body) error {
	base := path.Base(want.Path)
	if u.copy.Stamp(want.Path).Exists() || u.filled {
		if err := removeIfThere(at.to, base); err != nil {
			return err
		}
	}
	if u.clones && content.file != nil && clone(content.file, at.to, base) == nil {
		return at.to.Chmod(base, want.Mode)
	}
	file, err := at.to.OpenFile(base, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, want.Mode)
	if err != nil {
		return err
	}
	if content.read {
		_, err = file.Write(content.data)
	} else {
		_, err = io.Copy(file, content.file)
	}
	return errors.Join(err, file.Chmod(want.Mode), file.Close())
}

func (u *update) placeLink(at folder, want item) (err error) {
	base, target := path.Base(want.Path), string(want.Data)
	previous, _ := at.to.Readlink(base) // empty if it was no link
	if err := removeIfThere(at.to, base); err != nil {
		return err
	}
	if !want.staged {
		if at.from == nil {
			return nil
		}
		if target, err = at.from.Readlink(base); err != nil {
			return nil // it is a link no longer, which the next update hears of
		}
	}
	if len(u.Moves) > 0 {
		target = u.Moves.Link(filepath.Join(u.Source, want.Path), target)
	}
	if target != previous && (u.filled || want.staged) && !u.Exact && !u.view.Generated(want.Path) {
		u.mu.Lock()
		u.links = append(u.links, want.Path)
		u.mu.Unlock()
	}
	return at.to.Symlink(target, base)
}

// canClone tries a reflink of one file.
func (u *update) canClone(leaves []item) bool {
	i := slices.IndexFunc(leaves, func(want item) bool {
		return !want.staged && u.source.Stamp(want.Path).Size > 0 && want.Type == workspace.Regular
	})
	if i < 0 {
		return false
	}
	file, _, err := openFile(u.from, leaves[i].Path)
	if err != nil {
		return false
	}
	defer file.Close()
	const trial = ".tenon-reflink"
	return clone(file, u.to, trial) == nil && u.to.Remove(trial) == nil
}

func (b body) equals(dir *os.Root, name string) bool {
	file, size, err := openFile(dir, name)
	if err != nil {
		return false
	}
	defer file.Close()
	var content io.ReaderAt = b.file
	if b.read {
		content = bytes.NewReader(b.data)
	}
	ours, theirs := make([]byte, min(size, 256<<10)), make([]byte, min(size, 256<<10))
	for offset := int64(0); offset < size; offset += int64(len(ours)) {
		n, _ := content.ReadAt(ours, offset)
		m, _ := file.ReadAt(theirs, offset)
		if n == 0 || !bytes.Equal(ours[:n], theirs[:m]) {
			return false
		}
	}
	return true
}

// isCompiled recognises ELF and Mach-O files and archives of them.
func isCompiled(data []byte) bool {
	start := string(data[:min(len(data), 8)])
	return slices.ContainsFunc([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "!<arch>"},
		func(magic string) bool {
			return strings.HasPrefix(start, magic)
		})
}

// openFile opens a regular file, and doesn't hang on a pipe that has taken its place.
func openFile(dir *os.Root, name string) (*os.File, int64, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return file, info.Size(), nil
	}
	return nil, 0, errors.Join(fs.ErrNotExist, err, file.Close())
}

func readFile(dir *os.Root, name string) ([]byte, error) {
	file, size, err := openFile(dir, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(file, size)
}

// readAll reads up to size bytes. A file that is growing is read again at the next update.
func readAll(file *os.File, size int64) ([]byte, error) {
	data := make([]byte, size)
	n, err := file.ReadAt(data, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

func removeIfThere(dir *os.Root, name string) error {
	if err := dir.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
