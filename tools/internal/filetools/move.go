package filetools

import (
	"context"
	"fmt"

	"tenon/tools/internal/tool"
)

type moveArgs struct {
	Path string `json:"path" jsonschema:"The file, symlink or folder to move."`
	To   string `json:"to" jsonschema:"Its whole new path, which must not exist yet. Missing folders are made."`
}

func moveTool() tool.Tool {
	return tool.Define("move", "Stage moving or renaming a file or folder. Imports and other references to it are not updated: grep for them.", tool.Stages, move)
}

func move(ctx context.Context, request *tool.Request, args moveArgs) tool.Result {
	changeset := request.Open("Move " + args.Path)
	from, fromErr := changeset.View().Resolve(args.Path)
	if err := changeset.Move(args.Path, args.To); err != nil {
		return failOn(ctx, request, args.Path, err)
	}
	if to, err := changeset.View().Resolve(args.To); err == nil && fromErr == nil { // a link may point anywhere
		request.Seen.Move(from, to)
	}
	return tool.Result{Text: fmt.Sprintf("Staged the move of %s to %s.", args.Path, args.To), Changeset: changeset}
}
