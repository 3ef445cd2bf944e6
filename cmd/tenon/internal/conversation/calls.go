package conversation

import (
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

// callsPage lists a task's calls and thoughts under their prompts, and opens one. The scrollback can't be changed,
// so it takes a page.
type callsPage struct {
	screen     *screen.Screen
	transcript *draw.Transcript
	chosen     int // among the entries that open
}

func (c *conversation) openCalls() {
	page := &callsPage{screen: c.screen, transcript: &c.transcript}
	if page.chosen = len(page.calls()) - 1; page.chosen < 0 {
		c.hint = "No tool has been called yet."
		return
	}
	c.screen.Open(page)
}

func (p *callsPage) calls() []*draw.Entry {
	return slices.DeleteFunc(slices.Clone(p.transcript.Entries), func(entry *draw.Entry) bool {
		return !entry.Opens() || !entry.IsCall() && strings.TrimSpace(entry.Text) == ""
	})
}

// Key implements screen.Page.
func (p *callsPage) Key(key string) {
	calls := p.calls()
	switch {
	case screen.Closes(key) || key == "ctrl+o":
		p.screen.Close(p)
	case key == "enter" || key == "right":
		theme, call := p.screen.Theme, calls[p.chosen]
		p.screen.Read(call.Title(), func(width int) []screen.Line {
			return terminal.Indent(1, theme.Opened(call, width-1))
		})
	default:
		p.chosen, _ = screen.Scroll(key, p.chosen, p.screen.Room(), len(calls)-1+p.screen.Room())
	}
}

// Lines implements screen.Page.
func (p *callsPage) Lines(int) []screen.Line {
	theme, width, calls := p.screen.Theme, p.screen.Width-3, p.calls()
	var lines []screen.Line
	row, next := 0, 0
	for _, entry := range p.transcript.Entries {
		switch {
		case entry.Type == api.EventPrompt:
			if len(lines) > 0 {
				lines = append(lines, nil)
			}
			lines = append(lines, terminal.Indent(1, theme.Entry(entry, width)[:1])...)
		case next < len(calls) && entry == calls[next]:
			line := terminal.Join(terminal.Spaces(2), theme.Entry(entry, width)[0])
			if next == p.chosen {
				row = len(lines)
				line = terminal.Join(theme.Accent.Line(" ❯"), theme.Entry(entry, width)[0].On(terminal.Bold))
				line = line.Pad(p.screen.Width).On(theme.Band)
			}
			lines, next = append(lines, line), next+1
		}
	}
	top := screen.Window(row, len(lines), p.screen.Room())
	return p.screen.Frame("Calls", lines, top, "↑↓", "choose", "enter", "open", "q", "close")
}
