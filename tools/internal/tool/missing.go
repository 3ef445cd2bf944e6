package tool

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"tenon/internal/nearmiss"
	"tenon/workspace"
)

// FailOn is the result of err, which for a path that doesn't exist offers close names.
func FailOn(ctx context.Context, request *Request, name string, err error) Result {
	result := Fail(err)
	view := request.View()
	resolved, resolveErr := view.Resolve(name)
	if result.Kind != workspace.NotFound || resolveErr != nil {
		return result
	}
	candidates := neighbours(view, resolved)
	if !path.IsAbs(resolved) {
		candidates = append(candidates, projectPaths(ctx, request.Workspace, view)...)
	}
	isGone := func(candidate string) bool { // deleted in the changeset
		_, err := view.Stat(candidate)
		return err != nil
	}
	if similar := slices.DeleteFunc(nearmiss.Paths(resolved, slices.Values(candidates)), isGone); len(similar) > 0 {
		result.Text += "\nDid you mean: " + strings.Join(similar, ", ") + "?"
		if nearmiss.Fold(similar[0]) == nearmiss.Fold(resolved) {
			result.Text += fmt.Sprintf(" It looks the same, but is spelled %+q.", similar[0])
		}
	}
	return result
}

// neighbours lists the folder that a path would be in, which covers ignored files and libraries too.
func neighbours(view *workspace.View, name string) []string {
	entries, _ := view.ReadDir(path.Dir(name)) // it may well be missing too
	var paths []string
	for _, entry := range entries {
		paths = append(paths, path.Join(path.Dir(name), entry.Name))
	}
	return paths
}

func projectPaths(ctx context.Context, w *workspace.Workspace, view *workspace.View) []string {
	var paths []string
	for _, staged := range view.Overrides() {
		paths = append(paths, staged.Path)
	}
	if files, err := w.Files(ctx); err == nil {
		for entry := range files.All() {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}
