package setup

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/gitrepo"
	"tenon/internal/mcpclient"
)

// servers lists the MCP servers that a task would use. It starts none.
func (d *doctor) servers(report api.SettingsReport, root string) {
	var lines, ignored []string
	for _, setting := range report.Settings {
		if name, isServer := strings.CutPrefix(setting.Key, "mcp."); isServer {
			lines = append(lines, name+", from "+setting.Source)
		}
	}
	if text := gitrepo.ReadSmall(filepath.Join(root, mcpclient.RepositoryFile)); text != nil {
		offered, problems := mcpclient.ParseRepository(string(text))
		for _, name := range slices.Sorted(maps.Keys(offered)) {
			lines = append(lines, name+", from "+mcpclient.RepositoryFile+", once you have approved it")
		}
		ignored = problems
	}
	if len(lines)+len(ignored) > 0 {
		d.section("MCP servers")
	}
	for _, line := range lines {
		d.out.Linef(terminal.Plain, "  %s", line)
	}
	for _, problem := range ignored {
		d.out.Linef(terminal.Yellow, "  ! %s", problem)
	}
}
