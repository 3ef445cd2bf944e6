package acp

import (
	"github.com/coder/acp-go-sdk"

	"tenon/internal/settings"
)

// serverSettings gives the editor's MCP servers the form of the mcp setting.
func serverSettings(servers []acp.McpServer) map[string]any {
	all := map[string]any{}
	add := func(name string, server map[string]any) { all[settings.MCPServerName(name)] = server }
	for _, server := range servers {
		pairs := map[string]string{}
		if stdio := server.Stdio; stdio != nil {
			for _, variable := range stdio.Env {
				pairs[variable.Name] = variable.Value
			}
			args := append([]string{}, stdio.Args...) // never null
			add(stdio.Name, map[string]any{"command": stdio.Command, "args": args, "env": pairs})
		} else if web := server.Http; web != nil {
			for _, header := range web.Headers {
				pairs[header.Name] = header.Value
			}
			add(web.Name, map[string]any{"url": web.Url, "headers": pairs})
		}
	}
	return all
}
