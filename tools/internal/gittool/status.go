package gittool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// status is the data of the status action. Its paths are relative to the root.
type status struct {
	// Branch is "HEAD" when none is checked out.
	Branch     string   `json:"branch"`
	Upstream   string   `json:"upstream,omitempty"`
	Ahead      int      `json:"ahead,omitempty"`
	Behind     int      `json:"behind,omitempty"`
	Staged     []string `json:"staged"`
	Modified   []string `json:"modified"`
	Untracked  []string `json:"untracked"`
	Conflicted []string `json:"conflicted,omitempty"`
}

// ignoreDirtySubmodules keeps git out of submodules' work trees, where their own filters would run.
const ignoreDirtySubmodules = "--ignore-submodules=dirty"

// status reports on paths. Untracked is "all" to list each file, or "normal" to list a new folder as one entry.
func (r Repository) status(ctx context.Context, untracked string, paths []string) (status, error) {
	args := []string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-renames", ignoreDirtySubmodules,
		"--untracked-files=" + untracked, "--",
	}
	output, err := r.look(ctx, append(args, paths...)...)
	s := parseStatus(output, r.prefix)
	if err != nil {
		return s, err
	}
	untouched := r.untouchedLFS(ctx)
	s.Modified = slices.DeleteFunc(s.Modified, func(path string) bool { return slices.Contains(untouched, path) })
	s.Modified = append(s.Modified, r.changedSubmodules(ctx, paths)...)
	slices.Sort(s.Modified)
	s.Modified = slices.Compact(s.Modified)
	return s, nil
}

// fieldsBeforePath is how many fields come between each kind of entry's letter and its path.
var fieldsBeforePath = map[string]int{"?": 0, "1": 7, "u": 9}

func parseStatus(output, prefix string) status {
	s := status{Staged: []string{}, Modified: []string{}, Untracked: []string{}}
	for _, entry := range fields(output) {
		kind, rest, _ := strings.Cut(entry, " ")
		if kind == "#" {
			s.readHeader(rest)
		}
		before, known := fieldsBeforePath[kind]
		parts := strings.SplitN(rest, " ", before+1)
		if !known || len(parts) <= before {
			continue
		}
		switch path := cmp.Or(strings.TrimPrefix(parts[before], prefix), "."); kind {
		case "?":
			s.Untracked = append(s.Untracked, path)
		case "u":
			s.Conflicted, s.Modified = append(s.Conflicted, path), append(s.Modified, path)
		default:
			if !strings.HasPrefix(parts[0], ".") {
				s.Staged = append(s.Staged, path)
			}
			if !strings.HasSuffix(parts[0], ".") {
				s.Modified = append(s.Modified, path)
			}
		}
	}
	return s
}

func (s *status) readHeader(header string) {
	switch name, value, _ := strings.Cut(header, " "); name {
	case "branch.head":
		s.Branch = strings.Replace(value, "(detached)", "HEAD", 1)
	case "branch.upstream":
		s.Upstream = value
	case "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind) // "+? -?" leaves them at zero
	}
}

// describe lists at most most paths of each kind.
func (s status) describe(most int) string {
	lines := []string{"On branch " + s.Branch + "."}
	if s.Branch == "HEAD" {
		lines[0] = "On no branch (detached HEAD)."
	} else if s.Ahead+s.Behind > 0 {
		lines[0] = fmt.Sprintf("On branch %s, %d ahead of and %d behind %s.", s.Branch, s.Ahead, s.Behind, s.Upstream)
	}
	add := func(label string, paths []string) {
		if extra := len(paths) - most; extra > 0 {
			paths = append(paths[:most:most], fmt.Sprintf("and %d more (give git status paths to see them)", extra))
		}
		if len(paths) > 0 {
			lines = append(lines, label+": "+strings.Join(paths, ", "))
		}
	}
	add("Unmerged", s.Conflicted)
	add("Staged in git", s.Staged)
	add("Modified", s.Modified)
	add("Untracked", s.Untracked)
	if len(lines) == 1 {
		lines = append(lines, "The work tree is clean.")
	}
	return strings.Join(lines, "\n")
}

// Describe gives the branch and the changed files in a few lines, or "" if git can't.
func (r Repository) Describe(ctx context.Context) string {
	r, err := r.open(ctx)
	if err != nil {
		return ""
	}
	s, err := r.status(ctx, "normal", []string{"."})
	if err != nil {
		return ""
	}
	return s.describe(10)
}
