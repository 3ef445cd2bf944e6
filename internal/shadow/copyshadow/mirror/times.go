package mirror

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/internal/paths"
	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/internal/shadow/copyshadow/track"
	"tenon/workspace"
)

// longAgo makes any build tool take a file for out of date.
var longAgo = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (m *Mirror) remember(name string, stamp track.Stamp) {
	if stamp.IsFile() {
		m.clock.Saw(name, stamp.Size, time.Unix(0, stamp.ModTime))
	}
}

// timeFor picks the modification time of a file that has just been placed. The first copy and build output keep
// the source's, so that builds are as warm, and as stale, as they are there. Anything else differs from what the
// last command saw, and gets the present.
func (u *update) timeFor(want item, size int64, generated, compiledForSource bool) time.Time {
	u.mu.Lock()
	defer u.mu.Unlock()
	inGit := strings.Contains("/"+want.Path, "/.git/")
	if generated && !want.staged && !inGit {
		u.built = true
		u.crates = u.crates || len(u.Moves) > 0 && relocate.InCargoOutput(want.Path)
	}
	switch {
	case compiledForSource:
		return longAgo
	case !want.staged && (!u.filled || u.Exact || generated || inGit):
		return time.Unix(0, u.InSource(want.Path).ModTime)
	}
	u.remember(want.Path, u.InSource(want.Path))
	u.remember(want.Path, u.copy.Stamp(want.Path))
	return u.clock.Next(want.Path, size)
}

// outdateBuilds makes sources newer than build output that has come from the source tree. That output knows
// nothing of the overrides, and cargo's has the source's path compiled in. It also dates what a changed link now
// leads to, since build tools look at the target's time.
func (u *update) outdateBuilds() error {
	var sources []string
	for _, link := range u.links {
		sources = append(sources, u.behind(link)...)
	}
	if u.built && u.filled {
		for name, content := range u.overrides {
			if content.Type == workspace.Regular {
				sources = append(sources, name)
			}
		}
	}
	if u.crates {
		for _, name := range u.source.Below(".") {
			if path.Ext(name) == ".rs" && u.wanted(name).Type == workspace.Regular && !u.view.Generated(name) {
				sources = append(sources, name)
			}
		}
	}
	for _, name := range sources {
		u.touched[name] = false
		info, err := u.to.Lstat(name)
		if err == nil && info.ModTime().Before(u.updated) {
			err = u.to.Chtimes(name, time.Time{}, u.clock.Next(name, info.Size()))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	u.built, u.crates, u.links = false, false, nil
	return nil
}

// behind lists the copy's source files to which a link leads.
func (u *update) behind(link string) []string {
	target, inside := paths.Within(u.Dir, paths.Real(filepath.Join(u.Dir, link)))
	if !inside {
		return nil
	}
	return slices.DeleteFunc(slices.Concat([]string{target}, u.source.Below(target), u.copy.Below(target)),
		func(name string) bool {
			return u.wanted(name).Type != workspace.Regular || u.view.Generated(name)
		})
}

// Redate gives the present time to a file that a command wrote, if the time that it has would hide the change
// from a build tool, as after mv or cp -p.
func (m *Mirror) Redate(change track.Change) {
	m.remember(change.Path, change.Before)
	after := change.After
	if after.IsLink() && change.Before.Exists() && !m.Exact {
		m.links = append(m.links, change.Path)
	}
	if !after.IsFile() || after.Size == change.Before.Size && after.ModTime == change.Before.ModTime &&
		after.Mode != change.Before.Mode {
		return
	}
	written := time.Unix(0, after.ModTime)
	if written.Before(m.updated.Add(-time.Second)) || after.ModTime < change.Before.ModTime ||
		m.clock.Seen(change.Path, after.Size, written) {
		_ = m.to.Chtimes(change.Path, time.Time{}, m.clock.Next(change.Path, after.Size)) // fails only if the file has gone
	}
}
