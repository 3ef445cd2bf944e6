// Package mirror keeps a folder equal to another, under a layer of overrides, at the cost of what changed.
//
// Commands write in the copy too. What they write stays until it is reset, or until the same path changes in the
// source. They may leave links anywhere, so every access to the copy goes through an os.Root.
package mirror

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/internal/shadow/copyshadow/track"
	"tenon/internal/shadow/installed"
	"tenon/workspace"
)

// Options are fixed for the life of a Mirror. Paths other than Source and Dir are relative to those.
type Options struct {
	// Source is the folder to copy, and Dir the place for the copy.
	Source, Dir string
	// Moves rewrite the paths that would lead back to the source.
	Moves relocate.Moves
	// Skip names folders that are made but left empty.
	Skip func(path string) bool
	// Exact keeps the source's modification times always. It suits a copy in which no output ever stays.
	Exact bool
	// Watch lets the mirror use a watcher.
	Watch bool
	// MakeRoom is asked before the copy grows by so many bytes.
	MakeRoom func(bytes int64) bool
}

// View is what the copy should hold, beyond the source's files.
type View struct {
	// Overrides replace what the source has at their paths.
	Overrides []workspace.Content
	// Hint is for the look at the source.
	Hint track.Hint
	// Installs lie between the overrides and the source.
	Installs installed.Layer
	// Withheld names what is not to be copied. When its answer for a path changes, Reset that path.
	Withheld func(path string) bool
	// Generated names the build output, dependencies and caches. Both functions must be safe for concurrent use.
	Generated func(path string) bool
}

// Mirror is one copy. It is not safe for concurrent use.
type Mirror struct {
	Options
	from, to     *os.Root
	source, copy *track.Tracker
	filled       bool            // an update has succeeded
	updated      time.Time       // when the last one began
	stale        map[string]bool // paths to bring into line; true if their change came from the source
	installs     installs
	overrides    map[string]workspace.Content
	clones       bool // the file system shares the blocks of a copied file

	mu     sync.Mutex // guards the fields below while files are copied
	clock  shadow.Clock
	leaks  map[string]bool
	links  []string // those that this update pointed elsewhere
	built  bool     // this update brought build output from the source
	crates bool     // and some of it was cargo's
}

// New makes an empty copy.
func New(options Options) (*Mirror, error) {
	from, err := os.OpenRoot(options.Source)
	if err != nil {
		return nil, err
	}
	m := &Mirror{
		Options: options, from: from, stale: map[string]bool{}, leaks: map[string]bool{}, clock: shadow.Clock{},
	}
	if err = os.MkdirAll(options.Dir, 0o700); err == nil {
		m.to, err = os.OpenRoot(options.Dir)
	}
	if err != nil {
		return nil, errors.Join(err, from.Close())
	}
	m.source = track.New(options.Source, options.Watch, options.Skip)
	m.copy = track.New(options.Dir, options.Watch, func(string) bool { return false })
	return m, nil
}

// Close frees the mirror's descriptors and leaves its files.
func (m *Mirror) Close() error {
	m.installs.close()
	m.source.Close()
	m.copy.Close()
	return errors.Join(m.from.Close(), m.to.Close())
}

// DiskUse estimates the space that the copy takes beyond the source's.
func (m *Mirror) DiskUse() int64 {
	if m.clones {
		return max(0, m.copy.DiskUse()-m.source.DiskUse())
	}
	return m.copy.DiskUse()
}

// Leaks lists the source files in the copy that still name the original.
func (m *Mirror) Leaks() []string { return slices.Sorted(maps.Keys(m.leaks)) }

// InSource describes a path in the source, with the installs, as of the last update.
func (m *Mirror) InSource(name string) track.Stamp {
	if stamp := m.installs.stamp(name); stamp.Exists() || m.installs.hides(name) {
		return stamp
	}
	return m.source.Stamp(name)
}

// InCopy describes a path in the copy, as of the last update or call to Written.
func (m *Mirror) InCopy(name string) track.Stamp { return m.copy.Stamp(name) }

