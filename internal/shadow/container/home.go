package container

import (
	"io/fs"
	"os"
	"path/filepath"

	"tenon/internal/shadow/folders"
)

// fillHome copies into a shadow's home folder what the changeset's downloads have put in any of its shadows' homes,
// as pip does when the image's folders are read-only. Commands write there, so every change goes through an os.Root.
func fillHome(home, downloads string) error {
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	return filepath.WalkDir(downloads, func(source string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(downloads, source) // both are absolute
		present, err := root.Lstat(name)
		if err == nil && present.Mode().Type() == info.Mode().Type() &&
			(info.IsDir() || present.Size() == info.Size() && present.ModTime().Equal(info.ModTime())) {
			return nil
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		return copyEntry(root, name, source, info)
	})
}

func copyEntry(root *os.Root, name, source string, info fs.FileInfo) error {
	if info.IsDir() {
		return root.Mkdir(name, 0o755)
	}
	if target, err := os.Readlink(source); err == nil {
		return root.Symlink(target, name)
	}
	return folders.CopyFile(root, name, source)
}
