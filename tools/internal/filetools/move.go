package filetools

import (
	"context"
	"fmt"

	"tenon/tools/internal/tool"
)

type moveArgs struct {
	Path string `json:"path"`
	To   string `json:"to" jsonschema:"The whole new path"`
}

func moveTool() tool.Tool {
	return tool.Define("move", "Stage moving a file or folder. References to it are not updated.", tool.Stages, move)
}

func move(ctx context.Context, request *tool.Request, args moveArgs) tool.Result {
	changeset := request.Open("Move " + args.Path)
	from, fromErr := changeset.View().Resolve(args.Path)
	if err := changeset.Move(args.Path, args.To); err != nil {
		return tool.FailOn(ctx, request, args.Path, err)
	}
	if to, err := changeset.View().Resolve(args.To); err == nil && fromErr == nil { // a link may point anywhere
		request.Seen.Move(from, to)
	}
	return tool.Result{Text: fmt.Sprintf("Staged the move of %s to %s.", args.Path, args.To), Changeset: changeset}
}
