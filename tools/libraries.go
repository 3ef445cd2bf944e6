package tools

import (
	"context"
	"strings"

	"tenon/internal/fault"
	"tenon/internal/toolchain/libraries"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// openLibraries finds the folders of installed libraries and lets tools read them.
func (d *Dispatcher) openLibraries() []string {
	dirs := libraries.Find(d.workspace.Root(), d.commandEnv().Get)
	d.workspace.AddReadable(dirs)
	return dirs
}

// read runs a tool that changes nothing. Libraries are looked for only when a path is refused,
// which costs other calls nothing and finds what was installed a moment ago.
func (d *Dispatcher) read(ctx context.Context, t tool.Tool, request *tool.Request) Result {
	result := t.Run(ctx, request)
	if result.Kind != workspace.Permission {
		return result
	}
	dirs := d.openLibraries()
	if len(dirs) == 0 {
		return result
	}
	if result = t.Run(ctx, request); tool.FailedWith(result, fault.ErrOutside) {
		result.Text += "\n" + describeLibraries(dirs)
	}
	return result
}

func describeLibraries(dirs []string) string {
	return "Library source that view, outline and grep can read: " + strings.Join(dirs, ", ")
}
