//go:build unix

package filetable

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

var errTooLarge = errors.New("file is too large")

// A Folder reads what lies below one folder. It follows no symbolic link in any part of a path,
// so one swapped in later can't lead outside. Unlike os.Root it opens a path in one system call
// where the kernel can, and a scan is mostly system calls.
type Folder struct {
	path string

	mu sync.RWMutex // keeps fd from being closed, and its number reused, during a call
	fd int
}

// OpenFolder opens the folder at an absolute path.
func OpenFolder(path string) (*Folder, error) {
	fd, err := retry(func() (int, error) { return unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return &Folder{path: path, fd: fd}, nil
}

// Close makes later reads fail.
func (f *Folder) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fd >= 0 {
		_ = unix.Close(f.fd) // nothing was written
		f.fd = -1
	}
}

func (f *Folder) absolute(path string) string { return filepath.Join(f.path, path) }

func (f *Folder) open(path string, flags int) (int, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if path == "" {
		path = "."
	}
	// O_NONBLOCK, because opening a pipe that has taken a file's place would otherwise hang.
	flags |= unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NOFOLLOW | unix.O_NONBLOCK
	fd, err := retry(func() (int, error) { return openBeneath(f.fd, path, flags) })
	if err != nil {
		return -1, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return fd, nil
}

// openStepwise is openBeneath for kernels that can't do it themselves.
func openStepwise(dir int, path string, flags int) (int, error) {
	name, rest, nested := strings.Cut(path, "/")
	if name == ".." || name == "" {
		return -1, unix.EXDEV
	}
	if !nested {
		return unix.Openat(dir, name, flags, 0)
	}
	next, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(next)
	return openStepwise(next, rest, flags)
}

func (f *Folder) openRegular(path string, stat *unix.Stat_t) (int, error) {
	fd, err := f.open(path, 0)
	if err != nil {
		return -1, err
	}
	if err = unix.Fstat(fd, stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = errors.New("not a regular file")
	}
	if err != nil {
		_ = unix.Close(fd)
		return -1, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return fd, nil
}

func (f *Folder) readFile(path string, buffer []byte, limit int64) ([]byte, Stamp, error) {
	var stat unix.Stat_t
	fd, err := f.openRegular(path, &stat)
	if err != nil {
		return nil, Stamp{}, err
	}
	defer unix.Close(fd)
	if stat.Size > limit {
		return nil, stampOf(&stat), &fs.PathError{Op: "read", Path: path, Err: errTooLarge}
	}
	content, err := readAt(fd, path, buffer, 0, stat.Size)
	return content, stampOf(&stat), err
}

// ReadPart returns at most length bytes of a regular file from an offset, and its stamp from just before they were read.
func (f *Folder) ReadPart(path string, buffer []byte, offset, length int64) ([]byte, Stamp, error) {
	var stat unix.Stat_t
	fd, err := f.openRegular(path, &stat)
	if err != nil {
		return nil, Stamp{}, err
	}
	defer unix.Close(fd)
	content, err := readAt(fd, path, buffer, offset, max(0, min(length, stat.Size-offset)))
	return content, stampOf(&stat), err
}

func readAt(fd int, path string, buffer []byte, offset, length int64) ([]byte, error) {
	content := slices.Grow(buffer[:0], int(length))[:length]
	for done := 0; done < len(content); {
		n, err := retry(func() (int, error) { return unix.Pread(fd, content[done:], offset+int64(done)) })
		if err != nil {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
		if done += n; n == 0 {
			content = content[:done]
		}
	}
	return content, nil
}

func (f *Folder) readlink(path string) (string, error) {
	dir, name := split(path)
	fd, err := f.open(dir, unix.O_DIRECTORY)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	target := make([]byte, unix.PathMax)
	n, err := retry(func() (int, error) { return unix.Readlinkat(fd, name, target) })
	if err != nil {
		return "", &fs.PathError{Op: "readlink", Path: path, Err: err}
	}
	return string(target[:n]), nil
}

func (f *Folder) lstat(path string, stat *unix.Stat_t) error {
	dir, name := split(path)
	fd, err := f.open(dir, unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return lstatAt(fd, name, stat)
}

func lstatAt(dir int, name string, stat *unix.Stat_t) error {
	_, err := retry(func() (int, error) { return 0, unix.Fstatat(dir, name, stat, unix.AT_SYMLINK_NOFOLLOW) })
	return err
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

// isAbsent tells an error that describes a path from one, such as running out of descriptors, that hides it.
func isAbsent(err error) bool {
	for _, cause := range []error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES, unix.EPERM, unix.ENAMETOOLONG, unix.ESTALE, unix.ENOTCONN} {
		if errors.Is(err, cause) {
			return true
		}
	}
	return false
}
