package layer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"tenon/internal/fault"
	"tenon/internal/system"
	"tenon/workspace/internal/blob"
)

const cacheBytes = 128 << 20

// Disk reads the files under one folder.
type Disk struct {
	Root *os.Root

	spellings spellings

	mu     sync.Mutex // guards the rest
	legacy string
	cache  map[string]cached
	size   int64
}

type cached struct {
	stamp stamp
	node  *Node
}

// stamp includes the change time, which no program can set.
type stamp struct {
	size, modified, changed int64
	inode                   uint64
}

func stampOf(info fs.FileInfo) stamp {
	details := system.DetailsOf(info)
	return stamp{info.Size(), info.ModTime().UnixNano(), details.ChangeTime, details.Inode}
}

// SetEncoding names the encoding of files that are neither UTF-8 nor marked.
func (d *Disk) SetEncoding(legacy string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.legacy, d.cache, d.size = legacy, nil, 0
}

// Encoding is what SetEncoding named.
func (d *Disk) Encoding() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.legacy
}

// Forget makes the next reads go to the disk.
func (d *Disk) Forget() {
	d.spellings.forget()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cache, d.size = nil, 0
}

// lookup is what the disk has at a path. The zero value is nothing.
type lookup struct {
	info fs.FileInfo
	twin string // the entry that has the path's name, or an ancestor's, in another spelling
	err  error
}

func (l lookup) isFolder() bool { return l.info != nil && l.info.IsDir() }

// lookups remembers the paths that have been examined, all of whose ancestors are folders. A nil one remembers none.
type lookups map[string]lookup

// Lstat describes a path without following a link anywhere in it. It returns nil if there is nothing, and that
// includes a name which the file system would match with an entry spelled otherwise.
func (d *Disk) Lstat(name string, known lookups) (fs.FileInfo, error) {
	info, _, err := d.lookUp(name, known)
	return info, err
}

// lookUp is Lstat, and also returns the twin that stands in the way of the path, if any.
func (d *Disk) lookUp(name string, known lookups) (info fs.FileInfo, twin string, err error) {
	if !known[parent(name)].isFolder() {
		for end := range len(name) {
			if name[end] != '/' {
				continue
			}
			if above := d.examine(name[:end], known); !above.isFolder() {
				return nil, above.twin, above.err
			}
		}
	}
	found := d.examine(name, known)
	return found.info, found.twin, found.err
}

// examine is lookUp for a path whose ancestors are folders.
func (d *Disk) examine(name string, known lookups) lookup {
	found, isKnown := known[name]
	if isKnown {
		return found
	}
	switch info, err := d.Root.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
	case err != nil:
		found.err = err
	default:
		if stored := d.storedName(name, info); stored != name {
			found.twin = stored
		} else {
			found.info = info
		}
	}
	if known != nil {
		known[name] = found
	}
	return found
}

// TypeOf classifies a mode.
func TypeOf(mode fs.FileMode) Type {
	switch {
	case mode.IsRegular():
		return Regular
	case mode.IsDir():
		return Dir
	case mode&fs.ModeSymlink != 0:
		return Symlink
	}
	return Special
}

// at is Read, except that it trusts an unchanged stamp.
func (d *Disk) at(name string, known lookups) *Node {
	info, err := d.Lstat(name, known)
	if info == nil || !info.Mode().IsRegular() {
		return d.load(name, info, err)
	}
	now := stampOf(info)
	d.mu.Lock()
	entry, legacy := d.cache[name], d.legacy
	d.mu.Unlock()
	if entry.node != nil && entry.stamp == now {
		return entry.node
	}
	trusted := settled(now, time.Now())
	node := d.load(name, info, nil)
	d.mu.Lock()
	defer d.mu.Unlock()
	if trusted && node.Err == nil && legacy == d.legacy {
		if d.size += now.size; d.cache == nil || d.size > cacheBytes {
			d.cache, d.size = map[string]cached{}, now.size
		}
		d.cache[name] = cached{now, node}
	}
	return node
}

// settled reports whether the file system's clock had surely ticked between a stamp and a later time, so that
// another write would change the stamp.
func settled(s stamp, by time.Time) bool {
	tick := 100 * time.Millisecond
	if s.changed%int64(tick/10) == 0 {
		tick = 3 * time.Second // a file system that keeps only coarse times
	}
	return by.Sub(time.Unix(0, s.changed)) > tick
}

// Read returns what is at a path now.
func (d *Disk) Read(name string) *Node {
	info, err := d.Lstat(name, nil)
	return d.load(name, info, err)
}

func (d *Disk) load(name string, info fs.FileInfo, err error) *Node {
	if err != nil {
		return &Node{Type: Regular, Err: unreadable(name, err)}
	}
	if info == nil {
		return Nothing
	}
	details := system.DetailsOf(info)
	kind := TypeOf(info.Mode())
	var data *blob.Blob
	switch kind {
	case Regular:
		data, err = d.readFile(name, info.Size())
	case Symlink:
		var target string
		if target, err = d.Root.Readlink(name); err == nil {
			data = blob.New(target)
		}
	case Special:
		data = blob.New(fmt.Sprintf("%o %d", details.Type, details.SpecialDevice))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Nothing
	}
	node := NewNode(kind, info.Mode()&ModeBits, data, d.Encoding())
	node.Owner = &Owner{details.User, details.Group}
	if err != nil {
		node.Err = unreadable(name, err)
	}
	return node
}

func (d *Disk) readFile(name string, size int64) (*blob.Blob, error) {
	if size > MaxFileBytes {
		return nil, TooLargeToStage(name, size)
	}
	// Without O_NONBLOCK, a pipe swapped in since the lstat would hang the open.
	file, err := d.Root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size+1)
	n, err := io.ReadFull(file, data)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return blob.Adopt(data[:n]), nil
	case err != nil:
		return nil, err
	}
	rest, err := io.ReadAll(io.LimitReader(file, MaxFileBytes)) // it is growing
	if size += 1 + int64(len(rest)); size > MaxFileBytes {
		return nil, TooLargeToStage(name, size)
	}
	if err != nil {
		return nil, err
	}
	return blob.Adopt(append(data, rest...)), nil
}

func unreadable(name string, err error) error {
	if fault.KindOf(err) != fault.Failed {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, syscall.ENAMETOOLONG) {
		return fault.Errorf(fault.InvalidArgument, "%.200s has a name that is too long for the file system", name)
	}
	return fault.Errorf(fault.Failed, "%s can't be read: %w", name, err)
}

// list returns a folder's entries, in no order.
func (d *Disk) list(dir string) ([]fs.DirEntry, error) {
	if info, err := d.Lstat(dir, nil); info == nil || !info.IsDir() {
		return nil, err
	}
	file, err := d.Root.OpenFile(dir, os.O_RDONLY|system.OnlyFolder, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadDir(-1)
}
