package mcpclient

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/internal/plaintext"
	"tenon/internal/settings"
)

// RepositoryFile is where a repository names its servers, in the form that other agents read too.
const RepositoryFile = ".mcp.json"

const (
	maxRepositoryFile    = 256 << 10
	maxRepositoryServers = 16
)

// knownFields are those that Tenon reads. Other agents add their own, such as a timeout or tools to allow.
var knownFields = []string{"command", "args", "env", "url", "headers"}

// ParseRepository reads the text of RepositoryFile. It has a sentence for each part that it leaves out.
func ParseRepository(text string) (servers map[string]settings.MCPServer, problems []string) {
	listed, err := listedIn(text)
	if err != nil {
		return nil, []string{fmt.Sprintf("%s is ignored: %.300v.", RepositoryFile, err)}
	}
	servers = map[string]settings.MCPServer{}
	report := func(format string, args ...any) {
		problems = append(problems, RepositoryFile+": "+fmt.Sprintf(format, args...))
	}
	for i, written := range slices.Sorted(maps.Keys(listed)) {
		if i == maxRepositoryServers {
			report("only the first %d servers are used.", i)
			break
		}
		table, _ := listed[written].(map[string]any)
		if table["disabled"] == true || table["enabled"] == false {
			continue
		}
		// A command or a url says what the type does, which every agent spells its own way.
		if kind, _ := table["type"].(string); strings.EqualFold(kind, "sse") {
			report(`%.40q is ignored: Tenon does not speak "sse". Give its "http" url, which often ends in /mcp.`,
				written)
			continue
		}
		if unused := dropUnknown(table); len(unused) > 0 {
			report("%.40q is used without its %.200s.", written, strings.Join(unused, ", "))
		}
		name := settings.MCPServerName(written)
		server, err := settings.ParseMCPServer(name, listed[written])
		switch _, isTaken := servers[name]; {
		case err != nil:
			report("%.40q %v, so it is ignored.", written, err)
		case isTaken:
			report("%.40q is ignored: its name is too like another's.", written)
		default:
			servers[name] = server
		}
	}
	return servers, problems
}

func listedIn(text string) (map[string]any, error) {
	if len(text) > maxRepositoryFile {
		return nil, fmt.Errorf("it is larger than %d KiB", maxRepositoryFile>>10)
	}
	var file struct {
		MCPServers map[string]any
		Servers    map[string]any // as Visual Studio and VS Code write it
	}
	if err := plaintext.DecodeJSON([]byte(text), &file); err != nil {
		return nil, err
	}
	if file.MCPServers != nil {
		return file.MCPServers, nil
	}
	if file.Servers == nil {
		return nil, errors.New(`it needs an object called "mcpServers"`)
	}
	return file.Servers, nil
}

// dropUnknown leaves only the known fields that have a value, and names the others that had one.
func dropUnknown(table map[string]any) (unused []string) {
	maps.DeleteFunc(table, func(field string, value any) bool {
		return value == nil || slices.Contains([]string{"type", "disabled", "enabled", "description"}, field)
	})
	for _, field := range slices.Sorted(maps.Keys(table)) {
		if !slices.Contains(knownFields, field) {
			unused = append(unused, field)
			delete(table, field)
		}
	}
	return unused
}
