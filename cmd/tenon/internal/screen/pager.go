package screen

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/runner"
)

// Pager is a page of text to read.
type Pager struct {
	screen *Screen
	title  string
	layout func(width int) []Line

	lines      []Line
	width, top int
}

// Read opens a pager on the lines that layout gives for a width.
func (s *Screen) Read(title string, layout func(width int) []Line) {
	s.Open(&Pager{screen: s, title: title, layout: layout})
}

// ShowLong shows text to a person at a terminal that can draw: in their $PAGER, or else in a Pager.
func ShowLong(ctx context.Context, term *terminal.Terminal, title string, layout func(width int) []Line) error {
	width, height := term.Out.Size()
	lines := layout(width)
	if len(lines) < height {
		term.Out.Show(lines...)
		return nil
	}
	if line := os.Getenv("PAGER"); line != "" {
		pager := runner.NewForeground(line)
		pager.SetDefault("LESS", "FRX")
		pager.SetStdin(strings.NewReader(terminal.Render(lines, term.Out.HasColour()) + "\n"))
		if err := pager.Run(); err != nil {
			return fmt.Errorf("$PAGER (%s) failed: %w", line, err)
		}
		return nil
	}
	s := New(term)
	return s.Run(ctx, func() { s.Read(title, layout) })
}

// Scroll is where the top of a view of the given height goes for a key. It is false for a key that doesn't scroll.
func Scroll(key string, top, height, count int) (int, bool) {
	page := max(1, height-2)
	step, scrolls := map[string]int{
		"down": 1, "j": 1, "up": -1, "k": -1, "space": page, "pgdown": page, "ctrl+f": page, "b": -page, "pgup": -page,
		"ctrl+b": -page, "ctrl+d": page / 2, "ctrl+u": -page / 2, "G": count, "end": count, "g": -count, "home": -count,
	}[key]
	return max(0, min(top+step, count-height)), scrolls
}

// Closes reports whether a key closes a page that is only for reading.
func Closes(key string) bool {
	return key == "q" || key == "esc" || key == "ctrl+c"
}

// frameRows is what Frame adds to a body.
const frameRows = 4

// Room is the height of a body that Frame can hold.
func (s *Screen) Room() int { return max(1, s.Height-frameRows) }

// Frame is a page that shows body from its row top, between a title and pairs of keys and what they do.
func (s *Screen) Frame(title string, body []Line, top int, keys ...string) []Line {
	var place Line
	if len(body) > s.Room() {
		place = s.Theme.Muted.Line(fmt.Sprintf("%d-%d of %d ", top+1, top+s.Room(), len(body)))
	}
	return slices.Concat(
		[]Line{terminal.Spread(terminal.Bold.Line(" "+title), place, s.Width), s.Rule()},
		Fill(body[top:], s.Room()),
		[]Line{s.Rule()}, terminal.Indent(1, s.Theme.Keys(s.Width-1, keys...)[:1]))
}

// Key implements Page.
func (p *Pager) Key(key string) {
	if Closes(key) {
		p.screen.Close(p)
	}
	p.top, _ = Scroll(key, p.top, p.screen.Room(), len(p.lines))
}

// Lines implements Page.
func (p *Pager) Lines(int) []Line {
	if p.width != p.screen.Width {
		p.width, p.lines = p.screen.Width, nil
		for _, line := range p.layout(p.width - 1) {
			p.lines = append(p.lines, line.Fold(p.width)...)
		}
	}
	p.Key("")
	return p.screen.Frame(p.title, p.lines, p.top, "↑↓", "scroll", "space b", "page", "g G", "ends", "q", "close")
}
