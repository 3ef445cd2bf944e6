package searchtools

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/internal/nearmiss"
	"tenon/internal/paths"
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
	Pattern    string `json:"pattern" jsonschema:"Such as **/*.go or src/*.{ts,tsx}"`
	MaxResults *int   `json:"max_results,omitempty"`
}

type globData struct {
	Paths     []string `json:"paths"`
	Truncated bool     `json:"truncated"`
}

func globTool() tool.Tool {
	const description = "List the files whose path matches. Skips ignored folders unless named."
	return tool.Define("glob", description, tool.Reads,
		func(ctx context.Context, request *tool.Request, args globArgs) tool.Result {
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
	var paths []string
	for _, reading := range readings(pattern) {
		found, err := matchPaths(ctx, request, reading)
		if err != nil {
			return nil, err
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

var plainBrackets = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`)

// readings lists what a pattern may mean. Brackets are a set of characters, or part of a name such as app/[lang].
func readings(pattern string) []string {
	return slices.Compact([]string{pattern, plainBrackets.Replace(pattern)})
}

// matches also takes a name that only looks like the one in the pattern.
func matches(pattern, name string) bool {
	return doublestar.MatchUnvalidated(pattern, name) ||
		doublestar.MatchUnvalidated(nearmiss.Fold(pattern), nearmiss.Fold(name))
}

func matchPaths(ctx context.Context, request *tool.Request, pattern string) ([]string, error) {
	// What comes before the first wildcard is named outright, so it is listed even if it is ignored or a link.
	named, rest := doublestar.SplitPattern(pattern)
	if !strings.ContainsAny(rest, `*?[{\`) {
		named, rest = path.Join(named, rest), ""
	}
	named = path.Clean(named)
	scope, err := request.View().Scope(ctx, named)
	if workspace.KindOf(err) == workspace.NotFound && filepath.IsLocal(named) { // it may be spelled another way
		named, rest = ".", path.Clean(pattern)
		scope, err = request.View().Scope(ctx, named)
	}
	if workspace.KindOf(err) == workspace.NotFound || err != nil && request.Workspace.Private(named) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer scope.Close()
	if !filepath.IsLocal(named) || strings.EqualFold(named, scope.Path) {
		named = scope.Path
	}
	var found []string
	for _, file := range scope.Paths() {
		below, _ := paths.Within(scope.Path, file)
		if ctx.Err() == nil && (below == "." && rest == "" || below != "." && rest != "" && matches(rest, below)) {
			found = append(found, path.Join(named, below))
		}
	}
	return found, ctx.Err()
}

func checkGlob(pattern string) error {
	switch {
	case len(pattern) > maxGlob || spellings(pattern) > maxGlobSpellings:
		return workspace.Errorf(workspace.InvalidArgument,
			"The glob %.200q is too complex: the limits are %d bytes and %d combinations of alternatives. "+
				"Split it over several calls.", pattern, maxGlob, maxGlobSpellings)
	case pattern == "" || !doublestar.ValidatePattern(pattern):
		return workspace.Errorf(workspace.InvalidArgument,
			`%.200q is not a glob. Write one like **/*.go, close each [ and {, and put \ before a plain one.`, pattern)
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
