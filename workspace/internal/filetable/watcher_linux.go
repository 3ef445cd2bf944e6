package filetable

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	nameEvents    = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ATTRIB
	contentEvents = unix.IN_MODIFY | unix.IN_CLOSE_WRITE
	watchFlags    = unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK
)

// sharedFileSystems can be written from another machine or a host, which raises no event.
var sharedFileSystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC: "NFS", unix.CIFS_SUPER_MAGIC: "CIFS", unix.SMB2_SUPER_MAGIC: "SMB", unix.V9FS_MAGIC: "9P",
	unix.FUSE_SUPER_MAGIC: "FUSE", unix.CEPH_SUPER_MAGIC: "Ceph", unix.AFS_SUPER_MAGIC: "AFS", 0x786f4256: "VirtualBox",
}

// inotify is read only on demand. The kernel queues an event before the call that caused it
// returns, so emptying the queue is a barrier, which a reader in the background could not give.
type inotify struct {
	folder *Folder
	fd     int
	mask   uint32
	buffer []byte

	mu      sync.Mutex // guards the maps against the goroutines of a scan
	dirs    map[int]string
	watches map[string]int
}

func newWatcher(folder *Folder, namesOnly bool) (watcher, error) {
	var system unix.Statfs_t
	if unix.Statfs(folder.path, &system) == nil {
		if name, shared := sharedFileSystems[uint32(system.Type)]; shared {
			return nil, fmt.Errorf("inotify can miss changes on %s", name)
		}
	}
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("starting inotify (see fs.inotify.max_user_instances): %w", err)
	}
	w := &inotify{folder: folder, fd: fd, mask: nameEvents | watchFlags, buffer: make([]byte, 16<<10),
		dirs: map[int]string{}, watches: map[string]int{}}
	if !namesOnly {
		w.mask |= contentEvents
	}
	return w, nil
}

func (w *inotify) watch(dir string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	mask := w.mask
	if dir != "" {
		mask |= unix.IN_DONT_FOLLOW
	}
	id, err := unix.InotifyAddWatch(w.fd, w.folder.absolute(dir), mask)
	if isAbsent(err) && !errors.Is(err, unix.ENAMETOOLONG) {
		return nil // its parent will report when that changes
	}
	if err != nil {
		return fmt.Errorf("watching %q (see fs.inotify.max_user_watches): %w", dir, err)
	}
	if old, known := w.watches[dir]; known && old != id {
		w.forget(dir)
	}
	w.dirs[id], w.watches[dir] = dir, id
	return nil
}

func (w *inotify) forget(dir string) {
	// A folder that moved keeps its watch, which may already go by the new path.
	if id, known := w.watches[dir]; known && w.dirs[id] == dir {
		_, _ = unix.InotifyRmWatch(w.fd, uint32(id)) // fails if the folder is gone, and the watch with it
		delete(w.dirs, id)
	}
	delete(w.watches, dir)
}

func (w *inotify) drain(touched func(path string)) error {
	// Only what is queued now: a busy writer must not be able to hold a query up for ever.
	queued, err := unix.IoctlGetInt(w.fd, unix.TIOCINQ)
	for queued > 0 && err == nil {
		var n int
		if n, err = retry(func() (int, error) { return unix.Read(w.fd, w.buffer) }); err == nil {
			w.report(w.buffer[:n], touched)
			queued -= n
		}
	}
	return err
}

func (w *inotify) report(events []byte, touched func(path string)) {
	for len(events) >= unix.SizeofInotifyEvent {
		id, mask := int(int32(binary.NativeEndian.Uint32(events))), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
		name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
		events = events[end:]
		if mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0 {
			touched("")
		} else if dir, known := w.dirs[id]; known && len(name) > 0 {
			touched(join(dir, string(name)))
		}
	}
}

func (w *inotify) close() { _ = unix.Close(w.fd) }
