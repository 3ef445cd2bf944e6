package shelltools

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

func (c *command) looksWithGitUnasked() bool {
	return c.choice.Where() == policy.ConfinedCopy && c.parsed.LooksWithGit()
}

// gitRunsPrograms reports whether a repository in which the line looks has settings of its own that name a program.
func (c *command) gitRunsPrograms(ctx context.Context) bool {
	return slices.ContainsFunc(c.parsed.Folders(policy.Place{Root: c.Workspace.Root(), Cwd: c.cwd}), func(dir string) bool {
		return slices.ContainsFunc(c.GitSettings(ctx, dir), gitrepo.RunsProgram)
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
