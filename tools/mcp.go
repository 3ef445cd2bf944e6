package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"tenon/internal/mcpclient"
	"tenon/internal/settings"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// MCPServer says how to reach an MCP server, in Settings.MCPServers.
type MCPServer = settings.MCPServer

// Connect starts the MCP servers of the settings, and those of the repository's .mcp.json that the person agrees to.
// From then on List and Call have their tools. It returns a notice about each server that is left out.
func (d *Dispatcher) Connect(ctx context.Context, taskID string) (notices []string) {
	current := d.settings.Load()
	options := mcpclient.Options{
		Root: d.workspace.Root(), Environ: current.Environ, Secrets: &d.secrets, Gate: d.gate, TaskID: taskID,
		Own: current.MCPServers,
	}
	if document, err := d.workspace.View().Read(mcpclient.RepositoryFile); err == nil {
		options.Repository = document.Text
	} else if workspace.KindOf(err) != workspace.NotFound {
		notices = append(notices, fmt.Sprintf("%s is ignored: %v", mcpclient.RepositoryFile, err))
	}
	return append(notices, d.servers.Connect(ctx, options)...)
}

// tools lists Tenon's own tools, then those of the MCP servers.
func (d *Dispatcher) tools() []tool.Tool {
	all := slices.Clone(d.registry)
	offered, rest := d.servers.Tools()
	for _, t := range offered {
		all = append(all, d.mcpTool(t))
	}
	if len(rest) > 0 {
		all = append(all, d.lookupTools(rest)...)
	}
	return all
}

func (d *Dispatcher) mcpTool(t *mcpclient.Tool) tool.Tool {
	effect := tool.Stages // which a task that may only look can't use
	if t.ReadOnly {
		effect = tool.Runs
	}
	return tool.WithSchema(t.Name, t.Description, effect, t.Schema(), func(ctx context.Context, request *tool.Request, args map[string]any) Result {
		if args == nil {
			args = map[string]any{}
		}
		shown, _ := json.Marshal(args) // they came as JSON
		command := t.Name + " " + string(shown)
		if !d.gate.Outside(ctx, t.Subject(), Question{
			TaskID: request.TaskID, Command: command, Summary: "Call an MCP tool: " + command,
			Reason: `It acts outside the shadow, so no reject or undo takes it back. "Always" allows this tool with any arguments.`,
		}) {
			return tool.Failf(workspace.Denied, "The person did not approve %s, so it was not called. Go on without it.", t.Name)
		}
		output, err := t.Call(ctx, args)
		result := Result{Text: output.Text, Image: output.Image}
		if err != nil {
			result = Fail(err)
		} else if output.IsError {
			result.Kind = workspace.Failed
		}
		result.Text = d.secrets.Text(result.Text)
		return result
	})
}

// lookupTools stand for the MCP tools that are too many to describe in every request.
func (d *Dispatcher) lookupTools(rest []*mcpclient.Tool) []tool.Tool {
	type findArgs struct {
		Query string `json:"query" jsonschema:"A tool's name, or words for what it does"`
	}
	type callArgs struct {
		Name      string         `json:"name"`
		Arguments map[string]any `json:"arguments,omitempty"`
	}
	usable := func(request *tool.Request) []*mcpclient.Tool {
		return slices.DeleteFunc(slices.Clone(rest), func(t *mcpclient.Tool) bool { return request.ReadOnly && !t.ReadOnly })
	}
	find := func(_ context.Context, request *tool.Request, args findArgs) Result {
		return Result{Text: mcpclient.Search(usable(request), args.Query)}
	}
	call := func(ctx context.Context, request *tool.Request, args callArgs) Result {
		tools := usable(request)
		i := slices.IndexFunc(tools, func(t *mcpclient.Tool) bool { return t.Name == args.Name })
		if i < 0 {
			return tool.Failf(workspace.InvalidArgument, "This task has no tool named %.80q. Look one up with mcp_find.", args.Name)
		}
		inner := *request
		inner.Arguments, _ = json.Marshal(args.Arguments) // they came as JSON
		return d.mcpTool(tools[i]).Run(ctx, &inner)
	}
	return []tool.Tool{
		tool.Define("mcp_find", "Describe more tools, to use with mcp_call: "+mcpclient.Names(rest), tool.Reads, find),
		tool.Define("mcp_call", "Call a tool that mcp_find has described.", tool.Runs, call),
	}
}
