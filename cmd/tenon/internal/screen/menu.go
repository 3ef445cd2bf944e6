package screen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tenon/cmd/tenon/internal/terminal"
)

const (
	// ReadingTime passes before a question takes an answer: a key sooner than that was meant for something else.
	ReadingTime = 400 * time.Millisecond
	// typingPause is the quiet that shows that a person who was typing has stopped to read.
	typingPause = time.Second
	maxMenuRows = 8
)

// Menu is a question with a list of answers.
type Menu struct {
	Title string
	// Body, if set, lays out what the question is about.
	Body    func(width int) []Line
	Options []Option
	// Cancel, if set, is called for Escape.
	Cancel func()
	// Selected is where the choice starts.
	Selected int
	// Filter makes typing narrow the options, for a list that the person asked for.
	Filter bool
	// Other, if set, is offered the typed filter as one more option.
	Other func(text string)

	typed   string
	scroll  int
	readyAt time.Time
	// shortcuts are the latest keys, if they selected options. Text right after them shows that they began a prompt.
	shortcuts []tea.Msg
}

// Option is one answer. Its key, if it has one, selects it, and Enter then gives it.
type Option struct {
	Key, Label, Detail string
	Choose             func()
}

// Ask shows a menu, after any that are waiting.
func (s *Screen) Ask(menu *Menu) {
	if s.menus = append(s.menus, menu); len(s.menus) == 1 {
		s.present(menu)
	}
}

// Dismiss takes a menu away unanswered.
func (s *Screen) Dismiss(menu *Menu) {
	at := slices.Index(s.menus, menu)
	if at < 0 {
		return
	}
	if s.menus = slices.Delete(s.menus, at, at+1); at == 0 && len(s.menus) > 0 {
		s.present(s.menus[0])
	}
}

// Confirm asks before something that the person may not have meant.
func (s *Screen) Confirm(title, caution, yes, no string, then func()) {
	s.Ask(&Menu{
		Title: title, Selected: 1,
		Body:    func(width int) []Line { return s.Theme.Warning.Lines(caution, width) },
		Options: []Option{{Key: "y", Label: yes, Choose: then}, {Key: "n", Label: no, Choose: func() {}}},
	})
}

func (s *Screen) present(menu *Menu) {
	switch {
	case menu.Filter:
	case s.drafting():
		menu.Selected = -1 // so that the Enter which ends the draft answers nothing
		s.hold(menu, max(ReadingTime, typingPause-time.Since(s.lastKey)))
	default:
		s.hold(menu, ReadingTime)
	}
}

func (s *Screen) drafting() bool {
	return s.Inline != nil && len(s.pages) == 0 && s.Inline.HasDraft()
}

func (s *Screen) hold(menu *Menu, delay time.Duration) {
	menu.readyAt = time.Now().Add(delay)
	s.After(delay, func() {}) // to draw it as ready
}

func (m *Menu) ready() bool { return !time.Now().Before(m.readyAt) }

func (m *Menu) matching() []Option {
	options := slices.DeleteFunc(slices.Clone(m.Options), func(option Option) bool {
		return !strings.Contains(strings.ToLower(option.Label), strings.ToLower(m.typed))
	})
	known := slices.ContainsFunc(options, func(option Option) bool { return option.Label == m.typed })
	if typed := strings.TrimSpace(m.typed); m.Other != nil && typed != "" && !known {
		options = append(options, Option{Label: typed, Detail: "as typed", Choose: func() { m.Other(typed) }})
	}
	return options
}

