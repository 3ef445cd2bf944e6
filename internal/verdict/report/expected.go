package report

import (
	"slices"

	"tenon/internal/policy"
	"tenon/internal/toolchain"
)

// Expected reports whether a command starts a runner that says how its tests went even when all pass.
func Expected(files toolchain.Files, command, cwd string) bool {
	return slices.ContainsFunc(toolchain.Expand(files, command, cwd).Steps, func(step policy.Step) bool {
		runner := runnerOf(step)
		return runner != nil && !runner.silentIfPassed
	})
}
