package folders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"tenon/internal/paths"
	"tenon/internal/statefile"
)

// The layout, under a workspace's state folder:
//
//	shadows/SESSION/        one server's shadows; it holds a flock on this folder while it lives
//	shadows/SESSION/N/      one shadow
//	shadows/SESSION/N/temp  a link to that shadow's folder in the system's temp folder, if it has one
const (
	shadowsName = "shadows"
	tempLink    = "temp"
	tempPrefix  = "tenon-tmp-"
)

type session struct {
	dir     string
	lock    *statefile.Lock
	folders int
}

func openSession(stateDir string) (*session, error) {
	parent := filepath.Join(stateDir, shadowsName)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, fmt.Errorf("making a folder for shadows: %w", err)
	}
	// The shared lock keeps a sweep from taking the new folder for an abandoned one before it is locked.
	guard, err := statefile.Acquire(context.Background(), parent, statefile.Shared|statefile.Existing)
	if err != nil {
		return nil, err
	}
	defer guard.Release()
	path, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, fmt.Errorf("making a folder for shadows: %w", err)
	}
	lock, err := statefile.Try(path, statefile.Existing, 0)
	if err != nil {
		return nil, err
	}
	return &session{dir: path, lock: lock}, nil
}

func (s *session) newFolder() (string, error) {
	s.folders++
	path := filepath.Join(s.dir, strconv.Itoa(s.folders))
	return path, os.Mkdir(path, 0o700)
}

func (s *session) close() error {
	defer s.lock.Release()
	folders, _ := os.ReadDir(s.dir) // whatever this misses, RemoveAll reports
	var errs []error
	for _, folder := range folders {
		errs = append(errs, removeFolder(filepath.Join(s.dir, folder.Name())))
	}
	return errors.Join(append(errs, RemoveAll(s.dir))...)
}

// sweep removes abandoned sessions, those of other workspaces too: a project may never be opened again.
func sweep(stateDir string) error {
	workspaces, _ := os.ReadDir(filepath.Dir(stateDir))
	var errs []error
	for _, workspace := range workspaces {
		for _, dead := range abandoned(filepath.Join(filepath.Dir(stateDir), workspace.Name(), shadowsName)) {
			errs = append(errs, dead.close())
		}
	}
	return errors.Join(errs...)
}

func abandoned(parent string) []*session {
	guard, err := statefile.Acquire(context.Background(), parent, statefile.Existing)
	if err != nil {
		return nil
	}
	defer guard.Release()
	entries, _ := os.ReadDir(parent)
	var dead []*session
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if lock, err := statefile.Try(dir, statefile.Existing, 0); err == nil {
			dead = append(dead, &session{dir: dir, lock: lock})
		}
	}
	return dead
}

// TempDir makes a private folder that is removed along with the shadow in dir. It lies in the system's
// temp folder because programs put Unix sockets there, whose paths can't be much over 100 bytes.
func TempDir(dir string) (string, error) {
	const longestParent = 24
	parent := os.TempDir()
	if info, err := os.Stat("/tmp"); len(paths.Real(parent)) > longestParent && err == nil && info.Mode()&0o002 != 0 {
		parent = "/tmp" // macOS gives each person a folder with a path of 56 bytes
	}
	temp, err := os.MkdirTemp(parent, tempPrefix)
	if err != nil {
		return "", err
	}
	if err := os.Symlink(temp, filepath.Join(dir, tempLink)); err != nil {
		return "", errors.Join(err, os.Remove(temp))
	}
	return filepath.EvalSymlinks(temp)
}

func removeFolder(dir string) error {
	temp, err := os.Readlink(filepath.Join(dir, tempLink))
	if err == nil && strings.HasPrefix(filepath.Base(temp), tempPrefix) {
		return errors.Join(RemoveAll(temp), RemoveAll(dir))
	}
	return RemoveAll(dir)
}

// RemoveAll is os.RemoveAll that also gets past read-only folders, such as those of Go's module cache.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second try reports what stays locked
		}
		return nil
	})
	return os.RemoveAll(path)
}

// diskUse adds up the blocks under dir. What vanishes or can't be read meanwhile counts for nothing.
func diskUse(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			bytes += allocatedBytes(info)
		}
		return nil
	})
	return bytes
}

// IsEmpty reports whether a folder has no entries.
func IsEmpty(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return os.IsNotExist(err)
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1)
	return len(names) == 0
}

// Clear removes a folder's entries, as far as it can.
func Clear(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		_ = RemoveAll(filepath.Join(dir, entry.Name())) // what is left goes with the shadow
	}
}

// CopyFile copies a regular file, with its mode and time, to a new name under a root.
// One that has gone or that can't be read is left out.
func CopyFile(root *os.Root, name, source string) error {
	from, info, err := OpenRegular(source)
	if err != nil {
		return nil
	}
	defer from.Close()
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close(), root.Chtimes(name, info.ModTime(), info.ModTime()))
}
