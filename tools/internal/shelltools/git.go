package shelltools

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"tenon/internal/policy"
	"tenon/internal/runner"
)

// A confined copy runs `git diff` and its like unasked, so those must not run a program that the repository names.

// programSetting matches the settings through which a look at a repository runs a program, whatever inertGit says.
var programSetting = regexp.MustCompile(`^(filter\..*|diff\.(external|.*\.(textconv|command))|gpg\..*program|core\.sshcommand|remote\..*\.uploadpack|protocol\..*allow)$`)

// inertGit also keeps git from taking a folder of ordinary files, which anyone can commit or stage, for a repository.
var inertGit = [][2]string{{"core.fsmonitor", "false"}, {"safe.bareRepository", "explicit"}}

func (c *command) looksWithGitUnasked() bool {
	return c.choice.Where() == policy.ConfinedCopy && c.parsed.LooksWithGit()
}

// gitRunsPrograms reports whether a repository in which the line looks has settings of its own that name a program.
func (c *command) gitRunsPrograms(ctx context.Context) bool {
	return slices.ContainsFunc(c.parsed.Folders(policy.Place{Root: c.Workspace.Root(), Cwd: c.cwd}), func(dir string) bool {
		return slices.ContainsFunc(c.GitSettings(ctx, dir), programSetting.MatchString)
	})
}

func withInertGit(env []string) []string {
	count := 0
	_, _ = fmt.Sscan(runner.Getenv(env, "GIT_CONFIG_COUNT"), &count) // usually unset
	for _, setting := range inertGit {
		env = runner.Setenv(env, fmt.Sprint("GIT_CONFIG_KEY_", count), setting[0])
		env = runner.Setenv(env, fmt.Sprint("GIT_CONFIG_VALUE_", count), setting[1])
		count++
	}
	return runner.Setenv(env, "GIT_CONFIG_COUNT", fmt.Sprint(count))
}
