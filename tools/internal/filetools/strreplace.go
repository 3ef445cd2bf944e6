package filetools

import (
	"context"
	"fmt"
	"strings"

	"tenon/internal/words"
	"tenon/symbols"
	"tenon/tools/internal/seen"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// maxOccurrences is how many matches an ambiguous replacement counts before it gives up.
const maxOccurrences = 1000

type strReplaceArgs struct {
	Path       string `json:"path"`
	OldStr     string `json:"old_str" jsonschema:"Exact, with its indentation"`
	NewStr     string `json:"new_str"`
	Within     string `json:"within,omitempty" jsonschema:"Look only in this symbol or anchor"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func strReplaceTool() tool.Tool {
	return tool.Define("str_replace", "Stage a replacement of exact text: the best way to edit. "+
		"old_str must occur once, so add neighbouring lines or use within.", tool.Stages, strReplace)
}

func strReplace(ctx context.Context, request *tool.Request, args strReplaceArgs) tool.Result {
	args.OldStr, args.NewStr = withLF(args.OldStr), withLF(args.NewStr)
	switch args.OldStr {
	case "":
		return tool.Failf(workspace.InvalidArgument, "old_str is empty. To insert, replace a nearby line with itself "+
			"plus the new text. To fill a new or empty file, use write_file.")
	case args.NewStr:
		return tool.Failf(workspace.InvalidArgument,
			"old_str and new_str are the same, so nothing would change. Put the changed text in new_str.")
	}
	changeset := request.Open("Edit " + args.Path)
	var searched scope
	var splices []workspace.Splice
	var unmatched bool
	edited, err := changeset.Edit(args.Path, func(document *workspace.Document) (_ []workspace.Splice, err error) {
		if searched, err = newScope(document, args.Within); err != nil {
			return nil, err
		}
		splices, err = searched.splices(args)
		unmatched = err != nil
		return splices, err
	})
	switch kind := workspace.KindOf(err); {
	case err == nil:
	case unmatched && kind == workspace.NoMatch: // explained out here, so as not to hold the changeset's lock
		return searched.explainMiss(args)
	case unmatched && kind == workspace.Ambiguous:
		return searched.explainAmbiguity(args.OldStr)
	default:
		return tool.FailOn(ctx, request, args.Path, err)
	}
	if len(splices) == 1 {
		request.Seen.Edit(edited.Path, edited.Before, edited.After)
	} else {
		seen.ReplaceAll(request.Seen, edited.Path, edited.Before, edited.After)
	}
	result, data := editResult(fmt.Sprintf("Staged %s in %s.", words.Count(len(splices), "replacement"), edited.Path),
		edited)
	result.Data, result.Changeset = data, changeset
	return result
}

// scope is the part of a document that a replacement looks in.
type scope struct {
	*workspace.Document
	start, end int
	name       string // for messages
}

func newScope(document *workspace.Document, within string) (scope, error) {
	if within == "" {
		return scope{document, 0, len(document.Text), document.Path}, nil
	}
	find := findSymbol
	if symbols.IsAnchor(within) {
		find = findAnchor
	}
	lines, err := find(document, within)
	if err != nil {
		return scope{}, err
	}
	start, end := lines.offsets(document.Text)
	return scope{document, start, end, fmt.Sprintf("lines %d-%d of %s", lines.first, lines.last, document.Path)}, nil
}

func (s scope) splices(args strReplaceArgs) ([]workspace.Splice, error) {
	offsets := s.occurrences(args.OldStr, 1, 2)
	switch {
	case len(offsets) == 0:
		return nil, workspace.Errorf(workspace.NoMatch, "old_str is not in %s", s.name)
	case len(offsets) > 1 && !args.ReplaceAll:
		return nil, workspace.Errorf(workspace.Ambiguous, "old_str is repeated in %s", s.name)
	}
	count := strings.Count(s.Text[s.start:s.end], args.OldStr)
	if len(s.Text)+count*(len(args.NewStr)-len(args.OldStr)) > workspace.MaxTextBytes {
		return nil, workspace.Errorf(workspace.TooLarge,
			"That would make %s larger than %d MiB, the limit for text files. Nothing was staged.",
			s.Path, workspace.MaxTextBytes>>20)
	}
	splices := make([]workspace.Splice, 0, count)
	for _, offset := range s.occurrences(args.OldStr, len(args.OldStr), count) {
		splices = append(splices, workspace.Splice{Start: offset, End: offset + len(args.OldStr), Text: args.NewStr})
	}
	return splices, nil
}

// occurrences finds up to most matches that start at least step bytes apart. A step of 1 counts overlaps.
func (s scope) occurrences(text string, step, most int) []int {
	var offsets []int
	for from := s.start; len(offsets) < most; {
		i := strings.Index(s.Text[from:s.end], text)
		if i < 0 {
			break
		}
		offsets, from = append(offsets, from+i), from+i+step
	}
	return offsets
}