func (s *Screen) menuInput(m *Menu, msg tea.Msg) {
	press, _ := msg.(tea.KeyPressMsg)
	key, text := press.String(), press.Text
	if paste, ok := msg.(tea.PasteMsg); ok {
		key, text = "", paste.Content
	}
	options := m.matching()
	shortcut := slices.IndexFunc(options, func(option Option) bool { return option.Key != "" && option.Key == key })
	var typed []tea.Msg
	if text != "" && time.Since(s.lastKey) < typingPause {
		typed = m.shortcuts
	}
	typed, m.shortcuts = append(typed, msg), nil
	switch {
	case m.Filter && text != "":
		m.typed, m.Selected = m.typed+text, 0
	case m.Filter && key == "backspace":
		runes := []rune(m.typed)
		m.typed, m.Selected = string(runes[:max(0, len(runes)-1)]), 0
	case m.ready() && shortcut >= 0:
		m.Selected, m.shortcuts = shortcut, typed
	case text != "" || key == "backspace": // the person is still typing a prompt
		m.Selected = -1
		s.hold(m, typingPause)
		if s.Inline != nil && len(s.pages) == 0 {
			for _, each := range typed {
				s.Inline.Draft(each)
			}
		}
	case key == "ctrl+c" || key == "esc":
		if s.Dismiss(m); m.Cancel != nil {
			m.Cancel()
		}
	case !m.ready() || len(options) == 0:
	case key == "down" || key == "tab" || key == "ctrl+n":
		m.Selected = (m.Selected + 1) % len(options)
	case key == "up" || key == "shift+tab" || key == "ctrl+p":
		m.Selected = (max(m.Selected, 0) + len(options) - 1) % len(options)
	case key == "pgdown":
		m.scroll += s.Height / 3
	case key == "pgup":
		m.scroll = max(0, m.scroll-s.Height/3)
	case key == "enter" && m.Selected >= 0:
		s.Dismiss(m)
		options[m.Selected].Choose()
	}
}

func (s *Screen) menuLines(m *Menu) []Line {
	theme, width := s.Theme, s.Width-1
	title := terminal.Bold.Line(m.Title).Add(theme.Accent, " "+m.typed)
	lines := terminal.Indent(1, title.Wrap(width-1))
	options := m.matching()
	if m.shortcuts != nil { // or the key of an option that was selected already would seem to do nothing
		options[m.Selected].Detail = "← press enter"
	}
	choices := s.Choices(options, m.Selected, m.ready())
	hints := []Line{nil}
	switch {
	case m.Filter:
		hints = theme.Keys(width-1, "↑↓", "choose", "enter", "confirm", "type", "to search", "esc", "cancel")
	case m.ready():
		hints = theme.Keys(width-1, "↑↓", "choose", "enter", "confirm", "esc", "cancel")
	}
	if m.Body != nil {
		const otherRows = 8 // of rules, gaps, a draft and the footer
		body := m.Body(width - 3)
		if room := max(2, s.Height-len(lines)-len(choices)-otherRows); len(body) > room {
			m.scroll = min(m.scroll, len(body)-room)
			more := fmt.Sprintf("Lines %d-%d of %d. PgUp and PgDn show the rest.", m.scroll+1, m.scroll+room, len(body))
			body = append(body[m.scroll:m.scroll+room], terminal.Bold.With(theme.Warning).Line(more))
		}
		if len(body) > 0 {
			lines = slices.Concat(lines, terminal.Indent(3, body), []Line{nil})
		}
	}
	return slices.Concat(lines, choices, terminal.Indent(1, hints))
}

// Choices lists options, as many as fit around the selected one.
func (s *Screen) Choices(options []Option, selected int, ready bool) []Line {
	theme, rows := s.Theme, min(maxMenuRows, max(3, s.Height/3))
	if len(options) == 0 {
		return []Line{theme.Muted.Line("   Nothing matches")}
	}
	column := 0
	for _, option := range options {
		column = max(column, terminal.Plain.Line(option.Label).Width())
		if option.Detail != "" {
			column = min(column, max(s.Width/2, s.Width-8-terminal.Plain.Line(option.Detail).Width()))
		}
	}
	var lines []Line
	first := Window(selected, len(options), rows)
	for i, option := range options[first:min(first+rows, len(options))] {
		mark, style := "   ", terminal.Plain
		switch {
		case !ready:
			style = theme.Muted
		case first+i == selected:
			mark, style = " ❯ ", terminal.Bold.With(theme.Accent)
		}
		line, label := style.Line(mark), style.Line(option.Label)
		if option.Key != "" {
			line = line.Add(theme.Muted, option.Key+"  ")
		}
		if option.Detail != "" {
			label = label.Cut(column).Pad(column+2).Add(theme.Muted, option.Detail)
		}
		lines = append(lines, terminal.Join(line, label).Cut(s.Width-1))
	}
	if len(options) > rows {
		lines = append(lines, theme.Muted.Line(fmt.Sprintf("   %d of %d", selected+1, len(options))))
	}
	return lines
}
