package filetools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/nearmiss"
	"tenon/internal/words"
	"tenon/symbols"
	"tenon/workspace"
)

// region is a run of 1-based, inclusive lines, with the symbol that it stands for, if any.
type region struct {
	first, last int
	symbol      *symbols.Symbol
}

func regionOf(s symbols.Symbol) region {
	return region{s.StartLine, s.EndLine, &s}
}

// offsets gives the region's bytes, with its last line's end.
func (r region) offsets(text string) (start, end int) {
	start = skipLines(text, r.first-1)
	return start, start + skipLines(text[start:], r.last-r.first+1)
}

func skipLines(text string, count int) (offset int) {
	for line := range strings.Lines(text) {
		if count--; count < 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

func findSymbol(document *workspace.Document, name string) (region, error) {
	outline := symbols.Outline(document.Path, document.Text)
	found := symbols.Find(outline, name)
	switch len(found) {
	case 0:
		return region{}, workspace.Errorf(workspace.NotFound, "%s has no symbol %.200q. %s",
			document.Path, name, otherSymbols(document, outline, name))
	case 1:
		return regionOf(found[0]), nil
	}
	const most = 12
	choices := make([]string, min(len(found), most))
	for i, s := range found[:len(choices)] {
		choices[i] = fmt.Sprintf("%s (%s, lines %d-%d)", s.Name, s.Kind, s.StartLine, s.EndLine)
		if len(symbols.Find(found, s.Name)) > 1 {
			choices[i] += " anchor " + symbols.SymbolAnchor(document.Path, document.Text, s)
		}
	}
	if more := len(found) - most; more > 0 {
		choices = append(choices, fmt.Sprintf("and %d more", more))
	}
	return region{}, workspace.Errorf(workspace.Ambiguous,
		"%q fits %d symbols in %s. Use the full name of one, or its anchor where names are the same:\n%s",
		name, len(found), document.Path, strings.Join(choices, "\n"))
}

func otherSymbols(document *workspace.Document, outline []symbols.Symbol, name string) string {
	if err := symbols.Unparsed(document.Path, document.Text); err != nil {
		return fmt.Sprintf("It has no outline because %v. Use grep and line numbers instead.", err)
	}
	names := make([]string, len(outline))
	for i, s := range outline {
		names[i] = s.Name
	}
	if similar := nearmiss.Symbols(symbols.Normalize(name), slices.Values(names)); len(similar) > 0 {
		return "Did you mean: " + strings.Join(similar, ", ") + "?"
	}
	if len(names) == 0 {
		return "It defines nothing. find_symbol looks in every file."
	}
	return "It defines: " + words.Some(names, 20) + ". find_symbol looks in every file."
}

func findAnchor(document *workspace.Document, anchor string) (region, error) {
	first, last, err := symbols.ResolveAnchor(document.Path, document.Text, anchor)
	switch {
	case errors.Is(err, symbols.ErrBadAnchor):
		return region{}, workspace.Errorf(workspace.InvalidArgument,
			"%.100q is not an anchor. Copy one whole from the header of a view, with its @.", anchor)
	case err != nil:
		return region{}, workspace.Errorf(workspace.Stale,
			"The code of that anchor has changed or is no longer in %s. View it again by symbol or by lines.",
			document.Path)
	}
	return region{first: first, last: last}, nil
}
