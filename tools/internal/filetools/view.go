package filetools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tenon/internal/linediff"
	"tenon/internal/words"
	"tenon/symbols"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	defaultPage, maxPage = 200, 800
	// aroundLines is how far to each side a view reaches from a line that no symbol encloses.
	aroundLines = 20
	// maxLineBytes is where a line is cut, unless it is viewed alone.
	maxLineBytes = 2000
)

type viewArgs struct {
	Path      string `json:"path"`
	StartLine *int   `json:"start_line,omitempty"`
	EndLine   *int   `json:"end_line,omitempty" jsonschema:"Inclusive"`
	Symbol    string `json:"symbol,omitempty" jsonschema:"name or Outer.name"`
	Around    *int   `json:"around,omitempty" jsonschema:"The definition that holds this line"`
	Anchor    string `json:"anchor,omitempty" jsonschema:"An earlier view's code, wherever it moved"`
}

type viewData struct {
	Path       string `json:"path"`
	StartLine  int    `json:"startLine"`
	EndLine    int    `json:"endLine"`
	TotalLines int    `json:"totalLines"`
	Anchor     string `json:"anchor"`
}

func viewTool() tool.Tool {
	return tool.Define("view", fmt.Sprintf(`Read a file, with your staged edits, or an image. `+
		`Give at most one of: a line range, symbol, around, anchor. Shows %d lines by default, %d at most, `+
		`each after a "12: " that is not in the file.`, defaultPage, maxPage), tool.Reads, view)
}

func view(ctx context.Context, request *tool.Request, args viewArgs) tool.Result {
	if err := args.check(); err != nil {
		return tool.Fail(err)
	}
	document, err := request.View().Read(args.Path)
	if kind := workspace.KindOf(err); (kind == workspace.Unsupported || kind == workspace.TooLarge) &&
		request.IsByModel() {
		return viewImage(ctx, request, args.Path, err) // only a model can be shown one
	}
	if err != nil {
		return tool.FailOn(ctx, request, args.Path, err)
	}
	total := linediff.CountLines(document.Text)
	wanted, err := args.region(document, total)
	if err != nil {
		return tool.Fail(err)
	}
	shown := newPage(document.Text, wanted)
	request.Seen.Show(document.Path, document.Text, wanted.first, shown.last, shown.cut...)

	data := viewData{document.Path, wanted.first, shown.last, total, strings.TrimSpace(args.Anchor)}
	if wanted.symbol != nil {
		data.Anchor = symbols.SymbolAnchor(document.Path, document.Text, *wanted.symbol)
	} else if data.Anchor == "" {
		data.Anchor = symbols.LineAnchor(document.Path, document.Text, wanted.first, shown.last)
	}
	text := header(data, wanted.symbol) + shown.text + notices(document, shown)
	if shown.last < wanted.last || shown.last < total && args.isOpenEnded() {
		text += fmt.Sprintf("[The file goes on to line %d. Continue with start_line=%d.]\n", total, shown.last+1)
	}
	return tool.Result{Text: strings.TrimSuffix(text, "\n"), Data: data}
}

func (a viewArgs) check() error {
	ways := 0
	for _, given := range []bool{a.StartLine != nil ||
		a.EndLine != nil, a.Symbol != "", a.Around != nil, a.Anchor != ""} {
		if given {
			ways++
		}
	}
	if ways > 1 {
		return workspace.Errorf(workspace.InvalidArgument,
			"Give only one of start_line/end_line, symbol, around and anchor, and leave the others out.")
	}
	for _, line := range []*int{a.StartLine, a.EndLine, a.Around} {
		if line != nil && *line < 1 {
			return workspace.Errorf(workspace.InvalidArgument,
				"There is no line %d: lines count from 1. Leave an argument out to get its default.", *line)
		}
	}
	if a.StartLine != nil && a.EndLine != nil && *a.EndLine < *a.StartLine {
		return workspace.Errorf(workspace.InvalidArgument,
			"end_line %d is before start_line %d. Both are line numbers, and end_line is included.",
			*a.EndLine, *a.StartLine)
	}
	return nil
}

func (a viewArgs) isOpenEnded() bool {
	return a.EndLine == nil && a.Symbol == "" && a.Around == nil && a.Anchor == ""
}

func (a viewArgs) region(document *workspace.Document, total int) (region, error) {
	switch {
	case a.Symbol != "":
		return findSymbol(document, a.Symbol)
	case a.Anchor != "":
		return findAnchor(document, a.Anchor)
	}
	line := *cmp.Or(a.Around, a.StartLine, new(1))
	switch {
	case line > max(total, 1):
		return region{}, workspace.Errorf(workspace.InvalidArgument,
			"Line %d is past the end of %s, which has %s. Ask for an earlier one.",
			line, document.Path, words.Count(total, "line"))
	case a.Around != nil:
		if s, ok := symbols.Enclosing(symbols.Outline(document.Path, document.Text), line); ok &&
			line-s.StartLine < maxPage {
			return regionOf(s), nil
		}
		return region{first: max(1, line-aroundLines), last: min(total, line+aroundLines)}, nil
	}
	return region{first: line, last: min(total, *cmp.Or(a.EndLine, new(line+defaultPage-1)))}, nil
}

// page is as much of a region as fits in a result.
type page struct {
	text string
	last int
	cut  []int // lines that were too long to show whole
}

func newPage(text string, wanted region) page {
	p := page{last: wanted.first - 1}
	width := maxLineBytes
	if wanted.first == wanted.last {
		width = maxBody / 2
	}
	wanted.last = min(wanted.last, p.last+maxPage)
	start, end := wanted.offsets(text)
	var b strings.Builder
	for line := range strings.Lines(text[start:end]) {
		line = strings.TrimSuffix(line, "\n")
		head := clip(line, width)
		printed := fmt.Sprintf("%d: %s", p.last+1, strings.ToValidUTF8(head, "\uFFFD"))
		if b.Len() > 0 && b.Len()+len(printed) > maxBody {
			break
		}
		p.last++
		if len(head) < len(line) {
			printed += fmt.Sprintf(" [%d more bytes]", len(line)-len(head))
			p.cut = append(p.cut, p.last)
		}
		b.WriteString(printed + "\n")
	}
	p.text = b.String()
	return p
}

func header(data viewData, symbol *symbols.Symbol) string {
	if data.TotalLines == 0 {
		return data.Path + " is empty.\n"
	}
	title := data.Path
	if symbol != nil {
		title += ", " + symbol.Kind + " " + symbol.Name
	}
	return fmt.Sprintf("%s, lines %d-%d of %d, anchor %s\n",
		title, data.StartLine, data.EndLine, data.TotalLines, data.Anchor)
}

func notices(document *workspace.Document, shown page) (text string) {
	if len(shown.cut) > 0 {
		text += "[Long lines were cut. View one alone to see more of it, or grep for the part you need.]\n"
	}
	if strings.Contains(shown.text, "\r") {
		text += "[This text has lone CR characters, the line ends of old Macs. Tools don't count them as line ends, " +
			"so old_str must hold them as \\r.]\n"
	}
	if document.Encoding == "unknown" {
		text += "[" + unknownEncoding + "]\n"
	}
	return text
}

const unknownEncoding = "This file is not UTF-8, so some bytes show as \uFFFD. Only its ASCII text can be edited " +
	"until the person sets files.encoding."
