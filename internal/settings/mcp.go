package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"tenon/internal/lazy"
)

// MCPServer says how to reach an MCP server: by starting Command, or at URL. ${NAME} in a value is a variable.
type MCPServer struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

var notInServerNames = lazy.Regexp(`[^A-Za-z0-9_-]+`)

// MCPServerName turns the name that another program has for a server into one that can begin a tool's name.
func MCPServerName(name string) string {
	const longest = 32
	plain := notInServerNames().ReplaceAllString(name, "-")
	return plain[max(0, len(plain)-longest):] // a long one is an address, which differs at its end
}

// ParseMCPServer checks a decoded JSON or TOML table. Its error follows the server's name, and repeats no value.
func ParseMCPServer(name string, raw any) (server MCPServer, _ error) {
	table, isTable := raw.(map[string]any)
	switch {
	case name == "" || name != MCPServerName(name):
		return server, errors.New("must be named with at most 32 letters, digits, dashes and underscores")
	case !isTable:
		return server, errors.New("must be a table with a command or a url")
	}
	for _, field := range slices.Sorted(maps.Keys(table)) {
		var err error
		switch value := table[field]; field {
		case "command":
			server.Command, err = path(value)
		case "args":
			server.Args, err = list(text)(value)
		case "env":
			server.Env, err = textTable(value)
		case "url":
			server.URL, err = nonBlank(value)
		case "headers":
			server.Headers, err = textTable(value)
		case "type": // other programs' files have it
			_, err = oneOf("stdio", "http", "streamable-http")(value)
		default:
			err = errors.New("is none of command, args, env, url and headers")
		}
		if err != nil {
			return server, fmt.Errorf("has a field %.40q that %w", field, err)
		}
	}
	if (server.Command == "") == (server.URL == "") {
		return server, errors.New("must have either a command or a url")
	}
	return server, nil
}

func textTable(raw any) (map[string]string, error) {
	table, isTable := raw.(map[string]any)
	values := map[string]string{}
	for name, value := range table {
		var isText bool
		values[name], isText = value.(string)
		isTable = isTable && isText
	}
	if !isTable && !isEmpty(raw) {
		return nil, errors.New("must be a table of names and strings")
	}
	return values, nil
}

func mcpEntry(name string) key {
	parse := func(raw any) (any, error) { return ParseMCPServer(name, raw) }
	return key{mcpKey + "." + name, parse, func(v *Values, server any) {
		if v.MCPServers == nil {
			v.MCPServers = map[string]MCPServer{}
		}
		v.MCPServers[name] = server.(MCPServer)
	}}
}
