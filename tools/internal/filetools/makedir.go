package filetools

import (
	"context"

	"tenon/tools/internal/tool"
)

type makeDirArgs struct {
	Path string `json:"path"`
}

func makeDirTool() tool.Tool {
	return tool.Define("make_dir", "Stage an empty folder. Rarely needed.", tool.Stages, makeDir)
}

func makeDir(_ context.Context, request *tool.Request, args makeDirArgs) tool.Result {
	changeset := request.Open("Make " + args.Path)
	made, err := changeset.MakeDir(args.Path)
	switch {
	case err != nil:
		return tool.Fail(err)
	case !made:
		return tool.Result{Text: "The folder " + args.Path + " already exists. Nothing was staged."}
	}
	return tool.Result{Text: "Staged the new folder " + args.Path + ".", Changeset: changeset}
}
