package shadow

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"tenon/internal/shadow/folders"
	"tenon/internal/words"
	"tenon/workspace"
)

// archiveExtensions mark the files that a command may have packed deleted ones into.
var archiveExtensions = strings.Fields(".tar .tgz .gz .bz2 .xz .zst .zip .7z .cpio")

// settleMoves keeps a command from staging half of a move: the deletion of a file that went to a place which isn't
// staged. If that place is only ignored it is staged too. Otherwise the file stays where it was.
func (r *leasedRun) settleMoves(outcome *Outcome) {
	if !slices.ContainsFunc(outcome.Writes, func(write workspace.Content) bool {
		return write.Type != workspace.Regular
	}) {
		return
	}
	deleted := r.deletedBy(outcome.Writes)
	if len(deleted) == 0 {
		return
	}
	stays := map[string]bool{}
	var whole []string
	var budget Budget
	targets := r.targetsOf(deleted)
	for _, name := range deleted {
		target, moved := targets[name]
		if !moved {
			stays[name] = len(outcome.AboveRoot) > 0 // what was written there is gone, so it can't be compared
			continue
		}
		content, stageable := r.readTarget(target, &budget)
		if stays[name] = !stageable; !stageable {
			continue
		}
		whole = append(whole, name+" to "+content.Path)
		if !slices.ContainsFunc(outcome.Writes, func(write workspace.Content) bool { return write.Path == content.Path }) {
			outcome.Writes = append(outcome.Writes, content)
		}
	}
	if len(whole) > 0 {
		outcome.Notes = append(outcome.Notes,
			"Both ends of a move were staged, although git ignores where it leads: "+words.Some(whole, 5)+".")
	}
	if maps.DeleteFunc(stays, func(_ string, stays bool) bool { return !stays }); len(stays) == 0 {
		return
	}
	outcome.Writes = r.shown.without(outcome.Writes, stays)
	outcome.Doubt = cmp.Or(outcome.Doubt, "it moved files in a way that can't be staged")
	outcome.Notes = append(outcome.Notes, fmt.Sprintf("Neither end of a move was staged, and the next command will "+
		"find these in place: %s. They seem to have gone where nothing can be staged: outside the workspace's root, or "+
		"to a temp, private or dependency path. If you meant to delete them, use the delete tool.",
		words.Some(slices.Sorted(maps.Keys(stays)), 5)))
}

// deletedBy lists the files that the writes delete, except those whose content they also put in a new place.
func (r *leasedRun) deletedBy(writes []workspace.Content) (deleted []string) {
	changes := r.shown.changes(writes)
	written := map[int64][][]byte{}
	for _, change := range changes {
		if size := int64(len(change.Data)); size > 0 {
			written[size] = append(written[size], change.Data)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if changes[name].Type != workspace.Missing {
			continue
		}
		if alike := written[r.shown.size(name)]; alike != nil {
			data := r.shown.read(name).Data
			if slices.ContainsFunc(alike, func(other []byte) bool { return bytes.Equal(data, other) }) {
				continue
			}
		}
		deleted = append(deleted, name)
	}
	return deleted
}

// targetsOf finds the leftovers of this run that deleted files may have become: one with the same content, one whose
// name adds a suffix, as in notes.txt.bak and notes.txt.gz, or else any archive.
func (r *leasedRun) targetsOf(deleted []string) map[string]Leftover {
	bySize, isDeleted := map[int64][]string{}, map[string]bool{}
	for _, name := range deleted {
		size := r.shown.size(name)
		bySize[size], isDeleted[name] = append(bySize[size], name), true
	}
	targets, taken := map[string]Leftover{}, map[Leftover]bool{}
	var archive Leftover
	for leftover := range r.lease.Shadow.Leftovers(r.inputs.Began) {
		info, err := os.Lstat(leftover.File)
		if err != nil || !info.Mode().IsRegular() && info.Mode()&os.ModeSymlink == 0 {
			continue
		}
		inRoot, _ := r.inputs.ToRoot(leftover.Name)
		if stem := strings.TrimSuffix(strings.TrimSuffix(inRoot, "~"), path.Ext(inRoot)); isDeleted[stem] {
			targets[stem], taken[leftover] = leftover, true
			continue
		}
		var data []byte
		for _, name := range bySize[info.Size()] {
			// Among files with equal content, and for an empty one, only the name tells which went where.
			earlier, found := targets[name]
			isNamesake := path.Base(name) == path.Base(leftover.Name)
			if found && (!isNamesake || resemblance(name, earlier.Name) >= resemblance(name, leftover.Name)) ||
				!isNamesake && (info.Size() == 0 || taken[leftover]) {
				continue
			}
			if data == nil {
				data = readLeftover(leftover).Data
			}
			if bytes.Equal(data, r.shown.read(name).Data) {
				targets[name], taken[leftover] = leftover, true
			}
		}
		if slices.Contains(archiveExtensions, path.Ext(leftover.Name)) && !isInDependency(leftover.Name) &&
			!leftover.InCache {
			archive = leftover
		}
	}
	for _, name := range deleted {
		if _, found := targets[name]; !found && archive.Name != "" && !taken[archive] {
			targets[name] = archive
		}
	}
	return targets
}

// resemblance is the length of the ending that two paths share.
func resemblance(a, b string) (shared int) {
	for shared < min(len(a), len(b)) && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	return shared
}

// readTarget returns the end of a move as a write, if it can be staged.
func (r *leasedRun) readTarget(target Leftover, budget *Budget) (content workspace.Content, stageable bool) {
	name, inRoot := r.inputs.ToRoot(target.Name)
	if path.IsAbs(target.Name) || !inRoot || isInDependency(name) || r.inputs.Workspace.Private(name) {
		return content, false
	}
	if info, err := os.Lstat(target.File); err != nil || budget.Admit(info.Size()) != nil {
		return content, false
	}
	content = readLeftover(target)
	content.Path = name
	return content, isLeaf(content)
}

func isInDependency(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == ".git" || IsDependencyName(part)
	})
}

// readLeftover returns a file or a link. Anything else, and what is too large to stage, is Missing.
func readLeftover(leftover Leftover) workspace.Content {
	if target, err := os.Readlink(leftover.File); err == nil {
		return workspace.Content{Type: workspace.Symlink, Data: []byte(target)}
	}
	file, info, err := folders.OpenRegular(leftover.File)
	if err != nil {
		return workspace.Content{}
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, workspace.MaxTextBytes+1))
	if err != nil || len(data) > workspace.MaxTextBytes {
		return workspace.Content{}
	}
	return workspace.Content{Type: workspace.Regular, Mode: info.Mode().Perm(), Data: data}
}
