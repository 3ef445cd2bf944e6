//go:build linux

package keeper

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Overlay is a folder with layers on top. The layers' paths are relative to the shadow's folder, which keeps
// hundreds of them within the one page that mount options may take.
type Overlay struct {
	Target string
	// Lower lists the read-only layers, topmost first. Upper takes the writes, and Work must be new and empty.
	Lower       []string
	Upper, Work string
}

var optionEscaper = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `:`, `\:`)

// mount is volatile, or unmounting would flush the whole file system that holds the layers.
func (o Overlay) mount() error {
	var escaped []string
	for _, layer := range append(o.Lower, o.Target) {
		escaped = append(escaped, optionEscaper.Replace(layer))
	}
	lower := strings.Join(escaped, ":")
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,userxattr,volatile,index=off", lower, o.Upper, o.Work)
	if err := unix.Mount("overlay", o.Target, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return failed("mounting an overlay on "+o.Target, err)
	}
	return os.Chmod(filepath.Join(o.Work, "work"), 0o700) // the kernel gives it mode 0, which would defeat rm -r after a crash
}

// Bind shows a file or folder, with the mounts under it, at another path.
type Bind struct {
	Source, Target string
	// Writable leaves the source as writable as it is.
	Writable bool
	// Optional skips a bind whose source or target is missing. Otherwise a missing target is made.
	Optional bool
}

// rebind takes hold of every source, then calls cover, which may hide them, and then attaches each in order.
func rebind(binds []Bind, cover func() error) error {
	trees := make([]int, len(binds))
	for i, bind := range binds {
		tree, err := bind.clone()
		if trees[i] = tree; err == nil {
			defer unix.Close(tree)
		} else if !bind.Optional || !isMissing(err) {
			return failed("opening "+bind.Source, err)
		}
	}
	if err := cover(); err != nil {
		return err
	}
	for i, bind := range binds {
		if trees[i] < 0 {
			continue
		}
		if err := bind.attach(trees[i]); err != nil {
			return failed("mounting on "+bind.Target, err)
		}
	}
	return nil
}

func (b Bind) clone() (int, error) {
	tree, err := unix.OpenTree(unix.AT_FDCWD, b.Source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return -1, err
	}
	if !b.Writable {
		if err := seal(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE); err != nil {
			unix.Close(tree)
			return -1, err
		}
	}
	return tree, nil
}

func (b Bind) attach(tree int) error {
	move := func() error {
		return unix.MoveMount(tree, "", unix.AT_FDCWD, b.Target,
			unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
	}
	if err := move(); !isMissing(err) {
		return err
	} else if b.Optional {
		return nil
	}
	if err := makeMountPoint(b.Target, tree); err != nil {
		return err
	}
	return move()
}

func makeMountPoint(path string, tree int) error {
	var stat unix.Stat_t
	if err := unix.Fstat(tree, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o644)
}

// seal makes a mount read-only. Devices would still be writable, so it turns those off too.
func seal(dir int, path string, flags uint) error {
	return unix.MountSetattr(dir, path, flags,
		&unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV})
}

func mountMemory(target, options string) error {
	return failed("mounting a tmpfs on "+target, unix.Mount("tmpfs", target, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV,
		options))
}

func isMissing(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR)
}

// failed says what was being done when err came, if it did.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", doing, err)
}
