package filetools

import (
	"context"
	"fmt"

	"tenon/internal/linediff"
	"tenon/internal/words"
	"tenon/symbols"
	"tenon/tools/internal/tool"
)

type outlineArgs struct {
	Path string `json:"path"`
}

type outlineData struct {
	Symbols []outlineEntry `json:"symbols"`
}

type outlineEntry struct {
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	StartLine int    `json:"startLine"`
	EndLine   int    `json:"endLine"`
}

func outlineTool() tool.Tool {
	return tool.Define("outline", "List a file's definitions or headings, with their lines.", tool.Reads, outline)
}

func outline(ctx context.Context, request *tool.Request, args outlineArgs) tool.Result {
	document, err := request.View().Read(args.Path)
	if err != nil {
		return tool.FailOn(ctx, request, args.Path, err)
	}
	data := outlineData{Symbols: []outlineEntry{}}
	size := words.Count(linediff.CountLines(document.Text), "line")
	if err := symbols.Unparsed(document.Path, document.Text); err != nil {
		return tool.Result{
			Text: fmt.Sprintf("%s (%s) has no outline because %v. View it by lines, or grep it.",
				document.Path, size, err), Data: data,
		}
	}
	lines := []string{""}
	for _, s := range symbols.Outline(document.Path, document.Text) {
		data.Symbols = append(data.Symbols, outlineEntry{s.Name, s.Kind, s.StartLine, s.EndLine})
		lines = append(lines, fmt.Sprintf("%d-%d %s %s", s.StartLine, s.EndLine, s.Kind, s.Name))
	}
	lines[0] = fmt.Sprintf("%s, %s, %s", document.Path, size, words.Count(len(data.Symbols), "symbol"))
	text, count := fitting(lines)
	if count < len(lines) {
		text += fmt.Sprintf("\n[%d more were cut, from line %d on. Look for them with find_symbol or grep.]",
			len(lines)-count, data.Symbols[count-1].StartLine)
	}
	return tool.Result{Text: text, Data: data}
}
