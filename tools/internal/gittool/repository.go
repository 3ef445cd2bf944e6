package gittool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tenon/internal/gitrepo"
	"tenon/internal/runner"
	"tenon/workspace"
)

const lookTimeout = time.Minute

// lookConfig also keeps the output plain.
var lookConfig = slices.Concat(gitrepo.InertForLooks, []string{"core.quotePath=false", "color.ui=false"})

// inertEnv stops a partial clone from fetching, which runs the repository's transport commands.
var inertEnv = []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}

// Repository looks at the git repository around a workspace, and runs none of its code.
type Repository struct {
	root   string
	env    []string
	config []string
	// prefix is the root as seen from the top of the work tree: "" or "dir/".
	prefix string
	// depth counts the submodules that it lies in.
	depth int
}

// At is the repository that holds root, which need not exist.
func At(root string, env []string) Repository {
	for _, pair := range inertEnv {
		name, value, _ := strings.Cut(pair, "=")
		env = runner.Setenv(env, name, value)
	}
	return Repository{root: root, env: env, config: lookConfig}
}

// Tracked lists the files that git tracks, relative to the root.
func (r Repository) Tracked(ctx context.Context) ([]string, error) {
	output, err := r.look(ctx, "ls-files", "-z", "--cached")
	return fields(output), err
}

// OwnSettings names the settings that come from the repository, and not from the person or the system.
func (r Repository) OwnSettings(ctx context.Context) (names []string) {
	output, _ := r.look(ctx, "config", "-z", "--list", "--name-only", "--show-scope") // where this fails, so does any other look
	for pair := range slices.Chunk(fields(output), 2) {
		if pair[0] == "local" || pair[0] == "worktree" {
			names = append(names, pair[len(pair)-1])
		}
	}
	return names
}

// open readies the repository for commands that read its work tree, which would run the repository's filters.
func (r Repository) open(ctx context.Context) (Repository, error) {
	output, err := r.look(ctx, "rev-parse", "--is-inside-work-tree", "--show-prefix")
	if err != nil {
		return r, err
	}
	prefix, inside := strings.CutPrefix(output, "true\n")
	if !inside {
		return r, workspace.Errorf(workspace.Failed,
			"The project is not in its repository's work tree. Look at core.worktree and core.bare in .git/config.")
	}
	r.prefix = strings.TrimSuffix(prefix, "\n")
	keys, err := r.look(ctx, "config", "-z", "--list", "--name-only")
	if err != nil {
		return r, err
	}
	r.config = slices.Clone(r.config)
	for _, key := range fields(keys) {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") { // -c would split the name there, and leave the filter on
			return r, workspace.Errorf(workspace.Failed,
				"The repository's setting %q can't be turned off, so looking would run its code. Rename that filter.",
				key)
		}
		r.config = append(r.config, key+"=")
	}
	return r, nil
}

// look runs git and returns all that it prints.
func (r Repository) look(ctx context.Context, args ...string) (string, error) {
	var output strings.Builder
	err := r.run(ctx, runner.Command{Args: args, Stdout: &output})
	return output.String(), err
}

// errNo is how git answers no to a --quiet question.
var errNo = errors.New("git answered no")

// run runs git with the command's Args and Stdout.
func (r Repository) run(ctx context.Context, command runner.Command) error {
	action := command.Args[0]
	args := []string{"git", "--no-pager"}
	for _, setting := range r.config {
		args = append(args, "-c", setting)
	}
	var stderr bytes.Buffer
	command.Args, command.Stderr = append(args, command.Args...), &stderr
	command.Dir, command.Env, command.Timeout = r.root, r.env, lookTimeout
	exit, err := runner.Run(ctx, command)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("git %s was stopped: %w", action, ctx.Err())
	case err != nil:
		return workspace.Errorf(workspace.Failed,
			"git could not start: %w. Install it, or add it to the editor's PATH.", err)
	case exit.TimedOut:
		return workspace.Errorf(workspace.Timeout, "git %s took over %v. Try it with paths.", action, lookTimeout)
	case exit.Code == 1 && stderr.Len() == 0:
		return errNo
	case exit.Code != 0:
		return workspace.Errorf(workspace.Failed, "git %s failed: %.2000s", action, bytes.TrimSpace(stderr.Bytes()))
	}
	return nil
}

// fields splits the output of -z.
func fields(output string) []string {
	return strings.FieldsFunc(output, func(c rune) bool { return c == 0 })
}
