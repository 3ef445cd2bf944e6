// Package screen runs the terminal's interactive views on Bubble Tea: a prompt below the scrollback, pages that
// fill the window, and menus over either. Views change only on the screen's goroutine. Others reach it with Post.
package screen

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/terminal"
)

const (
	// backgroundPatience is how long the first lines wait for the terminal to name its background.
	backgroundPatience = 150 * time.Millisecond
	// frameTime is long enough for Bubble Tea to draw a view.
	frameTime = 40 * time.Millisecond
)

// Line is one row of styled text.
type Line = terminal.Line

// Page is a view that fills the window.
type Page interface {
	Key(key string)
	// Lines is what the page shows in the given number of rows.
	Lines(height int) []Line
}

// Inline is the view below the scrollback.
type Inline interface {
	// Input takes a key or a paste.
	Input(tea.Msg)
	// Draft takes text that was typed at a menu which didn't want it.
	Draft(tea.Msg)
	HasDraft() bool
	// View is given the rows of the open menu, if there is one. It always has a cursor, which a resize goes by.
	View(menu []Line) (string, *tea.Cursor)
}

// Screen is the Bubble Tea model.
type Screen struct {
	Width, Height int
	Theme         draw.Theme
	// Inline may be nil. The screen then ends with its last page.
	Inline Inline

	term     *terminal.Terminal
	profile  colorprofile.Profile
	start    func() // until it has been called
	pages    []Page
	erasing  bool // the first page waits for an empty inline view to be drawn
	widened  bool // the window has grown under a page
	menus    []*Menu
	lastKey  time.Time
	commands []tea.Cmd // for the update under way to return

	unprinted []Line
	printing  bool
	prints    int
	quitting  bool
	drawn     tea.View // the latest inline view

	mu     sync.Mutex // guards posted
	posted []func()
	wake   chan struct{}
}

type (
	wakeMsg    struct{}
	printedMsg struct{}
)

// New makes a screen on a terminal that can draw.
func New(term *terminal.Terminal) *Screen {
	s := &Screen{Theme: draw.Basic, term: term, wake: make(chan struct{}, 1)}
	s.Width, s.Height = term.Out.Size()
	return s
}

// Run takes the keyboard until the screen quits. It calls start once the theme is known.
func (s *Screen) Run(ctx context.Context, start func()) error {
	s.start = start
	program := tea.NewProgram(s, tea.WithInput(s.term.In), tea.WithoutSignalHandler())
	running, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		for interrupted := ctx.Done(); ; {
			select {
			case <-s.wake:
				program.Send(wakeMsg{})
			case <-interrupted:
				interrupted = nil
				s.Post(s.Quit)
			case <-running.Done():
				return
			}
		}
	}()
	_, err := program.Run()
	return errors.Join(err, ctx.Err())
}

// Post has the screen's goroutine call f, after everything that was posted before. It never blocks.
func (s *Screen) Post(f func()) {
	s.mu.Lock()
	s.posted = append(s.posted, f)
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// After posts f once some time has passed.
func (s *Screen) After(delay time.Duration, f func()) {
	time.AfterFunc(delay, func() { s.Post(f) })
}

// Async does work on a goroutine of its own, and posts then with the outcome.
func Async[T any](s *Screen, work func() (T, error), then func(T, error)) {
	go func() {
		value, err := work()
		s.Post(func() { then(value, err) })
	}()
}

// Do hands a command to Bubble Tea.
func (s *Screen) Do(command tea.Cmd) { s.commands = append(s.commands, command) }

// Print adds lines to the scrollback. While a page is open they wait.
func (s *Screen) Print(lines ...Line) { s.unprinted = append(s.unprinted, lines...) }

// Render is lines as the terminal is to get them.
func (s *Screen) Render(lines []Line) string { return terminal.Render(lines, s.term.Out.HasColour()) }

// Open puts a page in front. The inline view is erased first, or a resize would rewrap it out of Bubble Tea's sight.
func (s *Screen) Open(page Page) {
	if s.pages = append(s.pages, page); len(s.pages) == 1 && s.Inline != nil {
		s.erasing = true
		s.After(frameTime, func() { s.erasing = false })
	}
}

// Close takes a page away.
func (s *Screen) Close(page Page) {
	s.pages = slices.DeleteFunc(s.pages, func(open Page) bool { return open == page })
	if len(s.pages) == 0 && s.Inline == nil {
		s.Quit()
	}
}

// IsOpen reports whether a page is open, in front or behind another.
func (s *Screen) IsOpen(page Page) bool { return slices.Contains(s.pages, page) }

// CloseAll goes back to the inline view.
func (s *Screen) CloseAll() { s.pages = nil }

// Quit ends the screen once everything has been printed.
func (s *Screen) Quit() { s.quitting, s.pages = true, nil }

// Init implements tea.Model.
func (s *Screen) Init() tea.Cmd {
	if !s.term.Out.HasColour() {
		s.Post(s.begin)
		return nil
	}
	s.After(backgroundPatience, s.begin)
	return tea.RequestBackgroundColor
}

func (s *Screen) begin() {
	if start := s.start; start != nil {
		s.start = nil
		start()
	}
}

// Update implements tea.Model.
func (s *Screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case wakeMsg:
		s.mu.Lock()
		posted := s.posted
		s.posted = nil
		s.mu.Unlock()
		for _, f := range posted {
			f()
		}
	case printedMsg:
		s.printing = false
		s.prints++
	case tea.WindowSizeMsg:
		s.resize(msg.Width, msg.Height)
	case tea.ColorProfileMsg:
		s.profile = msg.Profile
	case tea.BackgroundColorMsg:
		if s.profile >= colorprofile.ANSI256 {
			s.Theme = draw.Tinted(msg.IsDark(), s.profile == colorprofile.TrueColor)
		}
		s.begin()
	case tea.KeyPressMsg, tea.PasteMsg:
		s.input(msg)
		s.lastKey = time.Now()
	}
	if s.widened && len(s.pages) == 0 {
		// tmux 3.3 would spill the rewrapped rows of the closing page into the scrollback.
		_, _ = os.Stdout.WriteString(ansi.EraseEntireScreen)
		s.widened = false
	}
	s.flush()
	commands := s.commands
	s.commands = nil
	return s, tea.Batch(commands...)
}

