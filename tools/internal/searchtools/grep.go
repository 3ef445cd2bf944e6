package searchtools

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"tenon/internal/index"
	"tenon/internal/index/match"
	"tenon/symbols"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	defaultMatches = 50
	// exactTotal is how far matching lines are counted when fewer are wanted.
	exactTotal = 1000
	maxContext = 50
)

type grepArgs struct {
	Pattern         string `json:"pattern" jsonschema:"RE2, for one line"`
	Path            string `json:"path,omitempty" jsonschema:"A file or folder, even an ignored one or a library's"`
	Glob            string `json:"glob,omitempty" jsonschema:"Such as *.go or src/**/*.py. A leading ! excludes"`
	Literal         bool   `json:"literal,omitempty"`
	CaseInsensitive bool   `json:"case_insensitive,omitempty"`
	Role            string `json:"role,omitempty" enum:"definition,reference,comment,string"`
	Context         int    `json:"context,omitempty" jsonschema:"Lines around each match"`
	MaxResults      *int   `json:"max_results,omitempty"`
}

type grepData struct {
	Matches      []lineMatch   `json:"matches"`
	Total        int           `json:"total"`
	TotalIsExact bool          `json:"totalIsExact"`
	Truncated    bool          `json:"truncated"`
	Skipped      []skippedFile `json:"skipped,omitempty"`
}

type lineMatch struct {
	Path   string       `json:"path"`
	Line   int          `json:"line"`
	Text   string       `json:"text"`
	Symbol string       `json:"symbol,omitempty"`
	Role   symbols.Role `json:"role,omitempty"`
	Before []string     `json:"before,omitempty"`
	After  []string     `json:"after,omitempty"`
}

// A lineQuery is grep's arguments, checked.
type lineQuery struct {
	pattern *match.Pattern
	role    symbols.Role
	context int
	keep    int // matches
	count   int // how far to count them
}

func grepTool(x *index.Index) tool.Tool {
	description := fmt.Sprintf("Search files, staged edits included, for the first %d matching lines. "+
		"Prefer it to grep in a shell.", defaultMatches)
	return tool.Define("grep", description, tool.Reads,
		func(ctx context.Context, request *tool.Request, args grepArgs) tool.Result {
			data, err := grep(ctx, x, request, args)
			if err != nil {
				return tool.FailOn(ctx, request, args.Path, err)
			}
			return tool.Result{Text: describeMatches(data, args), Data: data}
		})
}

func grep(ctx context.Context, x *index.Index, request *tool.Request, args grepArgs) (grepData, error) {
	query, err := newLineQuery(args)
	if err != nil {
		return grepData{}, err
	}
	defer x.Yield()()
	scope, err := request.View().Scope(ctx, cmp.Or(args.Path, "."))
	if err != nil {
		return grepData{}, err
	}
	defer scope.Close()
	wanted, err := fileFilter(args.Glob, scope.Path, request.Workspace.Root())
	if err != nil {
		return grepData{}, err
	}
	files := candidates(x, scope, query.pattern.Required(), wanted)
	matches, total, skipped, err := sweep(ctx, files, query.count, func() visitor[lineMatch] {
		searcher := &lineSearcher{
			ctx, query, query.pattern.NewScanner(ctx), reader{workspace: request.Workspace, scope: scope},
		}
		return searcher.search
	})
	return grepData{
		Matches: append([]lineMatch{}, matches[:min(len(matches), query.keep)]...), Skipped: skipped,
		Total: min(total, query.count), TotalIsExact: total <= query.count, Truncated: total > query.keep,
	}, err
}

func newLineQuery(args grepArgs) (*lineQuery, error) {
	switch {
	case args.Pattern == "":
		return nil, workspace.Errorf(workspace.InvalidArgument,
			"The pattern is empty. Give text to look for, or use glob to list files.")
	case args.Context < 0:
		return nil, workspace.Errorf(workspace.InvalidArgument,
			"context is %d, and must be a number of lines from 0 to %d.", args.Context, maxContext)
	}
	pattern, err := match.Compile(args.Pattern, args.Literal, args.CaseInsensitive)
	if err != nil {
		return nil, workspace.Errorf(workspace.InvalidArgument, "The pattern %.200q can't be used: %.300s. "+
			"Write RE2, which has no look-around or back-references, or set literal to true to look "+
			"for the text as it is.", args.Pattern, err.Error())
	}
	keep, err := resultLimit(args.MaxResults, defaultMatches)
	return &lineQuery{pattern, symbols.Role(args.Role), min(args.Context, maxContext), keep, max(keep, exactTotal)}, err
}

// fileFilter makes a test of grep's glob. One with no slash is for a file's name, and one with a slash
// for its path, from the root or from the folder searched.
func fileFilter(glob, folder, root string) (func(file string) bool, error) {
	if glob == "" {
		return func(string) bool { return true }, nil
	}
	glob, excluding := strings.CutPrefix(glob, "!")
	if err := checkGlob(glob); err != nil {
		return nil, err
	}
	if !strings.Contains(glob, "/") {
		fits := matcher(glob)
		return func(file string) bool { return fits(path.Base(file)) != excluding }, nil
	}
	if glob = strings.TrimPrefix(glob, root+"/"); !path.IsAbs(folder) {
		glob = strings.TrimPrefix(glob, "/") // as in .gitignore and ripgrep
	}
	if glob = strings.TrimPrefix(glob, "./"); strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	fits := matcher(glob)
	return func(file string) bool {
		below, isBelow := strings.CutPrefix(file, folder+"/")
		return (fits(file) || isBelow && fits(below)) != excluding
	}, nil
}

func matcher(glob string) func(name string) bool {
	patterns := readings(glob)
	return func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
	}
}
