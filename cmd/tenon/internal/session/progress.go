package session

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/words"
	"tenon/lsp"
)

// resultLines is how much of a tool's result is shown. The model gets all of it.
const resultLines = 14

// progress prints the events of one turn.
type progress struct {
	log    *terminal.Stream
	answer *terminal.Stream // gets the model's words

	words strings.Builder // the model's, since its last call
	// running has the heading of each call that has no result yet. Only the first has been shown.
	running                   []string
	streamed                  map[string]bool // calls whose output has been shown already
	midOutput                 bool
	inputTokens, outputTokens int
}

func (p *progress) show(event lsp.Event) {
	switch event.Type {
	case "text":
		p.words.WriteString(event.Delta)
		p.answer.Print(terminal.Plain, event.Delta)
	case "thinking":
		p.log.Print(terminal.Dim, event.Delta)
	case "notice":
		p.log.Linef(terminal.Yellow, "%s", event.Message)
	case "toolCall":
		p.showCall(event)
	case "toolOutput":
		p.showOutput(event)
	case "toolResult":
		p.showResult(event)
	case "usage":
		p.inputTokens += event.InputTokens
		p.outputTokens += event.OutputTokens
	case "done":
		p.showDone(event)
	}
}

// showCall holds back a call that runs beside an earlier one, so that each result comes under its own heading.
func (p *progress) showCall(event lsp.Event) {
	p.words.Reset()
	p.answer.EndLine()
	if p.running = append(p.running, event.Name+" "+describeArguments(event.Arguments)); len(p.running) == 1 {
		p.log.Linef(terminal.Cyan, "> %s", p.running[0])
	}
}

func (p *progress) showOutput(event lsp.Event) {
	p.streamed[event.CallID] = true
	for line := range strings.Lines(event.Delta) {
		if !p.midOutput {
			line = "  " + line
		}
		p.midOutput = !strings.HasSuffix(line, "\n")
		p.log.Print(terminal.Dim, line)
	}
}

func (p *progress) showResult(event lsp.Event) {
	p.midOutput = false
	style, limit := terminal.Dim, resultLines
	if !event.OK {
		style = terminal.Red
	}
	lines := strings.Split(strings.TrimRight(event.Text, "\n"), "\n")
	if p.streamed[event.CallID] {
		lines = lines[:1] // the verdict; the rest repeats the output
	}
	if len(lines) > limit {
		lines = append(lines[:limit], fmt.Sprintf("… %s", words.Count(len(lines)-limit, "more line")))
	}
	p.log.Linef(style, "  %s", strings.Join(lines, "\n  "))
	if p.running = p.running[min(1, len(p.running)):]; len(p.running) > 0 {
		p.log.Linef(terminal.Cyan, "> %s", p.running[0])
	}
}

func (p *progress) showDone(event lsp.Event) {
	p.answer.EndLine()
	style := terminal.Bold
	if event.Status != "completed" {
		style = terminal.Red
	}
	p.log.Linef(style, "Task %s. %s", endings[event.Status], event.Message)
	if p.inputTokens > 0 {
		p.log.Linef(terminal.Dim, "Tokens: %d in, %d out.", p.inputTokens, p.outputTokens)
	}
}

var endings = map[string]string{"completed": "completed", "failed": "failed", "cancelled": "cancelled", "limit": "stopped at a limit"}

// describeArguments gives a call's subject first, then its short options. Long text shows up in the diff.
func describeArguments(raw json.RawMessage) string {
	var arguments map[string]any
	if json.Unmarshal(raw, &arguments) != nil {
		return string(raw)
	}
	var words []string
	for _, subject := range []string{"command", "action", "pattern", "name", "path"} {
		if value, ok := arguments[subject]; ok {
			words = append(words, fmt.Sprint(value))
			delete(arguments, subject)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if arguments[name] != nil && !slices.Contains([]string{"content", "old_str", "new_str"}, name) {
			words = append(words, fmt.Sprintf("%s=%v", name, arguments[name]))
		}
	}
	return strings.Join(words, " ")
}
