package gittool

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/approval"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/tools/internal/tool"
)

// plainName rules out an option, a URL, and a refspec that forces or deletes.
var plainName = regexp.MustCompile(`^[^-+:\s\x00][^:*\s\x00]*$`)

// add leaves out the private files that a folder or a pattern would bring in.
func (c *call) add(ctx context.Context) (tool.Result, error) {
	changed, err := c.repository.status(ctx, "all", c.paths)
	if err != nil {
		return tool.Result{}, err
	}
	excluded, notes := c.excludePrivate(slices.Concat(changed.Modified, changed.Untracked), "it is left out")
	result, err := c.live(ctx, "", slices.Concat([]string{"add", "--"}, c.paths, excluded))
	result.Text = notes + result.Text
	return result, err
}

func (c *call) commit(ctx context.Context) (tool.Result, error) {
	if c.nothingToCommit(ctx) {
		return tool.Result{Text: "Nothing to commit: no change is staged in git. Use add first." + c.footnote(ctx)}, nil
	}
	return c.live(ctx, "", []string{"commit", "-m", c.args.Message})
}

// nothingToCommit is false when in doubt, which leaves the answer to git commit.
func (c *call) nothingToCommit(ctx context.Context) bool {
	_, differs := c.repository.look(ctx, "diff", "--cached", "--quiet", "--no-relative", "--no-ext-diff",
		"--no-textconv", ignoreDirtySubmodules)
	_, merging := c.repository.look(ctx, "rev-parse", "--quiet", "--verify", "MERGE_HEAD")
	return differs == nil && errors.Is(merging, errNo)
}

func (c *call) push(ctx context.Context) (tool.Result, error) {
	args := []string{"push"}
	if c.args.Force {
		args = append(args, "--force-with-lease")
	}
	if c.args.Remote != "" || c.args.Branch != "" {
		args = append(args, c.remote(ctx))
	}
	if c.args.Branch != "" {
		args = append(args, c.args.Branch)
	}
	return c.live(ctx, "A push publishes your commits and can't be undone, so it asks every time.", args)
}

// remote is the one that was named, or else the one that git would push the named branch to.
func (c *call) remote(ctx context.Context) string {
	if c.args.Remote != "" {
		return c.args.Remote
	}
	for _, key := range []string{"branch." + c.args.Branch + ".pushRemote", "remote.pushDefault", "branch." + c.args.Branch + ".remote"} {
		value, _ := c.repository.look(ctx, "config", "--get", key) // an unset key is an error too
		if value = strings.TrimSpace(value); plainName.MatchString(value) {
			return value
		}
	}
	return "origin"
}

// live runs git as the person would, hooks and all, once they have approved it.
func (c *call) live(ctx context.Context, alwaysAsk string, args []string) (tool.Result, error) {
	line := "git " + policy.Quote(args...)
	request := approval.Request{
		Command: line, Where: policy.Live, TaskID: c.TaskID, Approved: c.Approved, AlwaysAsk: alwaysAsk,
		Note: c.unseenEdits(ctx),
	}
	if err := c.Gate.Command(ctx, request); err != nil {
		return tool.Result{}, err
	}
	return c.Live(ctx, c.Request, line, runner.CredentialVariables...), nil
}
