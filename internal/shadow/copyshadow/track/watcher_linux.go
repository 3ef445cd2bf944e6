package track

import (
	"encoding/binary"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A write through mmap raises only IN_CLOSE_WRITE.
const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_MOVE |
	unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW

// watches counts those of every tracker. They take at most a third of the person's allowance,
// which their editor needs too.
var (
	watches    atomic.Int64
	maxWatches = sync.OnceValue(func() int64 {
		text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
		allowed, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
		return allowed / 3
	})
)

// watcher reads inotify only when asked. The kernel queues an event before the write returns, so a drain
// has every finished write. A nil or closed watcher knows nothing, and its drains are never complete.
type watcher struct {
	mu   sync.Mutex // guards the fields below
	fd   int
	dirs map[int32]string // by watch descriptor; nil once closed
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, dirs: map[int32]string{}}
}

func (w *watcher) add(root, dir string) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dirs == nil {
		return
	}
	full := filepath.Join(root, dir)
	descriptor, err := unix.InotifyAddWatch(w.fd, full, events)
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.EACCES):
		// Its parent's watch tells when that changes.
	case err != nil, watches.Load() >= maxWatches(), isShared(full):
		w.stop()
	default:
		if _, known := w.dirs[int32(descriptor)]; !known {
			watches.Add(1)
		}
		w.dirs[int32(descriptor)] = dir
	}
}

// isShared reports whether another machine, such as a container's host, may write there unseen.
func isShared(dir string) bool {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return false
	}
	const virtualBox, dockerDesktop = 0x786f4256, 0x6a656a63
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC,
		unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, virtualBox, dockerDesktop:
		return true
	}
	return false
}

func (w *watcher) drain() (names map[string]bool, complete bool) {
	if w == nil || w.dirs == nil {
		return nil, false
	}
	names, complete = map[string]bool{}, true
	buffer := make([]byte, 64<<10)
	for {
		n, err := unix.Read(w.fd, buffer)
		if err != nil {
			return names, complete && errors.Is(err, unix.EAGAIN)
		}
		for rest := buffer[:n]; len(rest) > 0; {
			descriptor, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			name := unix.ByteSliceToString(rest[unix.SizeofInotifyEvent:end])
			rest = rest[end:]
			dir, known := w.dirs[descriptor]
			switch {
			case mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0, dir == "." && mask&(unix.IN_DELETE_SELF|unix.IN_MOVE_SELF) != 0:
				complete = false
			case known && mask&unix.IN_IGNORED != 0:
				delete(w.dirs, descriptor)
				watches.Add(-1)
				complete = complete && dir != "."
			case known && name != "":
				names[path.Join(dir, name)] = true
			}
		}
	}
}

func (w *watcher) close() {
	if w != nil && w.dirs != nil {
		w.stop()
	}
}

func (w *watcher) stop() {
	unix.Close(w.fd)
	watches.Add(-int64(len(w.dirs)))
	w.dirs = nil
}
