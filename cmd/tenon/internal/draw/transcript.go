package draw

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
)

const (
	// maxOutputBytes is how much of a running command's latest output an entry keeps.
	maxOutputBytes = 64 << 10
	// maxPromptRows is the longest prompt that is shown whole. A longer one is mostly a pasted log.
	maxPromptRows = 30
)

// Entry is one thing that happened in a task, gathered from its events.
type Entry struct {
	// Type is that of the event that began it.
	Type api.EventType
	// Text is the words, or for a call or a check what the person sees when they open it.
	Text string
	// Unfinished says that more events may change the entry.
	Unfinished bool

	first, result api.TaskEvent
	continues     bool // the words go on from the entry before
}

// Transcript is a task's events as entries.
type Transcript struct {
	Entries []*Entry
	// Waiting is the prompts that the model has not been given yet.
	Waiting []api.TaskEvent
}

// Add takes in the next event.
func (t *Transcript) Add(event api.TaskEvent) {
	t.Waiting = slices.DeleteFunc(t.Waiting, func(w api.TaskEvent) bool { return w.PromptID == event.PromptID })
	switch event.Type {
	case api.EventWaiting:
		t.Waiting = append(t.Waiting, event)
	case api.EventText, api.EventThinking:
		t.addWords(event)
	case api.EventToolCall, api.EventToolOutput, api.EventToolResult, api.EventCheck:
		t.addToCall(event)
	case api.EventPrompt:
		t.begin(&Entry{Type: event.Type, Text: event.Text, first: event})
	case api.EventNotice:
		t.begin(&Entry{Type: event.Type, Text: event.Message})
	case api.EventDone:
		t.Finish()
		t.begin(&Entry{Type: event.Type, Text: event.Message, first: event})
	}
}

// Finish says that no event will change any of the entries so far.
func (t *Transcript) Finish() {
	for _, entry := range t.Entries {
		entry.Unfinished = false
	}
}

// EndWords says that the model has stopped talking for now.
func (t *Transcript) EndWords() {
	if last := t.last(); last != nil && !last.IsCall() {
		last.Unfinished = false
	}
}

func (t *Transcript) last() *Entry {
	if len(t.Entries) == 0 {
		return nil
	}
	return t.Entries[len(t.Entries)-1]
}

func (t *Transcript) begin(entry *Entry) {
	t.EndWords()
	t.Entries = append(t.Entries, entry)
}

func (t *Transcript) addWords(event api.TaskEvent) {
	if last := t.last(); last != nil && last.Type == event.Type && last.Unfinished {
		last.Text += event.Delta
		return
	}
	t.begin(&Entry{Type: event.Type, Text: event.Delta, Unfinished: true})
}

// SplitWords makes the finished blocks of the words that are coming in an entry of their own.
func (t *Transcript) SplitWords() {
	last := t.last()
	if last == nil || last.Type != api.EventText || !last.Unfinished {
		return
	}
	if end := FinishedMarkdown(last.Text); end > 0 {
		t.begin(&Entry{Type: last.Type, Text: last.Text[end:], Unfinished: true, continues: true})
		last.Text = last.Text[:end]
	}
}

func (t *Transcript) addToCall(event api.TaskEvent) {
	if event.Type == api.EventToolCall || event.Status == api.Running {
		t.begin(&Entry{Type: event.Type, Unfinished: true, first: event})
		return
	}
	for _, call := range slices.Backward(t.Entries) {
		if !call.Unfinished || !call.IsCall() || call.first.CallID != event.CallID {
			continue
		}
		call.Text += event.Delta
		call.Text = call.Text[max(0, len(call.Text)-maxOutputBytes):]
		if event.Type == api.EventToolResult || event.Status != "" {
			call.result, call.Unfinished = event, false
			call.Text = cmp.Or(call.Text, event.Detail)
			if event.Type == api.EventCheck { // the text of a tool's result is worded for the model
				call.Text = cmp.Or(call.Text, event.Text)
			}
		}
		return
	}
}

// IsCall reports whether the entry is a tool call or one of Tenon's own checks.
func (e *Entry) IsCall() bool {
	return e.Type == api.EventToolCall || e.Type == api.EventCheck
}

// Opens reports whether the entry takes one line, and has more to show.
func (e *Entry) Opens() bool {
	return e.IsCall() || e.Type == api.EventThinking
}

// Title says in a few words what an entry that opens is doing, or did.
func (e *Entry) Title() string {
	switch {
	case !e.IsCall():
		return "Thinking"
	case e.result.Type == "":
		return cmp.Or(e.first.Activity, e.first.Title, e.first.Name)
	}
	return cmp.Or(e.result.Title, e.first.Title, e.first.Name)
}

// Transcript lays out entries, with blank lines between all but calls. Previous, which may be nil, came before them.
func (t Theme) Transcript(previous *Entry, entries []*Entry, width int) []Line {
	var lines []Line
	for _, entry := range entries {
		body := t.Entry(entry, width)
		if len(body) == 0 {
			continue
		}
		if previous == nil || !previous.Opens() || !entry.Opens() {
			lines = append(lines, nil)
		}
		lines, previous = append(lines, body...), entry
	}
	return lines
}

