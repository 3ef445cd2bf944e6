package shadowrun

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/gitrepo"
	"tenon/internal/policy"
	"tenon/internal/runner"
)

// A confined copy runs `git diff` and its like unasked, so those must not run a program that the repository names.

func (c *Command) looksWithGitUnasked() bool {
	return c.choice.Where() == policy.ConfinedCopy && policy.Parse(c.Line).LooksWithGit()
}

// gitRunsPrograms reports whether a repository in which the line looks has settings of its own that name a program.
func (r *Runner) gitRunsPrograms(ctx context.Context, c *Command) bool {
	folders := policy.Parse(c.Line).Folders(policy.Place{Root: r.Workspace.Root(), Cwd: c.Cwd})
	return slices.ContainsFunc(folders, func(dir string) bool {
		return slices.ContainsFunc(r.GitSettings(ctx, dir), gitrepo.RunsProgram)
	})
}

func withInertGit(env []string) []string {
	count := 0
	_, _ = fmt.Sscan(runner.Getenv(env, "GIT_CONFIG_COUNT"), &count) // usually unset
	for _, setting := range gitrepo.Inert {
		name, value, _ := strings.Cut(setting, "=")
		env = runner.Setenv(env, fmt.Sprint("GIT_CONFIG_KEY_", count), name)
		env = runner.Setenv(env, fmt.Sprint("GIT_CONFIG_VALUE_", count), value)
		count++
	}
	return runner.Setenv(env, "GIT_CONFIG_COUNT", fmt.Sprint(count))
}