// IsEmpty reports whether a folder of the copy has no entries.
func (m *Mirror) IsEmpty(dir string) bool { return m.copy.IsEmpty(dir) }

// Reset has the next update put a path back as it should be, whatever a command made of it.
func (m *Mirror) Reset(name string) {
	for ; name != "."; name = path.Dir(name) { // a folder may have been made only to hold it
		if _, listed := m.stale[name]; !listed {
			m.stale[name] = false
		}
	}
}

// ResetTree is Reset for a path and everything under it.
func (m *Mirror) ResetTree(name string) {
	for _, entry := range slices.Concat([]string{name}, m.source.Below(name), m.copy.Below(name)) {
		m.Reset(entry)
	}
}

// Drift lists the files that changed in the source since the last update or Drift.
func (m *Mirror) Drift() []string { return m.drift(track.Hint{}) }

func (m *Mirror) drift(hint track.Hint) (files []string) {
	for _, change := range m.source.ScanWith(hint) {
		m.stale[change.Path] = true
		if change.Certain() && !change.Before.IsDir() && !change.After.IsDir() {
			files = append(files, change.Path)
		}
	}
	return files
}

// Written lists what has changed in the copy since the last update, parents first.
func (m *Mirror) Written() []track.Change {
	var written []track.Change
	for again := true; again; {
		again = false
		for _, change := range m.copy.Scan() {
			if change.Certain() {
				written = append(written, change)
			}
			// A folder that the command locked hides what it wrote there.
			if mode := change.After.Mode.Perm(); change.After.IsDir() && mode&0o700 != 0o700 {
				again = m.to.Chmod(change.Path, mode|0o700) == nil || again
			}
		}
	}
	return written
}

// Update brings the copy into line with the source and the view. One that fails can be tried again.
func (m *Mirror) Update(ctx context.Context, view View) error {
	m.updated = time.Now()
	m.drift(view.Hint)
	m.override(view.Overrides)
	if err := m.install(view.Installs); err != nil {
		return err
	}
	if len(m.stale) == 0 {
		m.filled = true
		return nil
	}
	// The copy is scanned so that these writes are not taken for a command's.
	update := &update{Mirror: m, view: view, touched: map[string]bool{}}
	if err := update.run(ctx); err != nil {
		m.copy.Scan()
		return err
	}
	for _, names := range []map[string]bool{m.stale, update.made, update.removed} {
		for name := range names {
			update.touched[name] = update.removed[name]
		}
	}
	m.copy.ScanOnly(update.touched)
	m.stale, m.filled = map[string]bool{}, true
	return nil
}

// override takes a new set of overrides, and marks what that leaves stale.
func (m *Mirror) override(contents []workspace.Content) {
	previous := m.overrides
	m.overrides = make(map[string]workspace.Content, len(contents))
	for _, content := range contents {
		m.overrides[content.Path] = content
		old, had := previous[content.Path]
		if !had || old.Type != content.Type || old.Mode != content.Mode || !bytes.Equal(old.Data, content.Data) {
			m.Reset(content.Path)
		}
		delete(previous, content.Path)
	}
	for name := range previous {
		m.Reset(name)
	}
}

// Read returns what a command left at a path, with the copy's own paths moved back.
func (m *Mirror) Read(change track.Change, back relocate.Moves) (content workspace.Content, err error) {
	content = workspace.Content{Path: change.Path, Mode: change.After.Mode.Perm()}
	switch after := change.After; {
	case after.IsDir():
		content.Type = workspace.Dir
	case after.IsLink():
		target, err := m.to.Readlink(change.Path)
		content.Type, content.Data = workspace.Symlink, []byte(back.Path(target))
		return content, err
	case after.IsFile():
		content.Type = workspace.Regular
		if content.Data, err = readFile(m.to, change.Path); !relocate.IsBinary(content.Data) {
			content.Data = back.Text(content.Data)
		}
	}
	return content, err
}
