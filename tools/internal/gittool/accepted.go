package gittool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// Uncommitted returns those of the paths that differ from the latest commit, apart by whether git tracks them.
func (r Repository) Uncommitted(ctx context.Context, paths []string) (tracked, untracked []string, err error) {
	if r, err = r.open(ctx); err != nil {
		return nil, nil, err
	}
	s, err := r.status(ctx, "all", nil)
	if err != nil {
		return nil, nil, err
	}
	if len(s.Conflicted) > 0 {
		return nil, nil, workspace.Errorf(workspace.Failed, "Git has a conflict in %s. Finish that merge first.",
			s.Conflicted[0])
	}
	sorted := slices.Sorted(slices.Values(paths))
	among := func(names []string) []string {
		return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
			_, wanted := slices.BinarySearch(sorted, name)
			return !wanted
		})
	}
	return among(slices.Concat(s.Staged, s.Modified)), among(s.Untracked), nil
}

// Committed returns the bytes that the latest commit has for those of the paths that are in it.
func (r Repository) Committed(ctx context.Context, paths []string) (map[string]string, error) {
	// Only recent versions of git can be asked for a name with a line break.
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return strings.ContainsAny(path, "\r\n") })
	var names, output strings.Builder
	for _, path := range paths {
		names.WriteString("HEAD:./" + path + "\n")
	}
	err := r.run(ctx, runner.Command{
		Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: strings.NewReader(names.String()), Stdout: &output,
	})
	if err != nil {
		return nil, err
	}
	files, rest := map[string]string{}, output.String()
	for _, path := range paths {
		var heading string // the size, or the name and why there is none
		heading, rest, _ = strings.Cut(rest, "\n")
		if size, err := strconv.Atoi(heading); err == nil && size < len(rest) {
			files[path], rest = rest[:size], rest[size+1:]
		}
	}
	return files, nil
}

// commitOnly leaves the rest of git's index alone. If a hook refuses, new files become untracked again.
const commitOnly = `{ [ ! -s %[1]s/new ] || git add --intent-to-add --pathspec-from-file=%[1]s/new --pathspec-file-nul; } &&
git commit --quiet --only --cleanup=whitespace --file=%[1]s/message --pathspec-from-file=%[1]s/all --pathspec-file-nul ||
{ [ ! -s %[1]s/new ] || git rm --quiet --cached --force --pathspec-from-file=%[1]s/new --pathspec-file-nul; exit 1; }`

// Commit commits some files as they are on disk, with the person's own identity and hooks. It asks nothing, so it is
// only for their own request. The data of its result is the commit's short id.
func Commit(ctx context.Context, deps Deps, request *tool.Request, paths []string, message string) tool.Result {
	repository := deps.Repository()
	tracked, untracked, err := repository.Uncommitted(ctx, paths)
	if err != nil {
		return tool.Fail(err)
	}
	if len(tracked)+len(untracked) == 0 {
		return tool.Failf(workspace.Failed, "There is nothing to commit: git has these files as they are, or ignores them.")
	}
	// Files carry the lists, since thousands of paths don't fit on a command line.
	dir, err := os.MkdirTemp("", "tenon-commit-")
	if err != nil {
		return tool.Fail(err)
	}
	defer os.RemoveAll(dir)
	write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) }
	all := slices.Concat(tracked, untracked)
	err = errors.Join(write("message", message), write("new", literally(untracked)), write("all", literally(all)))
	if err != nil {
		return tool.Fail(err)
	}
	result := deps.Live(ctx, request, fmt.Sprintf(commitOnly, policy.Quote(dir)), runner.CredentialVariables...)
	if result.Text = deps.Secrets.Text(result.Text); !result.OK() {
		return result
	}
	id, _ := repository.look(ctx, "rev-parse", "--short", "HEAD") // the commit is made all the same
	result.Data = strings.TrimSpace(id)
	return result
}

func literally(paths []string) string {
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(":(literal)" + path + "\x00")
	}
	return list.String()
}
