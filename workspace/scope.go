package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tenon/workspace/internal/filetable"
)

// A Scope is the regular files that a search of one path in a view covers: those that aren't ignored, private or
// reached through a link. It comes in two parts, so that an index of the disk can answer for the first.
type Scope struct {
	// Path is the canonical name of the file or folder.
	Path string
	// Files is the file table, of which InTable chooses a part. It is nil when that part is empty.
	Files *Files
	// Others are the rest, in order: staged or unsaved files, and those that the table doesn't list.
	Others []string

	folder    *filetable.Folder
	outside   string            // the folder's absolute path and a slash, if it isn't the root
	prefix    string            // of every path in the table's part
	left      map[string]bool   // paths with that prefix that the view hides or ignores
	overrides map[string][]byte // the bytes of the staged or unsaved files among Others
}

// Scope finds the files at and below a path. One that is ignored, or is a link, is covered all the same, having been
// named. The errors are those of Stat. Close the scope after use.
func (v *View) Scope(ctx context.Context, path string) (*Scope, error) {
	entry, err := v.Stat(path)
	if err != nil {
		return nil, err
	}
	if entry.Type != Regular && entry.Type != Dir {
		return nil, Errorf(Unsupported, "%s is neither a regular file nor a folder, so it can't be searched",
			entry.Path)
	}
	s := &Scope{Path: entry.Path, left: map[string]bool{}, overrides: map[string][]byte{}}
	if filepath.IsAbs(entry.Path) {
		err = s.fillOutside(ctx, v.w, entry.Type == Dir)
	} else {
		err = s.fill(ctx, v, entry.Type == Dir)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Scope) fill(ctx context.Context, v *View, isDir bool) error {
	files, err := v.w.Files(ctx)
	if err != nil {
		return err
	}
	s.folder = filetable.FolderOf(files)
	dir := s.Path
	if dir == "." {
		dir = ""
	} else if isDir {
		s.prefix = dir + "/"
	}
	overrides := v.Overrides()
	var rules *IgnoreRules
	listed := dir == "" || files.Lookup(dir) != nil
	if isDir && (len(overrides) > 0 || !listed) {
		if rules, err = v.w.IgnoreRules(ctx, overrides...); err != nil {
			return err
		}
		if rules.Ignored(dir, true) {
			rules, listed = nil, false
		}
	}
	switch {
	case !isDir:
		s.Others = []string{dir}
	case listed && len(ignoreFilesIn(overrides)) == 0:
		s.Files = files
	default:
		if s.Others, err = s.folder.Walk(ctx, dir, v.w.Private, rules); err != nil {
			return err
		}
		if listed {
			s.share(files, dir)
		}
	}
	s.overlay(overrides, rules)
	return nil
}

// share moves to the table's part whichever of Others the table lists, and leaves out the table's other files.
func (s *Scope) share(files *Files, dir string) {
	s.Files = files
	for entry := range files.Under(dir) {
		if _, walked := slices.BinarySearch(s.Others, entry.Path); !walked {
			s.left[entry.Path] = true
		}
	}
	s.Others = slices.DeleteFunc(s.Others, func(path string) bool { return files.Lookup(path) != nil })
}

// overlay puts staged and unsaved files in place of the disk's. With nil rules none of them is ignored.
func (s *Scope) overlay(overrides []Content, rules *IgnoreRules) {
	for _, content := range overrides {
		path := content.Path
		if path != s.Path && (!strings.HasPrefix(path, s.prefix) || s.prefix == "" && s.Path != ".") {
			continue
		}
		s.left[path] = true
		if content.Type == Regular && (rules == nil || !rules.Ignored(path, false)) {
			s.overrides[path] = content.Data
		}
	}
	s.Others = slices.DeleteFunc(s.Others, func(path string) bool { return s.left[path] })
	s.Others = slices.AppendSeq(s.Others, maps.Keys(s.overrides))
	slices.Sort(s.Others)
}

func (s *Scope) fillOutside(ctx context.Context, w *Workspace, isDir bool) (err error) {
	dir := s.Path
	if !isDir {
		dir = filepath.Dir(dir)
	}
	if s.folder, err = filetable.OpenFolder(dir); err != nil {
		return err
	}
	if s.outside = strings.TrimSuffix(dir, "/") + "/"; !isDir {
		s.Others = []string{s.Path}
		return nil
	}
	rules := w.rules.Load()
	closed := func(path string) bool {
		// A readable folder may hold the root, whose files go by other names and may be staged.
		return s.outside+path == rules.Root || rules.PrivateOutside(s.outside+path)
	}
	s.Others, err = s.folder.Walk(ctx, "", closed, filetable.NewMatcher(s.folder))
	for i, path := range s.Others {
		s.Others[i] = s.outside + path
	}
	return err
}

// Close releases a folder outside the root.
func (s *Scope) Close() {
	if s.outside != "" {
		s.folder.Close()
	}
}

// InTable reports whether a regular file of Files is in the scope.
func (s *Scope) InTable(path string) bool {
	return strings.HasPrefix(path, s.prefix) && !s.left[path]
}

// Paths returns both parts, in order.
func (s *Scope) Paths() []string {
	var paths []string
	if s.Files != nil {
		for entry := range s.Files.Under(strings.TrimSuffix(s.prefix, "/")) {
			if entry.Mode.IsRegular() && s.InTable(entry.Path) {
				paths = append(paths, entry.Path)
			}
		}
	}
	paths = append(paths, s.Others...)
	slices.Sort(paths)
	return paths
}

// Read returns at most length raw bytes of one of the scope's files, from an offset, and the file's stamp. Of a staged
// or unsaved file's stamp only Size is set. The bytes are in buffer's memory if that is large enough.
func (s *Scope) Read(path string, buffer []byte, offset, length int) ([]byte, Stamp, error) {
	if data, overridden := s.overrides[path]; overridden {
		return append(buffer[:0],
			data[min(offset, len(data)):min(offset+length, len(data))]...), Stamp{Size: int64(len(data))}, nil
	}
	return s.folder.ReadPart(strings.TrimPrefix(path, s.outside), buffer, int64(offset), int64(length))
}
