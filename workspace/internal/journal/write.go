package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"

	"tenon/internal/fault"
	"tenon/internal/linediff"
	"tenon/internal/system"
	"tenon/workspace/internal/layer"
)

// temporary is named after the step, so that recovery can find it.
func (j *Journal) temporary(i int) string {
	return path.Join(path.Dir(j.Steps[i].Path), fmt.Sprintf(".tenon-%s-%d.tmp", j.ID, i))
}

// parked is where step i's file waits while only the spelling of its name changes.
func (j *Journal) parked(i int) string { return j.temporary(i) + ".moving" }

func (j *Journal) rename(i int, from, to string) error {
	if err := j.probe("rename " + from); err != nil {
		return err
	}
	twin := j.disk.Twin(to)
	if j.exists(to) || !j.exists(from) || twin != "" && twin != from {
		return fault.Errorf(fault.Stale, "%s or %s changed while it was being moved", from, to)
	}
	if twin == from {
		// Linux takes a rename between two names of one file for done, and changes nothing.
		if err := j.disk.Root.Rename(from, j.parked(i)); err != nil {
			return err
		}
		return j.rename(i, j.parked(i), to)
	}
	return j.disk.Root.Rename(from, to)
}

// put makes step i's path hold want in place of now. A folder only ever comes from, or goes to, nothing.
func (j *Journal) put(i int, now, want *layer.Node) error {
	name, root := j.Steps[i].Path, j.disk.Root
	if err := j.probe("change " + name); err != nil {
		return err
	}
	if parent, _ := j.disk.Lstat(path.Dir(name), nil); parent == nil || !parent.IsDir() {
		return fault.Errorf(fault.Stale, "the folder of %s is gone, or is now a link", name)
	}
	switch {
	case want.Type == layer.Missing:
		return root.Remove(name)
	case want.Type == layer.Dir:
		return j.makeFolder(name, want.Mode)
	case now.SameContent(want):
		return root.Chmod(name, want.Mode)
	case now.Type == layer.Regular && want.Type == layer.Regular && j.keepsInode(name):
		return j.overwrite(name, now, want)
	}
	if err := j.create(j.temporary(i), want); err != nil {
		_ = root.Remove(j.temporary(i))
		return err
	}
	if j.batch != nil {
		j.waiting = append(j.waiting, replacement{i, now})
		return nil
	}
	return j.replace(replacement{i, now})
}

// replacement is a step whose new file is written beside the old one.
type replacement struct {
	step int
	old  *layer.Node
}

func (j *Journal) replace(r replacement) error {
	name := j.Steps[r.step].Path
	err := j.probe("replace " + name)
	// Syncing the new file can take long enough for a save to land on the old one.
	if err == nil && !j.disk.Read(name).SameContent(r.old) {
		err = changedMeanwhile(name)
	}
	if err == nil && r.old.Type == layer.Missing {
		if twin := j.disk.Twin(name); twin != "" {
			err = fault.Errorf(fault.Stale, "%s is the same name as %s to this file system", name, twin)
		}
	}
	if err == nil {
		err = j.disk.Root.Rename(j.temporary(r.step), name)
	}
	if err != nil {
		_ = j.disk.Root.Remove(j.temporary(r.step))
	}
	return err
}

func changedMeanwhile(name string) error {
	return fault.Errorf(fault.Stale, "%s changed while it was being applied", name)
}

func (j *Journal) makeFolder(name string, mode fs.FileMode) error {
	// A new folder is left to inherit its parent's setgid bit and default permissions.
	if err := j.disk.Root.Mkdir(name, mode.Perm()); err != nil || mode == layer.Folder().Mode {
		return err
	}
	return j.disk.Root.Chmod(name, mode)
}

func (j *Journal) create(name string, want *layer.Node) error {
	root := j.disk.Root
	switch want.Type {
	case layer.Symlink:
		if err := root.Symlink(want.Data.Data, name); err != nil {
			return err
		}
		j.restoreOwner(name, want)
		return nil
	case layer.Special:
		var kind uint32
		var device int
		if _, err := fmt.Sscanf(want.Data.Data, "%o %d", &kind, &device); err != nil {
			return err
		}
		if err := makeSpecial(root, name, kind, device); err != nil {
			return err
		}
		j.restoreOwner(name, want)
		return root.Chmod(name, want.Mode)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	j.restoreOwner(name, want)
	return errors.Join(j.fill(file, want, j.sync), file.Close())
}

// restoreOwner gives a deleted file back to its owner, where the system allows that.
func (j *Journal) restoreOwner(name string, want *layer.Node) {
	if want.Owner != nil {
		_ = j.disk.Root.Lchown(name, want.Owner.UID, want.Owner.GID)
	}
}

func (j *Journal) overwrite(name string, now, want *layer.Node) error {
	if now.Mode&0o200 == 0 {
		_ = j.disk.Root.Chmod(name, now.Mode|0o200) // an apply that also makes it writable, or its rollback
	}
	file, err := j.disk.Root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(j.fill(file, want, (*os.File).Sync), file.Close())
}

// fill writes over a file from its start and only then cuts it, so that torn can recognise a half-written one.
func (j *Journal) fill(file *os.File, want *layer.Node, sync func(*os.File) error) error {
	data := want.Data.Bytes()
	for _, part := range [][]byte{data[:len(data)/2], data[len(data)/2:]} {
		if _, err := file.Write(part); err != nil {
			return err
		}
		if err := j.probe("write " + file.Name()); err != nil {
			return err
		}
	}
	if err := file.Truncate(int64(len(data))); err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Mode()&layer.ModeBits != want.Mode {
		if err := file.Chmod(want.Mode); err != nil {
			return err
		}
	}
	return sync(file)
}

// sync makes a file or folder durable, at once or with the batch's next flush.
func (j *Journal) sync(file *os.File) error {
	if j.batch != nil && j.batch.takes(file) {
		return nil
	}
	return file.Sync()
}

// keepsInode reports whether replacing a file would lose something: its other names, its owner or its attributes.
func (j *Journal) keepsInode(name string) bool {
	info, err := j.disk.Root.Lstat(name)
	if err != nil {
		return false
	}
	file := system.DetailsOf(info)
	return file.Linked || file.User != os.Geteuid() || file.Group != os.Getegid() || hasAttributes(j.disk.Root, name)
}

// torn reports whether now is what a write in place leaves when it is cut short, or its rollback does.
func (j *Journal) torn(step Step, now *layer.Node) bool {
	for _, node := range []*layer.Node{now, step.Before, step.After} {
		if node.Type != layer.Regular || node.Data == nil {
			return false
		}
	}
	data, before, after := now.Data.Data, step.Before.Data.Data, step.After.Data.Data
	// It has as much of before as a rollback restored, then as much of after as was written, then the rest of before.
	n := linediff.CommonPrefix(data, before)
	n += linediff.CommonPrefix(data[n:], after[min(n, len(after)):])
	mixed := data[n:] == before[min(n, len(before)):] || n == len(data) && n >= len(after)
	return mixed && j.keepsInode(step.Path)
}

func (j *Journal) syncFolder(dir string) error {
	if err := j.probe("sync " + dir); err != nil {
		return err
	}
	file, err := j.disk.Root.OpenFile(dir, os.O_RDONLY|system.OnlyFolder, 0)
	if err != nil {
		return nil // it was removed, which syncing its parent covers
	}
	defer file.Close()
	if err := j.sync(file); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.ENOTSUP) {
		return err
	}
	return nil
}
