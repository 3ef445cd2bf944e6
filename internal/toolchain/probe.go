package toolchain

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"tenon/internal/lazy"

	"tenon/internal/runner"
)

const (
	versionTimeout = 2 * time.Second
	maxLayoutNames = 60
)

var (
	notablePrograms = strings.Fields("go cargo node npm pnpm yarn bun python3 python uv poetry java mvn gradle " +
		"gcc clang make cmake git curl")
	versionNumber = lazy.Regexp(`\d+\.\d+(\.\d+)?`)
)

// Probe describes the system, the project's toolchains and its layout in a few lines. It runs none of the project's
// code, given an env whose PATH leads nowhere into the project.
func Probe(ctx context.Context, files Files, env []string) string {
	p := project{files, env}
	shell := strings.TrimSpace("bash " + runner.BashVersion(runner.Bash(env, "")))
	lines := []string{fmt.Sprintf("System: %s/%s, %d CPUs; commands run in %s", runtime.GOOS, runtime.GOARCH,
		runtime.NumCPU(), shell)}
	add := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+": "+strings.Join(items, ", "))
		}
	}
	add("Toolchains", versions(ctx, used(files), env))
	add("On the PATH", slices.DeleteFunc(slices.Clone(notablePrograms), func(name string) bool { return !p.has(name) }))
	if own := p.python(); own != "python3" {
		add("The project's Python", []string{own})
	}
	add("Dependencies", p.dependencies())
	add("Formatters and linters that are installed", p.linters())
	add("Empty submodules, which only the person can fetch", emptySubmodules(files))
	add("Top level", layout(files))
	return strings.Join(lines, "\n")
}

func versions(ctx context.Context, toolchains []toolchain, env []string) []string {
	found := make([]string, len(toolchains))
	var running sync.WaitGroup
	for i, t := range toolchains {
		if t.version != "" {
			running.Go(func() { found[i] = installedVersion(ctx, strings.Fields(t.version), env) })
		}
	}
	running.Wait()
	return slices.DeleteFunc(found, func(version string) bool { return version == "" })
}

// installedVersion asks from outside the project, where no file of its can make a version manager fetch or
// run anything.
func installedVersion(ctx context.Context, args, env []string) string {
	var output strings.Builder
	env = runner.Setenv(env, "GOTOOLCHAIN", "local")
	command := runner.Command{Args: args, Dir: "/", Env: env, Stdout: &output, Timeout: versionTimeout}
	if _, err := runner.Run(ctx, command); err != nil {
		return args[0] + " (not installed)"
	}
	return strings.TrimSpace(args[0] + " " + versionNumber().FindString(output.String()))
}

func layout(files Files) []string {
	names := slices.DeleteFunc(files.Names("."), func(name string) bool {
		return strings.TrimSuffix(name, "/") == ".git"
	})
	if len(names) == 0 {
		return []string{"nothing yet"}
	}
	if extra := len(names) - maxLayoutNames; extra > 0 {
		return append(names[:maxLayoutNames], fmt.Sprintf("and %d more", extra))
	}
	return names
}
