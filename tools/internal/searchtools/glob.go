package searchtools

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/internal/words"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	defaultPaths = 1000
	// Matching tries each combination of alternatives, so both limits are on time.
	maxGlob, maxGlobSpellings = 4096, 1024
)

type globArgs struct {
	Pattern    string `json:"pattern" jsonschema:"A path from the root, in which * stays within a name and ** crosses folders: **/*.go, src/*.{ts,tsx}"`
	MaxResults *int   `json:"max_results,omitempty"`
}

type globData struct {
	Paths     []string `json:"paths"`
	Truncated bool     `json:"truncated"`
}

func globTool() tool.Tool {
	description := fmt.Sprintf("List the files whose path matches a pattern, staged ones included, in order and up to %d. "+
		"Skips git-ignored files, unless the pattern starts with the ignored folder's path.", defaultPaths)
	return tool.Define("glob", description, tool.Reads, func(ctx context.Context, request *tool.Request, args globArgs) tool.Result {
		limit, err := resultLimit(args.MaxResults, defaultPaths)
		if err != nil {
			return tool.Fail(err)
		}
		paths, err := glob(ctx, request, args.Pattern)
		if err != nil {
			return tool.Fail(err)
		}
		data := globData{append([]string{}, paths[:min(len(paths), limit)]...), len(paths) > limit}
		return tool.Result{Text: describePaths(data.Paths, len(paths), args.Pattern), Data: data}
	})
}

func glob(ctx context.Context, request *tool.Request, pattern string) ([]string, error) {
	if err := checkGlob(pattern); err != nil {
		return nil, err
	}
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	// What comes before the first wildcard is named outright.
	named, rest := doublestar.SplitPattern(pattern)
	if !strings.ContainsAny(rest, `*?[{\`) {
		named, rest = path.Join(named, rest), ""
	}
	scope, err := request.View().Scope(ctx, named)
	if workspace.KindOf(err) == workspace.NotFound || err != nil && request.Workspace.Private(path.Clean(named)) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer scope.Close()
	if filepath.IsLocal(named) && scope.Path != path.Clean(named) {
		return nil, nil // it leads through a link
	}
	prefix := strings.TrimPrefix(scope.Path+"/", "./")
	paths := slices.DeleteFunc(scope.Paths(), func(file string) bool {
		if rest == "" {
			return file != scope.Path
		}
		below, isBelow := strings.CutPrefix(file, prefix)
		return !isBelow || ctx.Err() != nil || !doublestar.MatchUnvalidated(rest, below)
	})
	return paths, ctx.Err()
}

func checkGlob(pattern string) error {
	switch {
	case len(pattern) > maxGlob || spellings(pattern) > maxGlobSpellings:
		return workspace.Errorf(workspace.InvalidArgument, "The glob %.200q is too complex: the limits are %d bytes and %d combinations of alternatives. "+
			"Split it over several calls.", pattern, maxGlob, maxGlobSpellings)
	case pattern == "" || !doublestar.ValidatePattern(pattern):
		return workspace.Errorf(workspace.InvalidArgument, `%.200q is not a glob. Write one like **/*.go, close each [ and {, and put \ before a plain one.`, pattern)
	}
	return nil
}

// spellings is at least the number of patterns without braces that a pattern stands for, or is past the limit.
func spellings(pattern string) int {
	total := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		total = min(total*(strings.Count(group, ",")+1), maxGlobSpellings+1)
	}
	return total
}

func describePaths(paths []string, total int, pattern string) string {
	var p page
	for _, file := range paths {
		if !p.add(file + "\n") {
			break
		}
	}
	switch {
	case total == 0 && !strings.Contains(pattern, "/"):
		p.note("No files match at the top level. To look in every folder, use **/%s.", pattern)
	case total == 0:
		p.note("No files match.")
	case p.full:
		p.note("[This text has room for %d of %s. Narrow the pattern.]", p.entries, words.Count(total, "file"))
	case total > len(paths):
		p.note("[The first %d of %s. Narrow the pattern, or raise max_results.]", p.entries, words.Count(total, "file"))
	}
	return p.String()
}
