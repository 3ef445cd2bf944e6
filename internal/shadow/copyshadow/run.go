package copyshadow

import (
	"context"
	"errors"
	"path"
	"slices"

	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/track"
	"tenon/workspace"
)

// run is one command in one site.
type run struct {
	*copyShadow
	inputs  *shadow.RunInputs
	site    *site
	leaks   []string // source files that name the real tree
	named   bool     // the command names the real tree in a way that could not be rewritten
	counted bool     // it is counted in copyShadow.started
	outputs []*output
	budget  shadow.Budget
}

func (r *run) Start(ctx context.Context, command runner.Command) (*runner.Process, error) {
	command.Dir = r.site.moves.Path(command.Dir)
	command.Args = slices.Clone(command.Args)
	if moves := r.movesInCommands(); moves != nil {
		for i, arg := range command.Args {
			command.Args[i] = moves.String(arg)
		}
	} else {
		r.named = slices.ContainsFunc(command.Args, func(arg string) bool {
			return r.site.moves.Mentioned([]byte(arg))
		})
	}
	command.Env = r.environment(command.Env)
	if r.seatbelt != "" {
		if err := r.wrapInSeatbelt(ctx, &command); err != nil {
			return nil, err
		}
	} else if r.confined {
		command.Confinement = r.rules(command.Env)
	}
	r.outputs = []*output{newOutput(command.Stdout, r.site.moves), newOutput(command.Stderr, r.site.moves)}
	command.Stdout, command.Stderr = r.outputs[0], r.outputs[1]
	return r.runner.Start(ctx, command)
}

func (r *run) Places() shadow.Places {
	return shadow.Places{Top: r.site.tree.Dir, Temp: r.temp, RealTemp: r.temp}
}

func (r *run) Finish(ctx context.Context) (shadow.Outcome, error) {
	for _, output := range r.outputs {
		output.flush()
	}
	outcome, err := r.collect(ctx)
	if !r.forMounting {
		r.judge(&outcome)
	}
	r.leaveSeatbelt(&outcome)
	r.site.measure()
	if r.site != r.main {
		err = errors.Join(err, r.returnFork(r.site))
	}
	return outcome, err
}

// collect sorts what the command wrote, and resets all that later commands are not to see.
func (r *run) collect(ctx context.Context) (outcome shadow.Outcome, err error) {
	if git := r.site.git; git != nil {
		for _, change := range git.Written() {
			if r.leavesInGit(git, change) {
				r.leave(git, change.Path)
			} else {
				git.Reset(change.Path)
			}
			outcome.InGit = append(outcome.InGit, path.Join(".git", change.Path))
		}
	}
	tree := r.site.tree
	changes := tree.Written()
	if len(changes) == 0 {
		return outcome, nil
	}
	sorter, err := r.inputs.Sorter(ctx, r.site.has, r.ignoreFiles(changes)...)
	if err != nil {
		for _, change := range changes {
			tree.Reset(change.Path)
		}
		return outcome, err
	}
	var deletions, writes []workspace.Content
	for _, change := range changes {
		isDir := change.After.IsDir() || !change.After.Exists() && change.Before.IsDir()
		destination := sorter.Destination(change.Path, isDir)
		if destination == shadow.ShadowOnly && r.inputs.Mode.LeavesOutput() ||
			destination == shadow.InGit && r.leavesInGit(tree, change) {
			r.leave(tree, change.Path)
		} else {
			tree.Reset(change.Path)
		}
		if destination == shadow.Staged {
			tree.Redate(change)
		}
		// A folder that has entries is implied by them, or only holds output.
		isImplied := change.After.IsDir() && (change.Before.IsDir() || !tree.IsEmpty(change.Path))
		switch name, _ := r.inputs.ToRoot(change.Path); {
		case destination == shadow.InGit && !isImplied:
			outcome.InGit = append(outcome.InGit, change.Path)
		case destination == shadow.AboveRoot && !isImplied:
			outcome.AboveRoot = append(outcome.AboveRoot, change.Path)
		case destination == shadow.Staged:
			if change.Before.Exists() && (!change.After.Exists() || change.Before.IsDir() != change.After.IsDir()) {
				deletions = append(deletions, workspace.Content{Path: name})
			}
			if !change.After.Exists() || isImplied {
				continue
			}
			if content, err := r.read(change); err != nil {
				outcome.Skipped = append(outcome.Skipped, name+": "+err.Error())
			} else {
				writes = append(writes, content)
			}
		}
	}
	outcome.Writes = append(deletions, writes...)
	r.budget.SpareSources(&outcome)
	return outcome, nil
}

// read returns what the command left at a path under the root.
func (r *run) read(change track.Change) (workspace.Content, error) {
	if err := r.budget.Admit(change.After.Size); err != nil {
		return workspace.Content{}, err
	}
	content, err := r.site.tree.Read(change, r.site.moves.Back())
	content.Path, _ = r.inputs.ToRoot(change.Path)
	return content, err
}

// ignoreFiles returns the .gitignore files among the changes, which decide the destination of the rest.
func (r *run) ignoreFiles(changes []track.Change) (files []workspace.Content) {
	for _, change := range changes {
		if _, inRoot := r.inputs.ToRoot(change.Path); inRoot && path.Base(change.Path) == ".gitignore" {
			if content, err := r.read(change); err == nil {
				files = append(files, content)
			}
		}
	}
	return files
}
