package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

const (
	maxPromptRows = 10
	// liveRows is how much of a command's output, or of the model's thinking, shows while it comes.
	liveRows = 3
	// fullWindow is the fill, in percent, from which it is shown as a warning.
	fullWindow = 80
)

// tick redraws the spinner for as long as there is one.
func (c *conversation) tick() {
	if c.ticking || !c.running && c.busy == "" {
		return
	}
	c.ticking = true
	c.screen.After(spinner.MiniDot.FPS, func() {
		c.ticking = false
		c.tick()
	})
}

// View implements screen.Inline.
func (c *conversation) View(menu []screen.Line) (string, *tea.Cursor) {
	theme, area := c.screen.Theme, &c.prompt.area
	area.MaxHeight = max(1, min(maxPromptRows, c.screen.Height/3))
	area.SetWidth(c.width() - 2)
	box := strings.Split(area.View(), "\n")
	for i, row := range box {
		box[i] = "  " + strings.TrimRight(row, " ")
	}
	if c.prompt.isEmpty() {
		box = []string{"  " + c.screen.Render([]screen.Line{theme.Muted.Line(c.placeholder()).Cut(c.width() - 2)})}
	}
	box[0] = c.screen.Render([]screen.Line{terminal.Bold.With(theme.Accent).Line("› ")}) + box[0][2:]

	cursor := area.Cursor()
	above, below := []screen.Line{nil, c.screen.Rule()}, append([]screen.Line{c.screen.Rule()}, c.footer()...)
	if menu == nil {
		above = slices.Concat(c.waiting(), c.state(), []screen.Line{c.screen.Rule()})
		cursor.X, cursor.Y = cursor.X+2, cursor.Y+len(above)
	} else {
		cursor.X, cursor.Y = menu[0].Width(), len(above)
		above = append(above, menu...)
		if box = box[len(box)-1:]; c.prompt.isEmpty() {
			box = nil
		}
	}
	live := c.liveLines()
	room := max(0, c.screen.Height-1-len(above)-len(box)-len(below))
	live = live[max(0, len(live)-room):]
	above = slices.Concat(live, above)
	// Of a view that is taller than the window, the top is not drawn.
	cursor.Y = max(0, cursor.Y+len(live)-max(0, len(above)+len(box)+len(below)-c.screen.Height))
	rows := slices.Concat([]string{c.screen.Render(above)}, box, []string{c.screen.Render(below)})
	return strings.Join(rows, "\n"), cursor
}

func (c *conversation) placeholder() string {
	switch {
	case c.running:
		return "Type to steer it"
	case c.offersActions():
		return "Or type a reply"
	case c.info.TaskID != "":
		return "Reply, or /new for a new task"
	}
	return "Say what to do. @ attaches a file, and ? lists the keys"
}

// liveLayout is the latest layout of the entries that may still change.
type liveLayout struct {
	lines                   []screen.Line
	printed, entries, width int
	keepUntil               time.Time
}

// liveLines spends at most a fifth of the time on layout, since a long block of code is coloured anew as it grows.
// The spinner's next tick draws what that leaves out.
func (c *conversation) liveLines() []screen.Line {
	began, entries := time.Now(), len(c.transcript.Entries)
	if l := c.live; l.printed != c.printed || l.entries != entries || l.width != c.width() || began.After(l.keepUntil) {
		lines := c.layOutLive()
		c.live = liveLayout{lines, c.printed, entries, c.width(), began.Add(5 * time.Since(began))}
	}
	return c.live.lines
}

func (c *conversation) layOutLive() []screen.Line {
	theme, entries := c.screen.Theme, c.transcript.Entries[c.printed:]
	if len(entries) == 0 {
		return nil
	}
	lines, last := theme.Transcript(c.previous, entries, c.width()), entries[len(entries)-1]
	if !last.Opens() || !last.Unfinished || len(lines) == 0 {
		return lines
	}
	tail := last.Text[max(0, len(last.Text)-4*liveRows*c.width()):]
	tail, mark := strings.TrimSpace(strings.ToValidUTF8(tail, "")), terminal.Spaces(4)
	if !last.IsCall() { // the latest of the thought stands in for its start
		lines, tail, mark = lines[:len(lines)-1], draw.Thought(tail), theme.Muted.Line("  ~ ")
	}
	rows := theme.Muted.Lines(tail, c.width()-4)
	return append(lines, terminal.Hang(mark, rows[max(0, len(rows)-liveRows):])...)
}

