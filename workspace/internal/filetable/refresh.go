package filetable

import (
	"context"
	"maps"
	"slices"
	"time"

	"tenon/workspace/internal/ignore"
)

// maxLinked is how many files with several names are worth an lstat for every snapshot.
const maxLinked = 512

// collect notes the paths that may have changed.
func (t *Table) collect() {
	if err := t.watcher.Drain(t.touch); err != nil {
		t.pollFromNowOn(err)
	}
	if t.notified && len(t.linked) <= maxLinked {
		maps.Copy(t.touched, t.linked)
	}
}

func (t *Table) touch(path string) {
	if dir, name := split(path); !t.options.PrivateOnly && (name == ignore.FileName || name == ".git") {
		path = dir
	}
	t.touched[path] = struct{}{}
}

// outermostTouched returns the touched paths that lie in a listed folder, and in no other touched path.
func (t *Table) outermostTouched() []string {
	if _, all := t.touched[""]; all {
		return []string{""}
	}
	var paths []string
	for path := range t.touched {
		dir, _ := split(path)
		_, wanted := t.rules[dir]
		for ; wanted && dir != ""; dir, _ = split(dir) {
			_, covered := t.touched[dir]
			wanted = !covered
		}
		if wanted {
			paths = append(paths, path)
		}
	}
	return paths
}

// refresh looks at the touched paths. If it fails they stay touched, and nothing else changes.
func (t *Table) refresh(ctx context.Context) error {
	s := newScan(ctx, t.folder, &t.options, &t.ruleset)
	if t.options.PrivateOnly {
		s.ruleset = nil
	}
	s.opening = t.watcher.Add
	var known []*Entry
	paths := t.outermostTouched()
	for _, path := range paths {
		dir, _ := split(path)
		s.visit(path, t.rules[dir])
		for _, l := range t.current.lists {
			known = slices.AppendSeq(known, l.under(path))
		}
	}
	found, err := s.wait()
	if err != nil {
		return err
	}
	if t.touched = map[string]struct{}{}; s.watchErr != nil {
		t.pollFromNowOn(s.watchErr)
	}
	slices.SortFunc(known, byPath)
	t.replaceFolders(known, s.rules)
	if newLink := t.replaceEntries(known, found); newLink && t.notified && !slices.Contains(paths, "") {
		t.touch("") // the file's first name raised no event, and only a walk can find it
	}
	return nil
}

// replaceFolders drops the folders among known that a scan no longer entered, and keeps the rules of those that it did.
func (t *Table) replaceFolders(known []*Entry, entered map[string]*ignore.Rules) {
	for _, entry := range known {
		if !entry.Mode.IsDir() {
			continue
		}
		if _, kept := entered[entry.Path]; !kept {
			delete(t.rules, entry.Path)
			t.watcher.Remove(entry.Path)
		}
	}
	maps.Copy(t.rules, entered)
}

// replaceEntries publishes the differences, and reports whether a file has gained a second name.
func (t *Table) replaceEntries(known, found []*Entry) (newLink bool) {
	var edits [classes][]edit
	for before, after := range pair(known, found) {
		if before != nil && after != nil && t.unchanged(before, after) {
			continue
		}
		if before != nil {
			delete(t.linked, before.Path)
			if after == nil || after.class != before.class {
				edits[before.class] = append(edits[before.class], edit{path: before.Path})
			}
		}
		if after != nil {
			edits[after.class] = append(edits[after.class], edit{after.Path, after})
			newLink = t.adopt(after) && (before == nil || !before.linked) || newLink
		}
	}
	if slices.ContainsFunc(edits[:], func(e []edit) bool { return len(e) > 0 }) {
		next := &Snapshot{folder: t.folder, generation: t.current.generation + 1}
		for c := range next.lists {
			next.lists[c] = t.current.lists[c].with(edits[c])
		}
		t.current = next
	}
	return newLink && len(t.linked) <= maxLinked
}

// adopt prepares to notice the changes to a new entry that no event will report. It returns whether the entry is hard-linked.
func (t *Table) adopt(entry *Entry) bool {
	if entry.class == ignored || t.options.PrivateOnly {
		entry.unsettled = false // nothing depends on its content
		return false
	}
	if entry.unsettled && (!t.notified || entry.linked) {
		t.folder.term(entry, nil) // for unchanged to compare with
	}
	if entry.linked {
		t.linked[entry.Path] = struct{}{}
	}
	return entry.linked
}

// unchanged reports whether two looks at one path saw the same file with the same content.
func (t *Table) unchanged(before, after *Entry) bool {
	if before.class != after.class || before.Mode != after.Mode || before.Stamp != after.Stamp {
		return false
	}
	if !before.unsettled {
		return true
	}
	settled, term := after.Settled(time.Now()), before.term.Load()
	if term == nil || before.Size > maxHashedSize || *term != t.folder.term(after, nil) {
		return false
	}
	before.unsettled = !settled
	return true
}
