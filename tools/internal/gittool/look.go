package gittool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/runner"
	"tenon/tools/internal/tool"
)

const (
	maxStatusPaths = 200
	defaultCommits = 20
	maxCommits     = 500
	// maxSection leaves room for both halves of a diff in one result.
	maxSection = tool.MaxText/2 - 2048
)

// inertDiff makes a diff that runs no program and takes no form from the repository's settings.
var inertDiff = []string{
	"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--submodule=short", ignoreDirtySubmodules,
	"--src-prefix=a/", "--dst-prefix=b/",
}

func (c *call) status(ctx context.Context) (tool.Result, error) {
	s, err := c.repository.status(ctx, "all", c.scope())
	return tool.Result{Text: s.describe(maxStatusPaths) + c.footnote(ctx), Data: s}, err
}

func (c *call) diff(ctx context.Context) (tool.Result, error) {
	staged, err := c.diffSection(ctx, "Staged in git", c.scope(), "--cached")
	if err != nil {
		return tool.Result{}, err
	}
	scope := slices.Clone(c.scope())
	for _, path := range c.repository.untouchedLFS(ctx) {
		scope = append(scope, ":(exclude,literal)"+path)
	}
	unstaged, err := c.diffSection(ctx, "Not staged in git", scope)
	for _, path := range c.repository.changedSubmodules(ctx, c.scope()) {
		unstaged += fmt.Sprintf("[The submodule %s has uncommitted changes. Run git diff inside it to see them.]\n",
			path)
	}
	text := cmp.Or(strings.TrimSuffix(staged+unstaged, "\n"),
		"No tracked file has changed. New files show in git status.")
	return tool.Result{Text: text + c.footnote(ctx)}, err
}

// diffSection leaves out private files. Git never sees them as a side of a rename either, so no line of theirs shows.
func (c *call) diffSection(ctx context.Context, title string, scope []string, options ...string) (string, error) {
	names, err := c.repository.look(ctx,
		slices.Concat(inertDiff, options, []string{"--name-only", "--no-renames", "-z", "--"}, scope)...)
	if err != nil || names == "" {
		return "", err
	}
	excluded, notes := c.excludePrivate(fields(names), "its changes aren't shown")
	args := slices.Concat(inertDiff, options, []string{"--find-renames", "--"}, scope, excluded)
	patch := &head{}
	if err := c.repository.run(ctx, runner.Command{Args: args, Stdout: patch}); err != nil {
		return "", err
	}
	if text := notes + patch.String(); text != "" {
		return title + ":\n" + text, nil
	}
	return "", nil
}

// head keeps the start of a patch and counts the rest.
type head struct {
	kept []byte
	size int
}

func (h *head) Write(data []byte) (int, error) {
	h.kept = append(h.kept, data[:min(len(data), maxSection-len(h.kept))]...)
	h.size += len(data)
	return len(data), nil
}

// String cuts at the end of a line, so that no secret is left in a half that redaction wouldn't know.
func (h *head) String() string {
	if h.size == len(h.kept) {
		return string(h.kept)
	}
	lines := h.kept[:bytes.LastIndexByte(h.kept, '\n')+1]
	return fmt.Sprintf("%s[%d more bytes. Call diff with paths to see them.]\n", lines, h.size-len(lines))
}

func (c *call) log(ctx context.Context) (tool.Result, error) {
	if _, err := c.repository.look(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); errors.Is(err, errNo) {
		return tool.Result{Text: "There are no commits yet."}, nil
	}
	limit := min(cmp.Or(c.args.Limit, defaultCommits), maxCommits)
	args := []string{
		"log", "--no-patch", "--date=short", "--format=%h %ad %an: %s",
		fmt.Sprintf("--max-count=%d", limit), "HEAD", "--",
	}
	commits, err := c.repository.look(ctx, append(args, c.paths...)...)
	if strings.Count(commits, "\n") == limit && limit < maxCommits {
		commits += "[There may be older commits. Raise limit to see them.]"
	}
	return tool.Result{Text: cmp.Or(strings.TrimSpace(commits), "No commit touches those paths.")}, err
}

// scope is the given paths, or else the workspace, which may be only a part of the repository.
func (c *call) scope() []string {
	if len(c.paths) == 0 {
		return []string{"."}
	}
	return c.paths
}

func (c *call) footnote(ctx context.Context) string {
	if unseen := c.unseenEdits(ctx); unseen != "" {
		return "\n" + unseen
	}
	return ""
}
