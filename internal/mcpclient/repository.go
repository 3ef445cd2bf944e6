package mcpclient

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tailscale/hujson"

	"tenon/internal/settings"
)

// RepositoryFile is where a repository names its servers, in the form that other agents read too.
const RepositoryFile = ".mcp.json"

const (
	maxRepositoryFile    = 256 << 10
	maxRepositoryServers = 16
)

// ParseRepository reads the text of RepositoryFile. It has a sentence for each part that it leaves out.
func ParseRepository(text string) (servers map[string]settings.MCPServer, problems []string) {
	if len(text) > maxRepositoryFile {
		return nil, []string{fmt.Sprintf("%s is ignored: it is larger than %d KiB.", RepositoryFile, maxRepositoryFile>>10)}
	}
	var file struct {
		Servers map[string]any `json:"mcpServers"`
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, []string{fmt.Sprintf("%s is ignored: it is not JSON (%.200s).", RepositoryFile, err.Error())}
	}
	if json.Unmarshal(standard, &file) != nil || file.Servers == nil {
		return nil, []string{RepositoryFile + ` is ignored: it needs an object called "mcpServers".`}
	}
	names := slices.Sorted(maps.Keys(file.Servers))
	if len(names) > maxRepositoryServers {
		names = names[:maxRepositoryServers]
		problems = append(problems, fmt.Sprintf("%s: only the first %d servers are used.", RepositoryFile, len(names)))
	}
	servers = map[string]settings.MCPServer{}
	for _, name := range names {
		if server, err := settings.ParseMCPServer(name, file.Servers[name]); err != nil {
			problems = append(problems, fmt.Sprintf("%s: %.40q %v, so it is ignored.", RepositoryFile, name, err))
		} else {
			servers[name] = server
		}
	}
	return servers, problems
}
