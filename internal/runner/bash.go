package runner

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tenon/internal/paths"
)

// ShellOf is Shell with the bash that Bash picks.
func ShellOf(line string, env []string, project string) []string {
	args := Shell(line)
	args[0] = Bash(env, project)
	return args
}

// Bash is the newest of the system's bash and those on the PATH of env. The one that comes with macOS is too old for
// much of what a model writes. One in the project's folder doesn't count, since a repository could supply it.
func Bash(env []string, project string) string {
	inProject := func(name string) bool { return project != "" && paths.Contains(project, name) }
	best := Shell("")[0]
	system, _ := filepath.EvalSymlinks(best) // there may be none
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		program := filepath.Join(dir, "bash")
		if !filepath.IsAbs(dir) || !isProgram(program) {
			continue
		}
		real, err := filepath.EvalSymlinks(program)
		realDir, dirErr := filepath.EvalSymlinks(dir)
		if err != nil || dirErr != nil || real == system || inProject(dir) || inProject(realDir) || inProject(real) {
			continue
		}
		if slices.Compare(versionNumbers(BashVersion(real)), versionNumbers(BashVersion(best))) > 0 {
			best = real
		}
	}
	return best
}

var (
	// bashVersions maps a program to a func() string that asks it once.
	bashVersions sync.Map
	bashVersion  = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

// BashVersion is a version such as "5.2.15", or "" if the program doesn't say.
func BashVersion(program string) string {
	ask, _ := bashVersions.LoadOrStore(program, sync.OnceValue(func() string {
		var output strings.Builder
		command := Command{Args: []string{program, "--version"}, Dir: "/", Stdout: &output, Timeout: 5 * time.Second}
		_, _ = Run(context.Background(), command) // one that can't run has no version
		return bashVersion.FindString(output.String())
	}))
	return ask.(func() string)()
}

func versionNumbers(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // "" is older than any
		numbers = append(numbers, n)
	}
	return numbers
}
