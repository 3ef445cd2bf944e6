package session

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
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
	cost                      float64
}

func (p *progress) show(event api.TaskEvent) {
	switch event.Type {
	case api.EventText:
		p.words.WriteString(event.Delta)
		p.answer.Print(terminal.Plain, event.Delta)
	case api.EventThinking:
		p.log.Print(terminal.Dim, event.Delta)
	case api.EventNotice:
		p.log.Linef(terminal.Yellow, "%s", event.Message)
	case api.EventToolCall:
		p.showCall(event)
	case api.EventToolOutput:
		p.showOutput(event)
	case api.EventToolResult:
		p.showResult(event)
	case api.EventUsage:
		p.inputTokens += event.InputTokens
		p.outputTokens += event.OutputTokens
		p.cost += event.Cost
	case api.EventCheck:
		p.showCheck(event)
	}
}

// showCall holds back a call that runs beside an earlier one, so that each result comes under its own heading.
func (p *progress) showCall(event api.TaskEvent) {
	p.words.Reset()
	p.answer.EndLine()
	if p.running = append(p.running, event.Name+" "+describeArguments(event.Arguments)); len(p.running) == 1 {
		p.log.Linef(terminal.Cyan, "> %s", p.running[0])
	}
}

func (p *progress) showOutput(event api.TaskEvent) {
	p.streamed[event.CallID] = true
	for line := range strings.Lines(event.Delta) {
		if !p.midOutput {
			line = "  " + line
		}
		p.midOutput = !strings.HasSuffix(line, "\n")
		p.log.Print(terminal.Dim, line)
	}
}

func (p *progress) showResult(event api.TaskEvent) {
	p.midOutput = false
	style, limit := terminal.Dim, resultLines
	if !event.OK {
		style = terminal.Red
	}
	lines := strings.Split(strings.TrimRight(event.Text, "\n"), "\n")
	switch {
	case p.streamed[event.CallID]:
		lines = lines[:1] // the verdict; the rest repeats the output
	case event.OK && event.Summary != "" && p.log.IsTerminal():
		lines = []string{event.Summary}
	}
	if len(lines) > limit {
		lines = append(lines[:limit], fmt.Sprintf("… %s", words.Count(len(lines)-limit, "more line")))
	}
	p.log.Linef(style, "  %s", strings.Join(lines, "\n  "))
	if p.running = p.running[min(1, len(p.running)):]; len(p.running) > 0 {
		p.log.Linef(terminal.Cyan, "> %s", p.running[0])
	}
}

// showCheck leaves a run's output out, since the evidence has the part of it that matters.
func (p *progress) showCheck(event api.TaskEvent) {
	if event.Status != api.Running {
		return
	}
	if p.answer.EndLine(); p.log.IsTerminal() {
		p.log.Linef(terminal.Cyan, "> %s", event.Activity)
		return
	}
	p.log.Linef(terminal.Plain, "Testing the changes: %s\n  %s", event.Command, event.Activity)
}

func (p *progress) showDone(event api.TaskEvent) {
	p.answer.EndLine()
	style := terminal.Bold
	if event.Status != api.Completed {
		style = terminal.Red
	}
	ending := string(event.Status)
	if event.Status == api.Limit {
		ending = "stopped at a limit"
	}
	p.log.Linef(style, "%s", strings.TrimSpace("Task "+ending+". "+event.Message))
	if p.inputTokens == 0 {
		return
	}
	usage := fmt.Sprintf("Tokens: %d in, %d out.", p.inputTokens, p.outputTokens)
	if p.cost > 0 && p.log.IsTerminal() {
		usage += " Cost: " + draw.Dollars(p.cost) + "."
	}
	p.log.Linef(terminal.Dim, "%s", usage)
}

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
