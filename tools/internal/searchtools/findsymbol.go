package searchtools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"tenon/internal/index"
	"tenon/internal/words"
	"tenon/symbols"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	defaultSymbols = 200
	maxName        = 1024
)

// kinds are the names of the LSP's symbol kinds.
var kinds = strings.Fields(`file module namespace package class method property field constructor enum interface function
	variable constant string number boolean array object key null enummember struct event operator typeparameter`)

type findSymbolArgs struct {
	Name       string `json:"name" jsonschema:"Such as total or Cart.total"`
	Kind       string `json:"kind,omitempty" jsonschema:"Such as function or class"`
	Match      string `json:"match,omitempty" enum:"exact,fuzzy"`
	MaxResults *int   `json:"max_results,omitempty"`
}

type symbolsData struct {
	Symbols   []foundSymbol `json:"symbols"`
	Truncated bool          `json:"truncated"`
	Skipped   []skippedFile `json:"skipped,omitempty"`
}

type foundSymbol struct {
	Path      string `json:"path"`
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	StartLine int    `json:"startLine"`
	EndLine   int    `json:"endLine"`

	rank int // lower is better
}

func findSymbolTool(x *index.Index) tool.Tool {
	const description = "Find where a name is defined in the project."
	return tool.Define("find_symbol", description, tool.Reads,
		func(ctx context.Context, request *tool.Request, args findSymbolArgs) tool.Result {
			limit, err := resultLimit(args.MaxResults, defaultSymbols)
			if err != nil {
				return tool.Fail(err)
			}
			query, err := newNameQuery(args, limit)
			if err != nil {
				return tool.Fail(err)
			}
			data, total, err := findSymbols(ctx, x, request, query)
			if err != nil {
				return tool.Fail(err)
			}
			return tool.Result{Text: describeSymbols(data, total, args), Data: data}
		})
}

// A nameQuery is find_symbol's arguments, checked.
type nameQuery struct {
	rank  func(name string) (rank int, matches bool)
	word  string // in the text of every file with a match; may be empty
	kind  string
	limit int
}

func newNameQuery(args findSymbolArgs, limit int) (*nameQuery, error) {
	name, kind := symbols.Normalize(args.Name), strings.ToLower(args.Kind)
	switch {
	case strings.TrimSpace(name) == "" || len(name) > maxName:
		return nil, workspace.Errorf(workspace.InvalidArgument,
			"The name must have 1 to %d bytes. Give one such as total or Cart.total.", maxName)
	case kind != "" && !slices.Contains(kinds, kind):
		return nil, workspace.Errorf(workspace.InvalidArgument,
			"There is no kind %.60q. Leave it out, or use one of: %s.", args.Kind, strings.Join(kinds, ", "))
	case args.Match == "fuzzy":
		return &nameQuery{rank: newFuzzy(name).rank, kind: kind, limit: limit}, nil
	}
	exact := func(qualified string) (int, bool) {
		return 0, symbols.Matches(qualified, name) || symbols.Matches(qualified, args.Name)
	}
	return &nameQuery{exact, lastWord(name), kind, limit}, nil
}

// lastWord returns the last run of letters, digits and underscores. The rest of a name may be spelled differently in
// the source.
func lastWord(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !isWordRune(r) })
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func findSymbols(
	ctx context.Context, x *index.Index, request *tool.Request, query *nameQuery,
) (symbolsData, int, error) {
	defer x.Yield()()
	scope, err := request.View().Scope(ctx, ".")
	if err != nil {
		return symbolsData{}, 0, err
	}
	defer scope.Close()
	files := candidates(x, scope, [][]string{{query.word}}, symbols.Supported)
	found, total, skipped, err := sweep(ctx, files, math.MaxInt, func() visitor[foundSymbol] {
		searcher := &nameSearcher{
			nameQuery: query, reader: reader{workspace: request.Workspace, scope: scope}, cutOff: math.MaxInt,
		}
		return searcher.search
	})
	slices.SortStableFunc(found, func(a, b foundSymbol) int { return cmp.Compare(a.rank, b.rank) })
	return symbolsData{
		append([]foundSymbol{}, found[:min(len(found), query.limit)]...), total > query.limit, skipped,
	}, total, err
}

// A nameSearcher runs a nameQuery on one file after another, in path order.
type nameSearcher struct {
	*nameQuery
	reader
	ranks  []int // of the symbols that it has kept
	cutOff int   // it has kept enough that are at least this good
}

func (s *nameSearcher) search(candidate *index.Candidate, _ int) (found finding[foundSymbol]) {
	var outline iter.Seq[symbols.Symbol]
	if outline, found.err = s.outline(candidate); outline == nil {
		return found
	}
	for symbol := range outline {
		rank, matches := s.rank(symbol.Name)
		if !matches || s.kind != "" && symbol.Kind != s.kind {
			continue
		}
		if found.count++; s.makesTheCut(rank) {
			found.items = append(found.items,
				foundSymbol{candidate.Path, symbol.Name, symbol.Kind, symbol.StartLine, symbol.EndLine, rank})
		}
	}
	return found
}

// outline returns nil for a file that can have no match.
func (s *nameSearcher) outline(candidate *index.Candidate) (iter.Seq[symbols.Symbol], error) {
	if candidate.Outline != "" {
		if !candidate.Outline.Mentions(s.word) {
			return nil, nil
		}
		return candidate.Outline.Symbols(), nil
	}
	text, _, err := s.text(candidate.Path)
	if err != nil || !bytes.Contains(text, []byte(s.word)) {
		return nil, err
	}
	return slices.Values(symbols.Outline(candidate.Path, string(text))), nil
}

// makesTheCut spares the memory and the sorting of symbols that can't be among the best: one letter matches most.
func (s *nameSearcher) makesTheCut(rank int) bool {
	if rank >= s.cutOff {
		return false
	}
	if s.ranks = append(s.ranks, rank); len(s.ranks) >= 2*s.limit {
		slices.Sort(s.ranks)
		s.ranks, s.cutOff = s.ranks[:s.limit], s.ranks[s.limit-1]
	}
	return true
}

func describeSymbols(data symbolsData, total int, args findSymbolArgs) string {
	var p page
	for _, s := range data.Symbols {
		if !p.add(fmt.Sprintf("%s:%d-%d %s %s\n", s.Path, s.StartLine, s.EndLine, s.Kind, s.Name)) {
			break
		}
	}
	switch {
	case total == 0 && args.Match != "fuzzy":
		p.note(`No %s is named %.200q. Try match: "fuzzy", or grep.`, cmp.Or(args.Kind, "symbol"), args.Name)
	case total == 0:
		p.note("No %s has a name like %.200q. Try grep.", cmp.Or(args.Kind, "symbol"), args.Name)
	case total > p.entries:
		p.note("[The first %d of %s. Qualify the name, give a kind, or raise max_results.]",
			p.entries, words.Count(total, "symbol"))
	}
	p.noteSkipped(data.Skipped)
	return p.String()
}
