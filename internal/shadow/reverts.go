package shadow

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"tenon/internal/words"
	"tenon/workspace"
)

// revert is a file in which git has thrown away the person's uncommitted work. Commands see it that way, so that
// git stash pop finds what it expects, but it is in no hunk.
type revert struct {
	workspace.Content
	// view and own are the changeset's version and the person's, as a command last found them.
	view, own workspace.Content
	// original is the changeset's version when git reverted it.
	original workspace.Content
}

// ownFiles is the person's files: the disk and the unsaved buffers.
func ownFiles(layout *Layout, disk *workspace.Files) *fileSet {
	return newFileSet(disk, layout.Workspace.View().Overrides())
}

// withReverts lays the reverts over a view's overrides. An edit to the changeset's version of a file ends its revert.
func (h *history) withReverts(view *fileSet, layout *Layout) []workspace.Content {
	if len(h.reverts) == 0 {
		return view.overrides
	}
	own, merged := ownFiles(layout, view.disk), maps.Clone(view.byPath)
	for name, before := range h.reverts {
		now := before
		now.view, now.own = view.read(name), own.read(name)
		if !sameContent(now.view, before.view) && sameContent(now.own, before.own) {
			delete(h.reverts, name)
			continue
		}
		h.reverts[name], merged[name] = now, now.Content
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b workspace.Content) int {
		return cmp.Compare(a.Path, b.Path)
	})
}

// StageReverts records that the person has agreed to the last outcome's Reverts, which the caller stages.
func (l *Lease) StageReverts() {
	for _, name := range l.history.offered {
		delete(l.history.reverts, name)
	}
}

const threwAway = "Git threw away the person's uncommitted work in "

// AgreeToReverts adds the Reverts to the writes, and corrects the note which says that they are not staged.
func (o *Outcome) AgreeToReverts() {
	o.Writes = append(o.Writes, o.Reverts...)
	for i, note := range o.Notes {
		if strings.HasPrefix(note, threwAway) {
			o.Notes[i] = "Git threw away some of the person's uncommitted work, and they agreed to stage that."
		}
	}
}

// settleGit takes out of an outcome's writes those with which git threw away uncommitted work, and says what became
// of the writes to .git.
func (r *leasedRun) settleGit(ctx context.Context, git gitUse, outcome *Outcome) {
	history := r.lease.history
	hadReverts := len(history.reverts) > 0
	var added []string
	if r.inputs.Mode == Capture && (git.ran || hadReverts) {
		added = r.holdReverts(ctx, git, outcome)
	}
	if hadReverts || len(added) > 0 || git.stashed {
		outcome.Doubt = cmp.Or(outcome.Doubt, "git had taken changes out of the files that it ran on")
	}
	lasts := r.inputs.Mode == Capture && (r.lease.owner() != "" || len(outcome.Writes) > 0)
	if history.offered = nil; !git.stashed { // a stash is meant to come back
		for _, name := range added {
			history.offered, outcome.Reverts = append(history.offered, name),
				append(outcome.Reverts, history.reverts[name].Content)
		}
	}
	switch {
	case len(added) > 0 && !lasts:
		outcome.Notes = append(outcome.Notes, threwAway+words.Some(added, 5)+
			". That was not staged, and the next command will see their work again.")
	case len(added) > 0:
		outcome.Notes = append(outcome.Notes, threwAway+words.Some(added, 5)+
			". That stays in this shadow: their work, and any edits staged in those files, are still in the changeset "+
			"and are what Tenon tests. Use git stash pop, or edit a file, to see it again. To run a command on the code as "+
			"it was, use without_edits.")
	case len(history.reverts) > 0:
		outcome.Notes = append(outcome.Notes,
			"In this shadow only, git's earlier revert still hides uncommitted work in "+
				words.Some(slices.Sorted(maps.Keys(history.reverts)), 5)+". What commands write there is not staged.")
	}
	outcome.Committed = git.committed && len(outcome.InGit) > 0
	switch {
	case len(outcome.InGit) == 0:
	case outcome.Committed:
		outcome.Notes = append(outcome.Notes, "This commit is not real: writes to .git never leave the shadow. "+
			"The person commits after accepting the change, or you can use the git tool.")
	case lasts:
		outcome.Notes = append(outcome.Notes, "Writes to .git stay in this shadow. The real repository is unchanged.")
	default:
		outcome.Notes = append(outcome.Notes, "Writes to .git were dropped. The real repository is unchanged.")
	}
}

// holdReverts updates the history's reverts from an outcome's writes, and returns the paths of the new ones.
func (r *leasedRun) holdReverts(ctx context.Context, git gitUse, outcome *Outcome) (added []string) {
	reverts, changes := r.lease.history.reverts, r.shown.changes(outcome.Writes)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(changes)), func(name string) bool {
		_, isReverted := reverts[name]
		return !git.ran && !isReverted
	})
	if len(names) == 0 {
		return nil
	}
	ownFiles, committed := ownFiles(r.inputs.Layout, r.inputs.Files), r.inputs.committed(ctx, names)
	unstaged := map[string]bool{}
	for _, name := range names {
		earlier, isReverted := reverts[name]
		file := versions{committed: committed[name], own: ownFiles.read(name), view: r.view.read(name),
			written: changes[name]}
		// A plain write of the committed text is a revert too, as with git show HEAD:file > file.
		isGits := isReverted || git.discarded || file.committed != nil && sameText(file.written, file.committed)
		switch {
		case isReverted && sameContent(file.written, earlier.original):
			delete(reverts, name)
			unstaged[name] = true // the person may have typed since
		case isGits && file.losesWork(), git.discarded && file.losesMode():
			if !isReverted {
				added, earlier.original = append(added, name), file.view
			}
			reverts[name] = revert{Content: file.written, view: file.view, own: file.own, original: earlier.original}
			unstaged[name] = true
		default:
			delete(reverts, name)
		}
	}
	outcome.Writes = r.shown.without(outcome.Writes, unstaged)
	return added
}

// versions are one file as it is committed (nil if it isn't), as the person has it, as the changeset has it, and as a
// command left it.
type versions struct {
	committed          []byte
	own, view, written workspace.Content
}

// losesWork reports whether the written version lacks some of the person's uncommitted changes that the view has.
func (v versions) losesWork() bool {
	switch {
	case sameText(v.own, v.committed), sameContent(v.written, v.view), sameContent(v.written, v.own):
		return false
	case sameText(v.written, v.committed), isLeaf(v.own) != isLeaf(v.written):
		return true
	}
	committed, own, view, written := lineCounts(v.committed), lineCounts(v.own.Data), lineCounts(v.view.Data),
		lineCounts(v.written.Data)
	for line, count := range own {
		if count > committed[line] && written[line] < min(count, view[line]) {
			return true
		}
	}
	for line, count := range committed {
		if own[line] < count && written[line] > max(own[line], view[line]) {
			return true
		}
	}
	return false
}

// losesMode reports whether the write takes back the person's chmod.
func (v versions) losesMode() bool {
	return isLeaf(v.own) && isLeaf(v.written) && isProgram(v.own) == isProgram(v.view) &&
		isProgram(v.own) != isProgram(v.written) && sameText(v.written, v.committed)
}

// sameText compares a file with a committed one, whose line ends git may have converted.
func sameText(content workspace.Content, committed []byte) bool {
	unix := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	return isLeaf(content) == (committed != nil) && bytes.Equal(unix(content.Data), unix(committed))
}

func lineCounts(text []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(text) {
		counts[string(bytes.TrimRight(line, "\r\n"))]++
	}
	return counts
}
