// Package gittool is the git tool, and Tenon's own looks at a repository.
package gittool

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"tenon/internal/approval"
	"tenon/internal/redact"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// Deps are what the git tool needs.
type Deps struct {
	Gate    *approval.Gate
	Secrets *redact.Secrets
	// Live runs an approved line on the real tree, passing on the named variables.
	Live func(ctx context.Context, request *tool.Request, line string, passEnv ...string) tool.Result
	// Repository gives the workspace's repository, for looking.
	Repository func() Repository
}

type arguments struct {
	Action  string   `json:"action" enum:"status,diff,log,add,commit,push"`
	Paths   []string `json:"paths,omitempty"`
	Message string   `json:"message,omitempty"`
	Remote  string   `json:"remote,omitempty"`
	Branch  string   `json:"branch,omitempty"`
	Force   bool     `json:"force,omitempty"`
	Limit   int      `json:"limit,omitempty" jsonschema:"For log"`
}

const description = "Git on the person's real files, without your staged edits. Use add, commit and push " +
	"only when asked to."

// call is one use of the tool.
type call struct {
	Deps
	*tool.Request
	args       arguments
	repository Repository
	// paths are args.Paths as pathspecs relative to the root.
	paths []string
}

var actions = map[string]func(*call, context.Context) (tool.Result, error){
	"status": (*call).status, "diff": (*call).diff, "log": (*call).log,
	"add": (*call).add, "commit": (*call).commit, "push": (*call).push,
}

// Tool makes the git tool.
func Tool(deps Deps) tool.Tool {
	return tool.Define("git", description, tool.Runs,
		func(ctx context.Context, request *tool.Request, args arguments) tool.Result {
			result, err := (&call{Deps: deps, Request: request, args: args}).do(ctx)
			if err != nil {
				result = tool.Fail(err)
			}
			result.Text = deps.Secrets.Text(result.Text)
			return result
		})
}

func (c *call) do(ctx context.Context) (result tool.Result, err error) {
	if err := c.validate(); err != nil {
		return result, err
	}
	for _, given := range c.args.Paths {
		spec, err := c.pathspec(given)
		if err != nil {
			return result, err
		}
		c.paths = append(c.paths, spec)
	}
	if c.repository, err = c.Repository().open(ctx); err != nil {
		return result, err
	}
	return actions[c.args.Action](c, ctx)
}

func (c *call) validate() error {
	args := c.args
	problem := ""
	switch {
	case c.ReadOnly && (args.Action == "add" || args.Action == "commit" || args.Action == "push"):
		return workspace.Errorf(workspace.Denied, "git %s changes the repository, and this task may only look.",
			args.Action)
	case args.Action == "add" && len(args.Paths) == 0:
		problem = `it needs paths, such as ["."]`
	case args.Action == "commit" && strings.TrimSpace(args.Message) == "":
		problem = "it needs a message"
	case (args.Action == "commit" || args.Action == "push") && len(args.Paths) > 0:
		problem = "it takes no paths. Add them first, then call it without"
	case strings.ContainsRune(args.Message+strings.Join(args.Paths, ""), 0):
		problem = "an argument holds a NUL"
	case args.Limit < 0:
		problem = "limit must be positive"
	case args.Remote != "" && !plainName.MatchString(args.Remote):
		problem = fmt.Sprintf("%.60q is not the name of a remote", args.Remote)
	case args.Branch != "" && !plainName.MatchString(args.Branch):
		problem = fmt.Sprintf("%.60q is not the name of a branch", args.Branch)
	default:
		return nil
	}
	return workspace.Errorf(workspace.InvalidArgument, "git %s did nothing: %s.", args.Action, problem)
}

// pathspec checks a path and spells it for git. A link stays a link, since that is what git stores.
func (c *call) pathspec(given string) (string, error) {
	if given == "" {
		return "", workspace.Errorf(workspace.InvalidArgument,
			`One of the paths is empty. Use "." for the whole project.`)
	}
	name := path.Clean(given)
	if name == "." || name == c.Workspace.Root() {
		return ".", nil
	}
	dir, err := c.Workspace.Resolve(path.Dir(name))
	if err != nil {
		return "", err
	}
	if name = path.Join(dir, path.Base(name)); !filepath.IsLocal(name) || c.Workspace.Private(name) {
		return "", workspace.Errorf(workspace.Permission,
			"%s is private or outside the project, so git %s did nothing.", given, c.args.Action)
	}
	// A name such as app/[id].tsx means that file if there is one, and is a pattern otherwise.
	if _, err := c.Workspace.View().Stat(name); name[0] == ':' || err == nil && strings.ContainsAny(name, `*?[\`) {
		return ":(literal)" + name, nil
	}
	return name, nil
}

// excludePrivate gives a pathspec that leaves out each private file among names, and a line on what follows from that.
func (c *call) excludePrivate(names []string, consequence string) (pathspecs []string, notes string) {
	for _, name := range names {
		if c.Workspace.Private(name) {
			pathspecs = append(pathspecs, ":(exclude,literal)"+name)
			notes += fmt.Sprintf("[%s is private, so %s.]\n", name, consequence)
		}
	}
	return pathspecs, notes
}

// unseenEdits names the pending hunks and unsaved buffers, which a person may expect a commit to hold.
func (c *call) unseenEdits(ctx context.Context) string {
	var notes []string
	hunks := 0
	for _, changeset := range c.Workspace.Changesets(ctx) {
		hunks += changeset.Hunks
	}
	if hunks > 0 {
		notes = append(notes, fmt.Sprintf("Pending hunks (%d) have not been applied, so git doesn't see them.", hunks))
	}
	if unsaved := c.Workspace.Unsaved(); len(unsaved) > 0 {
		notes = append(notes,
			fmt.Sprintf("Git doesn't see the unsaved changes in %.300s.", strings.Join(unsaved, ", ")))
	}
	return strings.Join(notes, " ")
}
