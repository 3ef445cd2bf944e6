// Package searchtools holds grep, glob and find_symbol.
package searchtools

import (
	"fmt"
	"slices"
	"strings"

	"tenon/internal/index"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// maxResults is the most that any of the tools returns.
const maxResults = 100_000

// Tools returns the search tools. They give the same results whatever the state of the index.
func Tools(x *index.Index) []tool.Tool {
	return []tool.Tool{grepTool(x), findSymbolTool(x), globTool()}
}

// resultLimit applies a default and the cap to a max_results argument.
func resultLimit(given *int, byDefault int) (int, error) {
	if given == nil {
		return byDefault, nil
	}
	if *given < 1 {
		return 0, workspace.Errorf(workspace.InvalidArgument,
			"max_results is %d, and must be at least 1. Leave it out to get %d.", *given, byDefault)
	}
	return min(*given, maxResults), nil
}

// candidates returns, by path, the files of the scope that are wanted and may hold what is required.
func candidates(
	x *index.Index, scope *workspace.Scope, required [][]string, wanted func(path string) bool,
) []index.Candidate {
	var all []index.Candidate
	if scope.Files != nil {
		all = x.Candidates(scope.Files, required, func(path string) bool { return scope.InTable(path) && wanted(path) })
	}
	indexed := len(all)
	for _, path := range scope.Others {
		if wanted(path) {
			all = append(all, index.Candidate{Path: path})
		}
	}
	if indexed > 0 && len(all) > indexed {
		slices.SortFunc(all, func(a, b index.Candidate) int { return strings.Compare(a.Path, b.Path) })
		// The index may know a later snapshot than the scope does, and so a file that the scope found by walking.
		all = slices.CompactFunc(all, func(a, b index.Candidate) bool { return a.Path == b.Path })
	}
	return all
}

// A page is a result's text. It takes entries for as long as they leave room for the notes that follow.
type page struct {
	strings.Builder
	entries int
	full    bool
}

const noteRoom = 4 << 10

// add reports whether the entry fitted. Once one hasn't, none does.
func (p *page) add(entry string) bool {
	entry = strings.ToValidUTF8(entry, "\uFFFD")
	if p.full = p.full || p.Len()+len(entry) > tool.MaxText-noteRoom; !p.full {
		p.WriteString(entry)
		p.entries++
	}
	return !p.full
}

func (p *page) note(format string, args ...any) {
	fmt.Fprintf(p, format+"\n", args...)
}

// noteSkipped names the first few files that couldn't be searched.
func (p *page) noteSkipped(skipped []skippedFile) {
	const shown = 3
	for _, file := range skipped[:min(len(skipped), shown)] {
		p.note("[Not searched: %.300s, because %.300s.]", file.Path, file.Reason)
	}
	if len(skipped) > shown {
		p.note("[Nor were %d more files.]", len(skipped)-shown)
	}
}
