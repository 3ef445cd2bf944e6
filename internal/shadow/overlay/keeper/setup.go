//go:build linux

package keeper

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Setup is the mounts that all of a keeper's commands share. Two overlays can't share an upper layer, so this
// is how a job and the commands beside it all write to one cache.
type Setup struct {
	// Dir is the shadow's folder.
	Dir string
	// Grafts make room for the caches that don't exist, parents first.
	Grafts []Graft
	Caches []Overlay
}

// Graft stands in for a folder with one that has the same entries and some new, empty folders.
type Graft struct {
	Dir string
	New []string
}

func (s Setup) mount() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return failed("taking a private copy of the mounts", err)
	}
	for _, graft := range s.Grafts {
		if err := graft.mount(); err != nil {
			return err
		}
	}
	if err := os.Chdir(s.Dir); err != nil {
		return err
	}
	for _, cache := range s.Caches {
		_ = cache.mount() // one that can't be overlaid, as when it holds a mount, is left out by Walls and so read-only
	}
	return mountDevices()
}

func (g Graft) mount() error {
	entries, err := os.ReadDir(g.Dir)
	if err != nil {
		return nil // its caches stay missing
	}
	var binds []Bind
	links := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(g.Dir, entry.Name())
		if target, err := os.Readlink(path); err == nil {
			links[path] = target
		} else if _, err := os.Lstat(path); err == nil {
			binds = append(binds, Bind{Source: path, Target: path, Writable: true}) // Walls seals them
		}
	}
	return rebind(binds, func() error { return furnish(g.Dir, g.New, links) })
}

// furnish covers dir with a tmpfs that holds the given folders and symlinks.
func furnish(dir string, folders []string, links map[string]string) error {
	if err := mountMemory(dir, "mode=755"); err != nil {
		return err
	}
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	for path, target := range links {
		if err := os.Symlink(target, path); err != nil {
			return err
		}
	}
	return nil
}

// mountDevices leaves only the harmless devices in /dev.
func mountDevices() error {
	var binds []Bind
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		binds = append(binds, Bind{Source: "/dev/" + name, Target: "/dev/" + name, Writable: true})
	}
	links := map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2",
		"/dev/ptmx": "pts/ptmx",
	}
	if err := rebind(binds, func() error { return furnish("/dev", []string{"/dev/pts", "/dev/shm"}, links) }); err != nil {
		return err
	}
	if err := unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC,
		"newinstance,ptmxmode=666,mode=620"); err != nil {
		return failed("mounting /dev/pts", err)
	}
	if err := mountMemory("/dev/shm", "mode=1777,size=25%"); err != nil {
		return err
	}
	// The nodes are the machine's own, and root could change their modes. Read-only, they still take writes.
	for _, bind := range binds {
		if err := unix.MountSetattr(unix.AT_FDCWD, bind.Target, 0,
			&unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
			return failed("sealing "+bind.Target, err)
		}
	}
	return failed("sealing /dev", seal(unix.AT_FDCWD, "/dev", 0))
}
