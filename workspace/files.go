package workspace

import (
	"context"
	"path"
	"slices"
	"sync"

	"tenon/workspace/internal/filetable"
	"tenon/workspace/internal/ignore"
)

// Files is an immutable list of the disk's files, links and folders, with methods that read their raw bytes.
// The root is "" in it. Its methods are Generation, All, Under, Lookup, Since, IgnoredRoots, Private, ReadFile and
// Readlink.
type Files = filetable.Snapshot

// DiskEntry is one path in Files.
type DiskEntry = filetable.Entry

// Stamp is the size, times and inode of a file.
type Stamp = filetable.Stamp

// IgnoreRules answers Ignored(path, isDir) as git would. It reads each ignore file once, so take one for each batch
// of questions.
type IgnoreRules = filetable.Matcher

func noneTracked(context.Context) ([]string, error) { return nil, nil }

// fileTables holds the two tables of the root. Each starts when it is first needed.
type fileTables struct {
	mu          sync.Mutex // guards the fields, not the tables
	unignored   *filetable.Table
	privateOnly *filetable.Table
	closed      bool

	above aboveTable
}

// Files lists the disk as it is after every write that finished before the call. It costs a few system calls when
// nothing has changed, and then returns the same pointer as last time. Without a watcher, it looks at every file.
func (w *Workspace) Files(ctx context.Context) (*Files, error) {
	if err := w.checkRoot(); err != nil {
		return nil, err
	}
	table, err := w.table(false)
	if err != nil {
		return nil, err
	}
	return table.Snapshot(ctx)
}

// PrivateFiles lists, in order, the private files and folders on disk, even those inside ignored folders.
// Only Path and the type in Mode are kept current. The first call walks the ignored folders too.
func (w *Workspace) PrivateFiles(ctx context.Context) ([]*DiskEntry, error) {
	// The main table goes first, so that it gets its watches if there are too few for both.
	files, err := w.Files(ctx)
	if err != nil {
		return nil, err
	}
	return w.privateFiles(ctx, files)
}

// Disk returns Files and PrivateFiles. If the view is pinned, it goes by that moment, and doesn't look at each file
// again.
func (v *View) Disk(ctx context.Context) (files *Files, private []*DiskEntry, err error) {
	if pin := v.pin.Load(); pin != nil {
		files = pin.files
	} else if files, err = v.w.Files(ctx); err != nil {
		return nil, nil, err
	}
	private, err = v.w.privateFiles(ctx, files)
	return files, private, err
}

func (w *Workspace) privateFiles(ctx context.Context, files *Files) ([]*DiskEntry, error) {
	if slices.ContainsFunc(files.IgnoredRoots(), func(entry *DiskEntry) bool { return entry.Mode.IsDir() }) {
		table, err := w.table(true)
		if err != nil {
			return nil, err
		}
		if files, err = table.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	return files.Private(), nil
}

// IgnoreRules returns the rules on disk, with any ignore files among the given contents in place of the disk's. Later
// contents win. For a view's rules pass its Overrides, followed by whatever a command wrote.
func (w *Workspace) IgnoreRules(ctx context.Context, contents ...Content) (*IgnoreRules, error) {
	table, err := w.table(false)
	if err != nil {
		return nil, err
	}
	return table.Matcher(ctx, ignoreFilesIn(contents)), nil
}

func ignoreFilesIn(contents []Content) map[string][]byte {
	files := map[string][]byte{}
	for _, content := range contents {
		if path.Base(content.Path) == ignore.FileName {
			if files[content.Path] = nil; content.Type == Regular {
				files[content.Path] = content.Data
			}
		}
	}
	return files
}

func (w *Workspace) table(privateOnly bool) (*filetable.Table, error) {
	w.files.mu.Lock()
	defer w.files.mu.Unlock()
	if w.files.closed {
		return nil, Errorf(Failed, "the workspace %s is closed", w.root)
	}
	table := &w.files.unignored
	if privateOnly {
		table = &w.files.privateOnly
	}
	if *table == nil {
		folder, err := filetable.OpenFolder(w.root)
		if err != nil {
			return nil, err
		}
		options := filetable.Options{Tracked: w.options.Tracked, Private: w.Private, PrivateOnly: privateOnly,
			Log: w.options.Log, Report: w.report}
		if options.Tracked == nil {
			options.Tracked = noneTracked
		}
		*table = filetable.New(folder, options)
	}
	return *table, nil
}

// filesReconfigured must follow a change in which files are private, with no lock held that Private needs.
func (w *Workspace) filesReconfigured() {
	w.files.each((*filetable.Table).Reclassify)
}

func (w *Workspace) closeFiles() {
	w.files.mu.Lock()
	w.files.closed = true
	w.files.mu.Unlock()
	w.files.each((*filetable.Table).Close)
	w.files.above.close()
}

func (f *fileTables) each(do func(*filetable.Table)) {
	f.mu.Lock()
	tables := []*filetable.Table{f.unignored, f.privateOnly}
	f.mu.Unlock()
	for _, table := range tables {
		if table != nil {
			do(table)
		}
	}
}