// Entry lays out one entry.
func (t Theme) Entry(e *Entry, width int) []Line {
	switch e.Type {
	case api.EventPrompt:
		return t.prompt(e, width)
	case api.EventText:
		if e.continues {
			return terminal.Indent(2, t.Markdown(e.Text, width-2))
		}
		return t.Words(e.Text, width)
	case api.EventThinking:
		thought := Thought(e.Text)
		if thought == "" {
			return nil
		}
		return []Line{t.Muted.Line("  ~ ").Add(t.Muted.With(terminal.Italic), thought).Cut(width)}
	case api.EventNotice:
		return t.Remark(t.Warning, "! ", e.Text, width)
	case api.EventDone:
		return t.Ending(e.first, width)
	}
	return []Line{t.call(e, width)}
}

// Thought is a model's thinking as one plain line.
func Thought(markdown string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(markdown, "**", "")), " ")
}

// Words lays out something that the model says.
func (t Theme) Words(markdown string, width int) []Line {
	return terminal.Hang(plain.Line("● "), t.Markdown(markdown, width-2))
}

// Opened lays out what lies behind the one line of a call or a thought.
func (t Theme) Opened(e *Entry, width int) []Line {
	if !e.IsCall() {
		return t.Markdown(e.Text, width)
	}
	var arguments struct {
		Command, Path, Content string
		Old                    string `json:"old_str"`
		New                    string `json:"new_str"`
	}
	_ = json.Unmarshal(e.first.Arguments, &arguments) // those of another shape show only through the title
	var lines []Line
	if command := cmp.Or(e.first.Command, arguments.Command); command != "" {
		lines = append(terminal.Hang(t.Accent.Line("$ "), bold.Lines(command, width-2)), nil)
	}
	edit := api.Hunk{OldText: arguments.Old, NewText: arguments.New + arguments.Content}
	if edit.OldText != "" || edit.NewText != "" {
		rows := t.Hunks(api.ChangedFile{Path: arguments.Path, Hunks: []api.Hunk{edit}}, "")[0]
		for i := range rows {
			rows[i].number = 0 // where the text lies is not known
		}
		lines = append(t.Rows(rows, width), nil)
	}
	lines = append(lines, plain.Lines(e.Text, width)...)
	if len(lines) == 0 {
		return t.Muted.Lines(cmp.Or(e.result.Summary, "There is nothing more to show."), width)
	}
	return lines
}

func (t Theme) prompt(e *Entry, width int) []Line {
	lines := plain.Lines(cmp.Or(e.Text, "Run a plan"), width-3)
	if hidden := len(lines) - maxPromptRows/2; len(lines) > maxPromptRows {
		lines = append(lines[:maxPromptRows/2], t.Muted.Line("… "+words.Count(hidden, "more line")))
	}
	var attached []string
	for _, path := range e.first.Paths {
		if !strings.Contains(e.Text, path) {
			attached = append(attached, path)
		}
	}
	if len(attached) > 0 {
		lines = append(lines, t.Muted.Lines("with "+strings.Join(attached, ", "), width-3)...)
	}
	if t.Band == plain {
		for i, line := range lines {
			lines[i] = line.On(bold)
		}
		return terminal.Hang(bold.With(t.Accent).Line("› "), lines)
	}
	// The band is only as wide as the text, so that it survives a narrower window.
	lines = terminal.Hang(t.Accent.Line("› "), lines)
	widest := slices.MaxFunc(lines, func(a, b Line) int { return a.Width() - b.Width() }).Width()
	for i, line := range lines {
		lines[i] = line.Pad(widest + 1).On(t.Band)
	}
	return lines
}

func (t Theme) call(e *Entry, width int) Line {
	mark, summary := t.Good.Line("  • "), e.result.Summary
	switch {
	case e.Unfinished:
		mark = t.Accent.Line("  ◦ ")
	case e.result.Type == "" || e.result.Status == api.Cancelled:
		mark, summary = t.Muted.Line("  ◦ "), "stopped"
	case e.Type == api.EventCheck: // a comparison may be meant to fail; the evidence judges
		mark = t.Muted.Line("  • ")
		summary, _, _ = strings.Cut(e.result.Text, "\n")
	case !e.result.OK:
		mark = t.Bad.Line("  ✗ ")
	}
	var after Line
	if summary != "" {
		after = t.Muted.Line(" · " + summary).Cut(max(width/3, width-plain.Line(e.Title()).Width()-mark.Width()))
	}
	return terminal.Join(terminal.Join(mark, plain.Line(e.Title())).Cut(width-after.Width()), after)
}

// Ending says how a turn ended. A turn that completed and has nothing to add takes no lines.
func (t Theme) Ending(done api.TaskEvent, width int) []Line {
	switch done.Status {
	case api.Completed:
		return t.Remark(t.Muted, "  ", done.Message, width)
	case api.Cancelled:
		return t.Remark(t.Warning, "■ ", cmp.Or(done.Message, "Stopped."), width)
	}
	return t.Remark(t.Bad, "✗ ", done.Message, width)
}
