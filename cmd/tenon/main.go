// Command tenon is a coding agent that editors start like a language server, and its terminal client.
package main

import (
	"os"
	"runtime/debug"

	"tenon/cmd/tenon/internal/cli"
	"tenon/tools"
)

const version = "0.1.0"

// commit is set by the Makefile. A plain `go build` records it in the build information instead.
var commit string

func main() {
	tools.Reexec()
	os.Exit(cli.Run(os.Args[1:], version, builtFrom()))
}

func builtFrom() string {
	if commit != "" {
		return commit
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return "unknown"
}
