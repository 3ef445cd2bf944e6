package filetools

import (
	"context"
	"fmt"
	"strings"

	"tenon/internal/words"
	"tenon/tools/internal/tool"
)

type deleteArgs struct {
	Path string `json:"path"`
}

func deleteTool() tool.Tool {
	return tool.Define("delete", "Stage deleting a file, link or whole folder.", tool.Stages, deletePath)
}

func deletePath(ctx context.Context, request *tool.Request, args deleteArgs) tool.Result {
	changeset := request.Open("Delete " + args.Path)
	gone, err := changeset.Delete(args.Path)
	if err != nil {
		return tool.FailOn(ctx, request, args.Path, err)
	}
	text := "Staged the deletion of " + args.Path
	if wasFolder := len(gone) > 1 || len(gone) == 1 && !strings.HasSuffix(args.Path, gone[0]); wasFolder {
		text += fmt.Sprintf(", which removes %s: %s", words.Count(len(gone), "file"), words.Some(gone, 20))
	}
	return tool.Result{Text: text + ".", Changeset: changeset}
}
