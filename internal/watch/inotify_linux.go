package watch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	nameEvents    = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ATTRIB | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	contentEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE // a write through mmap raises only the second
)

// sharedFileSystems can be written from another machine or a container's host, which raises no event.
var sharedFileSystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC: "NFS", unix.CIFS_SUPER_MAGIC: "CIFS", unix.SMB2_SUPER_MAGIC: "SMB", unix.V9FS_MAGIC: "9P",
	unix.FUSE_SUPER_MAGIC: "FUSE", unix.CEPH_SUPER_MAGIC: "Ceph", unix.AFS_SUPER_MAGIC: "AFS",
	0x786f4256: "a VirtualBox share", 0x6a656a63: "a Docker Desktop mount",
}

var (
	optionalWatches    atomic.Int64
	maxOptionalWatches = sync.OnceValue(func() int64 {
		text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
		allowed, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
		return allowed / 3
	})
)

// inotify is read only on demand. The kernel queues an event before the call that caused it returns, so emptying
// the queue finds every finished write, which a reader in the background could not promise.
type inotify struct {
	root    string
	options Options
	fd      int
	buffer  []byte

	mu      sync.Mutex // guards the maps
	dirs    map[int]string
	watches map[string]int
}

func newNative(root string, options Options) (Watcher, error) {
	if err := checkLocal(root); err != nil {
		return nil, err
	}
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("starting inotify (see fs.inotify.max_user_instances): %w", err)
	}
	w := &inotify{root: root, options: options, fd: fd, buffer: make([]byte, 16<<10)}
	w.dirs, w.watches = map[int]string{}, map[string]int{}
	return w, nil
}

func checkLocal(dir string) error {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) != nil {
		return nil
	}
	if name, shared := sharedFileSystems[uint32(system.Type)]; shared {
		return fmt.Errorf("inotify can miss changes in %s, which is on %s", dir, name)
	}
	return nil
}

func (w *inotify) Add(dir string) error {
	full, mask := filepath.Join(w.root, dir), uint32(nameEvents|unix.IN_ONLYDIR|unix.IN_EXCL_UNLINK)
	if !w.options.NamesOnly {
		mask |= contentEvents
	}
	if dir != "" {
		mask |= unix.IN_DONT_FOLLOW
	}
	if err := checkLocal(full); err != nil {
		return err
	}
	if w.options.Optional && optionalWatches.Load() >= maxOptionalWatches() {
		return errors.New("the copies have used their share of fs.inotify.max_user_watches")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	id, err := unix.InotifyAddWatch(w.fd, full, mask)
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.EACCES),
		errors.Is(err, unix.ELOOP):
		return nil // its parent's watch tells when that changes
	case err != nil:
		return fmt.Errorf("watching %q (see fs.inotify.max_user_watches): %w", dir, err)
	}
	if old, known := w.watches[dir]; known && old != id {
		w.remove(dir)
	}
	if _, known := w.dirs[id]; !known {
		w.count(1)
	}
	w.dirs[id], w.watches[dir] = dir, id
	return nil
}

func (w *inotify) Remove(dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.remove(dir)
}

func (w *inotify) remove(dir string) {
	id, known := w.watches[dir]
	delete(w.watches, dir)
	// A folder that moved keeps its watch, which may already go by the new path.
	if current, watched := w.dirs[id]; known && watched && current == dir {
		_, _ = unix.InotifyRmWatch(w.fd, uint32(id)) // fails if the folder is gone, and the watch with it
		delete(w.dirs, id)
		w.count(-1)
	}
}

func (w *inotify) count(change int) {
	if w.options.Optional {
		optionalWatches.Add(int64(change))
	}
}

func (w *inotify) Drain(touched func(path string)) error {
	// Only what is queued now: a busy writer must not be able to hold the caller up for ever.
	queued, err := unix.IoctlGetInt(w.fd, unix.TIOCINQ)
	if err != nil {
		return err
	}
	for queued > 0 {
		n, err := unix.Read(w.fd, w.buffer)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return err
		}
		w.report(w.buffer[:n], touched)
		queued -= n
	}
	return nil
}

func (w *inotify) report(events []byte, touched func(path string)) {
	for len(events) >= unix.SizeofInotifyEvent {
		id, mask := int(int32(binary.NativeEndian.Uint32(events))), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
		name := unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end])
		events = events[end:]
		dir, known := w.dirs[id]
		switch {
		case mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0,
			known && dir == "" && mask&(unix.IN_DELETE_SELF|unix.IN_MOVE_SELF) != 0:
			touched("")
		case known && name != "":
			touched(path.Join(dir, name))
		}
	}
}

func (w *inotify) Close() {
	_ = unix.Close(w.fd)
	w.count(-len(w.dirs))
}
