package review

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/internal/lazy"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/position"
	"tenon/symbols"
)

const (
	// maxParsed keeps the listing of code actions instant. A larger file gets those that need no outline.
	maxParsed = 512 << 10
	maxFixes  = 3
)

// subject is the code that a task action is about.
type subject struct {
	name     string // for a menu and a task's title
	location api.Location
}

// taskActions offers tasks about the diagnostics, comment, selection or symbol at a range.
func taskActions(rules position.Rules, document editor.Document, params actionParams) (actions []protocol.CodeAction) {
	offer := func(kind protocol.CodeActionKind, title string, mode agent.Mode, about api.Location, prompt string) {
		actions = append(actions, action(kind,
			command(title, commandTask, api.TaskStart{Prompt: prompt, Mode: api.Mode(mode),
				Context: []api.Location{about}})))
	}
	const rewrite = protocol.CodeActionKindRefactorRewrite

	diagnostics := editor.Foreign(document.Path, params.Context.Diagnostics)
	for _, d := range diagnostics[:min(len(diagnostics), maxFixes)] {
		offer(protocol.CodeActionKindQuickFix, fmt.Sprintf(`Fix "%s"`, shorten(d.Message, 44)), agent.ModeEdit,
			lines(document, d.Line, d.EndLine), "Fix "+d.String())
	}
	start, end := rules.Map(document.Text).Span(params.Range)
	if comment, location, ok := commentAt(document, start); ok {
		offer(rewrite, "Do what this comment says", agent.ModeEdit, location,
			fmt.Sprintf("%s\n\nDo what this comment in %s says. If it was only a note of work to do, remove it.",
				comment, document.Path))
	}

	// Helix's cursor is a selection of one character.
	isSelection := utf8.RuneCountInString(strings.TrimSpace(document.Text[start:end])) > 1
	if !isSelection && params.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic {
		return actions // or the light bulb would never go out
	}
	about, label, ok := subject{"the selected code in " + document.Path,
		api.Location{URI: string(document.URI), Range: &params.Range}}, "this", true
	if !isSelection {
		about, ok = symbolAt(document, start)
		label = shorten(about.name, titleWidth)
	}
	if !ok {
		return actions
	}
	offer(rewrite, "Fix "+label, agent.ModeEdit, about.location,
		fmt.Sprintf("Fix %s\n\nFind what is wrong with it and correct that. If nothing is, say so and change nothing.",
			about.name))
	offer(rewrite, "Explain "+label, agent.ModeAsk, about.location,
		fmt.Sprintf("Explain %s\n\nSay what it does, how it is used and what is easy to miss.", about.name))
	offer(rewrite, "Add tests for "+label, agent.ModeEdit, about.location,
		fmt.Sprintf("Add tests for %s\n\nFollow the project's own tests, cover the edge cases, and run them.",
			about.name))
	offer(rewrite, "Document "+label, agent.ModeEdit, about.location,
		fmt.Sprintf("Document %s\n\nFollow the project's style of comments, and change no behaviour.", about.name))
	return actions
}

// lines is the location of whole lines, counted from 1.
func lines(document editor.Document, first, last int) api.Location {
	span := api.InputRange{Start: api.InputPosition{Line: float64(first - 1)},
		End: api.InputPosition{Line: float64(last)}}
	return api.Location{URI: string(document.URI), Range: &span}
}

func lineOf(text string, offset int) int {
	return 1 + strings.Count(text[:offset], "\n")
}

func symbolAt(document editor.Document, offset int) (subject, bool) {
	if len(document.Text) > maxParsed {
		return subject{}, false
	}
	symbol, ok := symbols.Enclosing(symbols.Outline(document.Path, document.Text), lineOf(document.Text, offset))
	return subject{symbol.Name, lines(document, symbol.StartLine, symbol.EndLine)}, ok
}

var commentLine = lazy.Regexp(`^\s*(//|/\*|\* |# |--\s|;|%|<!--)`)

// commentAt finds the comment that the line at offset ends in, with the comment lines around it.
func commentAt(document editor.Document, offset int) (text string, location api.Location, ok bool) {
	source := document.Text
	// Both tests take the bounds of a line without its end.
	endsInComment := func(start, end int) bool { return commentLine().MatchString(source[start:end]) }
	isComment := endsInComment
	if symbols.Supported(document.Path) && len(source) <= maxParsed {
		roles := symbols.Roles(document.Path, source)
		endsInComment = func(start, end int) bool {
			last := start + len(strings.TrimRight(source[start:end], " \t\r")) - 1
			return last >= start && roles.At(last) == symbols.Comment
		}
		isComment = func(start, end int) bool {
			return endsInComment(start, end) &&
				roles.At(end-len(strings.TrimLeft(source[start:end], " \t"))) == symbols.Comment
		}
	}
	start, end := lineAround(source, offset)
	if !endsInComment(start, end) {
		return "", location, false
	}
	for start > 0 && isComment(lineAround(source, start)) && isComment(lineAround(source, start-1)) {
		start, _ = lineAround(source, start-1)
	}
	for end < len(source) && isComment(lineAround(source, end+1)) {
		_, end = lineAround(source, end+1)
	}
	text = strings.TrimSpace(source[start:min(end, start+4096)])
	return strings.TrimLeft(text, "/*#-;% \t"), lines(document, lineOf(source, start), lineOf(source, end)), true
}

func lineAround(text string, offset int) (start, end int) {
	rest, _, _ := strings.Cut(text[offset:], "\n")
	return strings.LastIndexByte(text[:offset], '\n') + 1, offset + len(rest)
}