func (c *conversation) waiting() []screen.Line {
	theme := c.screen.Theme
	var lines []screen.Line
	for i, prompt := range c.transcript.Waiting {
		state := theme.Muted.Line("waiting")
		if i == len(c.transcript.Waiting)-1 {
			state = theme.Muted.Line("waiting · ↑ withdraws")
		}
		text := theme.Muted.Line("› ").Add(terminal.Italic, strings.Join(strings.Fields(prompt.Text), " "))
		lines = append(lines, terminal.Join(text.Cut(c.width()-state.Width()-2), terminal.Spaces(2), state))
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]screen.Line{nil}, lines[max(0, len(lines)-liveRows):]...)
}

// state is the spinner or the row of actions, after a blank line.
func (c *conversation) state() []screen.Line {
	theme := c.screen.Theme
	if c.offersActions() {
		return append([]screen.Line{nil}, c.actionRow()...)
	}
	if !c.running && c.busy == "" {
		return []screen.Line{nil}
	}
	activity, elapsed := cmp.Or(c.busy, "Working"), time.Since(c.since)
	facts := "  " + draw.Elapsed(elapsed)
	if entries := c.transcript.Entries[c.printed:]; len(entries) > 0 && entries[0].Type == api.EventThinking {
		activity = "Thinking"
	}
	if c.stopping {
		activity = "Stopping"
	} else if c.running {
		facts += " · esc stops · ctrl+o opens the calls"
	}
	frames := spinner.MiniDot.Frames
	frame := frames[int(elapsed/spinner.MiniDot.FPS)%len(frames)]
	return []screen.Line{nil, theme.Accent.Line(frame+" "+activity).Add(theme.Muted, facts).Cut(c.width())}
}

func (c *conversation) actionRow() []screen.Line {
	theme := c.screen.Theme
	var lines []screen.Line
	if evidence := c.changeset.Evidence; evidence.Summary() != c.shown.Evidence.Summary() {
		lines = theme.Headline(evidence, c.width()) // as when it has gone stale
	}
	var row screen.Line
	active := c.prompt.isEmpty() && c.actionsReady()
	for i, action := range actions() {
		switch {
		case !active:
			row = row.Add(theme.Muted, "  "+action.label+" ")
		case i == c.action:
			row = row.Add(terminal.Bold.With(theme.Accent), "❯ "+action.label+" ")
		default:
			row = row.Add(terminal.Plain, "  "+action.label+" ")
		}
	}
	if keys := theme.Muted.Line("  ←→ enter"); active && row.Width()+keys.Width() <= c.width() {
		row = terminal.Join(row, keys)
	}
	return append(lines, row.Wrap(c.width())...)
}

func (c *conversation) footer() []screen.Line {
	theme, width := c.screen.Theme, c.width()-2
	if list := c.completion; len(list.options) > 0 {
		return c.screen.Choices(list.options, list.selected, true)
	}
	if c.hint != "" {
		return terminal.Indent(2, theme.Warning.Lines(c.hint, width))
	}
	mode := theme.Muted.Line(" · " + string(c.currentMode()))
	if c.currentMode() != api.ModeEdit {
		mode = theme.Muted.Line(" · ").Add(terminal.Bold.With(theme.Accent), string(c.currentMode()))
	}
	var figures screen.Line
	if usage := c.info.Usage; usage != nil && usage.Window > 0 {
		fill, style := 100*usage.ContextTokens/usage.Window, theme.Muted
		if fill >= fullWindow {
			style = theme.Warning
		}
		figures = style.Line(fmt.Sprintf("%d%% of window", fill))
		if usage.Cost > 0 {
			figures = figures.Add(theme.Muted, " · "+draw.Dollars(usage.Cost))
		}
	}
	model := theme.Muted.Line(cmp.Or(c.currentModel(), "no model")).Cut(width - mode.Width() - figures.Width() - 2)
	return terminal.Indent(2, []screen.Line{terminal.Spread(terminal.Join(model, mode), figures, width)})
}