func (s *Screen) input(msg tea.Msg) {
	key, isKey := msg.(tea.KeyPressMsg)
	switch {
	case s.quitting:
	case isKey && key.String() == "ctrl+z":
		s.Do(tea.Suspend)
	case len(s.menus) > 0:
		s.menuInput(s.menus[0], msg)
	case len(s.pages) > 0:
		if isKey {
			s.pages[len(s.pages)-1].Key(key.String())
		}
	case s.Inline != nil:
		s.Inline.Input(msg)
	}
}

// flush prints one batch at a time, since Bubble Tea runs commands in no order.
func (s *Screen) flush() {
	switch {
	case s.printing || len(s.pages) > 0:
	case len(s.unprinted) > 0:
		text := s.Render(s.unprinted) + ansi.ResetStyle // an empty string would print no line
		s.unprinted, s.printing = nil, true
		s.Do(tea.Sequence(tea.Println(text), func() tea.Msg { return printedMsg{} }))
	case s.quitting:
		s.Do(tea.Quit)
	}
}

// resize makes up for a terminal that has rewrapped the inline view. Bubble Tea redraws from as many rows above the
// cursor as the view had before, which would leave the extra rows behind. It draws nothing until the update ends.
func (s *Screen) resize(width, height int) {
	rewraps := os.Getenv("XTERM_VERSION") == "" && os.Getenv("TERM") != "linux"
	if cursor := s.drawn.Cursor; cursor != nil && width < s.Width && len(s.pages) == 0 && rewraps {
		extra := cursor.X / width
		for _, row := range strings.Split(ansi.Strip(s.drawn.Content), "\n")[:cursor.Y] {
			extra += (min(s.Width, ansi.StringWidth(strings.TrimRight(row, " "))) - 1) / width
		}
		if extra > 0 {
			_, _ = os.Stdout.WriteString(ansi.CursorUp(extra))
		}
	}
	s.widened = s.widened || width > s.Width && len(s.pages) > 0 && !s.erasing
	s.Width, s.Height = width, height
}

// View implements tea.Model.
func (s *Screen) View() tea.View {
	var menu []Line
	if len(s.menus) > 0 {
		menu = s.menuLines(s.menus[0])
	}
	if len(s.pages) > 0 && !s.erasing {
		if len(menu) > 0 {
			menu = append([]Line{s.Rule()}, menu...)
		}
		height := max(0, s.Height-len(menu))
		lines := Fill(s.pages[len(s.pages)-1].Lines(s.Height), height)
		return tea.View{Content: s.Render(append(lines, menu...)), AltScreen: true}
	}
	s.drawn = tea.View{}
	if s.Inline != nil && !s.quitting && s.start == nil && len(s.pages) == 0 {
		s.drawn.Content, s.drawn.Cursor = s.Inline.View(menu)
	}
	// A print leaves the cursor at the view's top until the view next changes, so make it change.
	s.drawn.Content += strings.Repeat(ansi.ResetStyle, 1+s.prints%2)
	return s.drawn
}

// Rule is a line across the window.
func (s *Screen) Rule() Line {
	return s.Theme.Muted.Line(strings.Repeat("─", s.Width))
}

// Fill cuts or pads lines to a height.
func Fill(lines []Line, height int) []Line {
	filled := make([]Line, max(0, height))
	copy(filled, lines)
	return filled
}

// Window is the first row to show of count rows, so that a height holds the chosen one, near its middle.
func Window(chosen, count, height int) int {
	return max(0, min(chosen-height/2, count-height))
}
