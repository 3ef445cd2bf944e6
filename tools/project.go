package tools

import (
	"context"
	"time"

	"tenon/internal/environ"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/toolchain"
	"tenon/internal/toolchain/libraries"
	"tenon/tools/internal/gittool"
	"tenon/workspace"
)

// probeTimeout is how long a task's start waits for git on a huge repository.
const probeTimeout = 2 * time.Second

// CheckCommand is the command that tests the project: the person's choice, else what its files suggest, else "".
func (d *Dispatcher) CheckCommand(view *workspace.View) string {
	if check := d.settings.Load().Check; check != nil {
		return *check
	}
	return toolchain.Detect(toolchain.In(view), d.commandEnv())
}

// ScriptCommand is the line that runs a package.json script or a make target.
func (d *Dispatcher) ScriptCommand(view *workspace.View, name string) (string, error) {
	return toolchain.ScriptCommand(toolchain.In(view), name)
}

// IsInstall reports whether a shell line installs dependencies, and so needs the network.
func IsInstall(command string) bool {
	return policy.Parse(command).IsInstall()
}

// Probe describes the system, the toolchains, the git state and the layout in a few lines for a model.
func (d *Dispatcher) Probe(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	git := make(chan string, 1)
	go func() { git <- d.repository().Describe(ctx) }()
	files := toolchain.In(d.workspace.View())
	text := toolchain.Probe(ctx, files, d.lookingEnv())
	if state := <-git; state != "" {
		text += "\nGit: " + state
	}
	d.openLibraries()
	if dirs := libraries.Own(d.workspace.Root(), d.commandEnv().Get, toolchain.Languages(files)); len(dirs) > 0 {
		text += "\n" + describeLibraries(dirs)
	}
	return text
}

// Tracked lists the files that git tracks, for workspace.Options.Tracked.
func (d *Dispatcher) Tracked(ctx context.Context) ([]string, error) {
	return d.repository().Tracked(ctx)
}

func (d *Dispatcher) repository() gittool.Repository {
	return gittool.At(d.workspace.Root(), d.lookingEnv())
}

func (d *Dispatcher) gitSettings(ctx context.Context, dir string) []string {
	return gittool.At(dir, d.lookingEnv()).OwnSettings(ctx)
}

// commandEnv is what a command's environment starts from.
func (d *Dispatcher) commandEnv() environ.Env {
	settings := d.settings.Load()
	return runner.EnvironmentOf(settings.Environ, settings.PassEnv, settings.Env)
}

// lookingEnv is for programs that run unasked.
func (d *Dispatcher) lookingEnv() []string {
	git := []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES"}
	env := runner.EnvironmentOf(d.settings.Load().Environ, git, nil)
	return runner.Setenv(env, "PATH", runner.PathOutside(env, d.workspace.Top()))
}
