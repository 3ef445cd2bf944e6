// Package apply makes staged changes real, in the editor's buffers and on disk, all or nothing.
package apply

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"tenon/internal/fault"
	"tenon/workspace/internal/journal"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/render"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

// role says who carries out a step.
type role int

const (
	byServer role = iota
	byEditor      // journalled only so that it can be taken back
	ifClosed      // skipped if the editor has the file open by then
)

// Plan is the work of one apply or undo.
type Plan struct {
	// Folders notes the folders that the plan makes and removes, for its undo.
	Folders store.Apply

	open  []staging.Change // for the editor
	steps []journal.Step
	roles []role
}

type planner struct {
	*Plan
	base   *layer.Tree
	doomed []string // folders still to remove, deepest first
	made   map[string]bool
	modes  map[string]fs.FileMode // for folders to make
}

// NewPlan orders the changes so that each finds its way clear. undone is the apply that they reverse, if any.
func NewPlan(base *layer.Tree, changes []staging.Change, undone store.Apply) (*Plan, error) {
	changes = staging.BlockedMovesLast(base, changes)
	after, doomed := staging.Overlay(base, changes, store.Convert[string](undone.Made)...)
	p := planner{&Plan{}, base, doomed, map[string]bool{}, map[string]fs.FileMode{}}
	for _, folder := range undone.Removed {
		p.modes[string(folder.Path)] = folder.Mode
	}
	for _, c := range changes {
		if err := p.admit(c); err != nil {
			return nil, err
		}
		saved := c.Before.OnDisk()
		if saved.Type != layer.Missing && (c.After.Type == layer.Missing || c.After.Type == layer.Dir) {
			p.add(roleFor(c), journal.Step{Path: c.Path, Before: saved, After: layer.Nothing})
		}
	}
	for _, c := range changes {
		if c.From != "" {
			p.removeFolders(c.Path)
			p.makeFolder(path.Dir(c.Path))
			p.add(roleFor(c), journal.Step{Path: c.Path, From: c.From, Before: layer.Nothing, After: layer.Nothing})
		}
	}
	p.removeFolders("")
	for _, c := range changes {
		p.write(c)
	}
	for _, folder := range undone.Removed {
		if name := string(folder.Path); after.TypeAt(name) == layer.Missing && after.Blocker(name) == "" {
			p.makeFolder(name)
		}
	}
	return p.Plan, nil
}

func roleFor(c staging.Change) role {
	if c.Before.Open() {
		return byEditor
	}
	return byServer
}

func (p *planner) add(r role, step journal.Step) {
	p.steps, p.roles = append(p.steps, step), append(p.roles, r)
}

// admit refuses a change that is sure to fail, before anything has to be taken back.
func (p *planner) admit(c staging.Change) error {
	if c.Before.Open() {
		edit, ok := render.EditFor(c)
		if !ok {
			return fault.Errorf(fault.Unsupported, "%s is open, and the editor can't make this change to it "+
				"(to its encoding, or to what isn't text); close it and try again", c.Source())
		}
		if edit.Change != render.Modify && c.Before.Outdated {
			// The buffer is what was reviewed, and all that a move or an undo would keep.
			return changedOnDisk(c.Source())
		}
		if edit.Change != render.Modify || len(edit.Edits) > 0 {
			p.open = append(p.open, c)
		}
		return nil
	}
	rewrites := c.Before.Type == layer.Regular && c.After.Type == layer.Regular && !c.Before.SameContent(c.After)
	if rewrites && (c.Before.Mode|c.After.Mode)&0o200 == 0 {
		return fault.Errorf(fault.Failed, "%s is read-only, so nothing was changed; "+
			"make it writable, or leave its hunks out", c.Source())
	}
	return nil
}

func changedOnDisk(name string) error {
	return fault.Errorf(fault.Stale, "nothing was changed, because %s has changed on disk since the editor loaded it; "+
		"reload, save or close it first", name)
}

// removes reports whether a change takes a file away from its name, after which an editor may drop its buffer.
func removes(c staging.Change) bool { return c.From != "" || c.After.Type == layer.Missing }

func (p *planner) write(c staging.Change) {
	saved := c.Before.OnDisk()
	switch {
	case c.After.Type == layer.Missing:
	case c.After.Type == layer.Dir:
		if _, known := p.modes[c.Path]; !known {
			p.modes[c.Path] = c.After.Mode
		}
		p.makeFolder(c.Path)
	case !c.Before.Open():
		if p.makeFolder(path.Dir(c.Path)); !saved.Same(c.After) {
			p.add(byServer, journal.Step{Path: c.Path, Before: saved, After: c.After})
		}
	case saved.Type == layer.Regular:
		if c.From != "" {
			// An editor may close a file that it renames, and drop what wasn't saved.
			p.add(ifClosed, journal.Step{Path: c.Path, Before: saved, After: c.After.WithMode(saved.Mode)})
		}
		if saved.Mode != c.After.Mode {
			p.add(byServer, journal.ChmodStep(c.Path, saved.Mode, c.After.Mode))
		}
	}
}

func (p *planner) makeFolder(dir string) {
	if dir == "." || p.made[dir] || p.base.Lower(dir).Type == layer.Dir {
		return
	}
	p.makeFolder(path.Dir(dir))
	folder := layer.Folder()
	if mode, known := p.modes[dir]; known {
		folder.Mode = mode
	}
	p.made[dir], p.Folders.Made = true, append(p.Folders.Made, store.Raw(dir))
	p.add(byServer, journal.Step{Path: dir, Before: layer.Nothing, After: folder})
}

// removeFolders removes the doomed folders at and under a path, or all of them for "".
func (p *planner) removeFolders(under string) {
	p.doomed = slices.DeleteFunc(p.doomed, func(dir string) bool {
		if under != "" && !strings.HasPrefix(dir+"/", under+"/") {
			return false
		}
		if folder := p.base.Lower(dir); folder.Type == layer.Dir {
			p.Folders.Removed = append(p.Folders.Removed, store.Folder{Path: store.Raw(dir), Mode: folder.Mode})
			p.add(byServer, journal.Step{Path: dir, Before: folder, After: layer.Nothing})
		}
		return true
	})
}
