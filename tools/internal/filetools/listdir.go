package filetools

import (
	"cmp"
	"context"
	"fmt"

	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// maxListed is the most entries that the text shows. The data has them all.
const maxListed = 1000

type listDirArgs struct {
	Path string `json:"path,omitempty"`
}

type listDirData struct {
	Entries []dirEntry `json:"entries"`
}

type dirEntry struct {
	Name string              `json:"name"`
	Type workspace.EntryType `json:"type"`
}

func listDirTool() tool.Tool {
	return tool.Define("list_dir", "List one folder, ignored files included.", tool.Reads, listDir)
}

func listDir(ctx context.Context, request *tool.Request, args listDirArgs) tool.Result {
	folder := cmp.Or(args.Path, ".")
	entries, err := request.View().ReadDir(folder)
	if err != nil {
		return tool.FailOn(ctx, request, folder, err)
	}
	data := listDirData{Entries: []dirEntry{}}
	var lines []string
	for _, entry := range entries {
		suffix := ""
		switch entry.Type {
		case workspace.Dir:
			suffix = "/"
		case workspace.Symlink:
			suffix = " (symlink)"
		case workspace.Special: // the wire contract has no type for pipes and sockets
			suffix, entry.Type = " (not a regular file)", workspace.Regular
		}
		data.Entries, lines = append(data.Entries, dirEntry{entry.Name, entry.Type}), append(lines, entry.Name+suffix)
	}
	if len(lines) == 0 {
		return tool.Result{Text: folder + " is empty.", Data: data}
	}
	text, count := fitting(lines[:min(len(lines), maxListed)])
	if count < len(lines) {
		text += fmt.Sprintf("\n[%d more entries were cut. Use glob with a pattern to find them.]", len(lines)-count)
	}
	return tool.Result{Text: text, Data: data}
}
