package review

import (
	"fmt"
	"slices"
	"strings"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
)

const (
	// sidebarFrom is the narrowest window that has room for the files beside the hunks.
	sidebarFrom     = 100
	maxSidebarWidth = 36
	maxVerdictRows  = 4
)

// layout is one file's hunks at one width.
type layout struct {
	path  string
	width int
	lines []screen.Line
	// starts has each hunk's first line, which is left empty for its heading, and then the number of lines.
	starts []int
}

func (r *Review) sidebarWidth() int {
	if r.screen.Width < sidebarFrom || len(r.changeset.Files) == 1 {
		return 0
	}
	width := 0
	for _, file := range r.changeset.Files {
		width = max(width, terminal.Plain.Line(file.Path).Width()+17)
	}
	return min(width, maxSidebarWidth)
}

func (r *Review) layOut() layout {
	theme, file, width := r.screen.Theme, r.file(), r.screen.Width-r.sidebarWidth()-3
	r.fetch(r.at.file)
	r.fetch(r.at.file + 1)
	if r.laid.path == file.Path && r.laid.width == width {
		return r.laid
	}
	if r.rows[file.Path] == nil {
		r.rows[file.Path] = theme.Hunks(file, r.current[file.Path])
	}
	laid := layout{path: file.Path, width: width}
	for i, hunk := range file.Hunks {
		laid.starts = append(laid.starts, len(laid.lines))
		laid.lines = append(laid.lines, nil)
		for _, remark := range remarksOn(hunk) {
			laid.lines = append(laid.lines, theme.Remark(theme.Warning, "! ", remark, width)...)
		}
		laid.lines = append(laid.lines, terminal.Indent(1, terminal.Italic.Lines(hunk.Note, width-1))...)
		laid.lines = append(laid.lines, theme.Rows(r.rows[file.Path][i], width)...)
	}
	laid.starts = append(laid.starts, len(laid.lines))
	r.laid = laid
	return laid
}

func remarksOn(hunk api.Hunk) (remarks []string) {
	if hunk.Conflicts() {
		remarks = append(remarks, "These lines changed after the hunk was staged: - is yours, + is the proposal.")
	}
	return append(remarks, hunk.Warnings...)
}

// Lines implements screen.Page.
func (r *Review) Lines(height int) []screen.Line {
	header, footer := r.header(), r.footer()
	room := max(2, height-len(header)-len(footer))
	if r.listing {
		r.room = room
		return slices.Concat(header, screen.Fill(r.files(r.screen.Width, room), room), footer)
	}
	body := screen.Fill(r.hunks(room), room)
	if width := r.sidebarWidth(); width > 0 {
		for i, line := range screen.Fill(r.files(width-1, room), room) {
			body[i] = terminal.Join(line.Pad(width-1), r.screen.Theme.Muted.Line("│"), body[i])
		}
	}
	return slices.Concat(header, body, footer)
}

func (r *Review) header() []screen.Line {
	theme, width := r.screen.Theme, r.screen.Width-2
	size := theme.Muted.Line(words.Count(len(r.changeset.Files), "file") + "  ")
	title := terminal.Spread(terminal.Bold.Line(r.changeset.Title),
		terminal.Join(size, theme.Counts(r.changeset.Files...)), width)
	verdict := theme.Headline(r.changeset.Evidence, width)
	if test := r.tested(); test != nil {
		label := theme.Muted.Line(fmt.Sprintf("%d picked: ", len(test.hunks)))
		verdict = terminal.Hang(label, theme.Headline(test.evidence, width-label.Width()))
	} else if r.picked != nil && r.picked.running {
		running := fmt.Sprintf("◦ Testing %s…", words.Count(len(r.picked.hunks), "hunk"))
		verdict = []screen.Line{theme.Accent.Line(running).Add(theme.Muted, "  esc stops")}
	}
	if len(verdict) > maxVerdictRows {
		verdict = append(verdict[:maxVerdictRows-1], theme.Warning.Line("! There is more: press i."))
	}
	return append(terminal.Indent(1, append([]screen.Line{title}, verdict...)), r.screen.Rule())
}

func (r *Review) footer() []screen.Line {
	theme, width := r.screen.Theme, r.screen.Width-2
	left := len(r.marked(unmarked))
	keys := []string{"y", "accept", "n", "reject", "a d", "file", "↑↓", "hunks", "←→", "files", "e", "edit"}
	switch {
	case r.listing:
		keys = []string{"y", "accept file", "n", "reject file", "↑↓", "files", "f", "hunks"}
	case r.hunk(r.at).Conflicts():
		keys = []string{"m", "keep mine", "t", "take theirs", "s", "skip", "e", "edit"}
		if r.Redo != nil {
			keys = append(keys, "r", "redo")
		}
	}
	keys = append(keys, "v", "test", "u", "undo", "q", "finish", "?", "more")

	var tally screen.Line
	for _, m := range []mark{accepted, rejected, theirs, skipped} {
		if count := len(r.marked(m)); count > 0 {
			_, word, style := r.describe(m)
			tally = tally.Add(style, fmt.Sprintf("%d %s", count, word)).Add(theme.Muted, " · ")
		}
	}
	if left > 0 {
		tally = tally.Add(theme.Muted, fmt.Sprintf("%s to go", words.Count(left, "hunk")))
	} else {
		tally = tally.Add(terminal.Bold.With(theme.Accent), "enter carries this out")
	}
	lines := append(tally.Wrap(width), theme.Keys(width, keys...)...)
	if r.notice != nil {
		notice := r.notice.Wrap(width)
		lines = append(notice[:min(len(notice), r.screen.Height/4)], lines...)
	}
	return append([]screen.Line{r.screen.Rule()}, terminal.Indent(1, lines)...)
}

func (r *Review) describe(m mark) (symbol, word string, style terminal.Style) {
	theme := r.screen.Theme
	switch m {
	case accepted:
		return "✓", "accepted", theme.Good
	case rejected:
		return "✗", "rejected", theme.Bad
	case theirs:
		return "↺", "theirs", theme.Warning
	case skipped:
		return "–", "skipped", theme.Muted
	}
	return " ", "", terminal.Plain
}

// describeFile is the mark that all of a file's hunks have, or else a sign that it needs another look.
func (r *Review) describeFile(file api.ChangedFile) (symbol string, style terminal.Style) {
	first := r.marks[file.Hunks[0].ID]
	switch {
	case slices.ContainsFunc(file.Hunks, func(h api.Hunk) bool { return r.marks[h.ID] != first }):
		return "◐", r.screen.Theme.Warning
	case first == unmarked && slices.ContainsFunc(file.Hunks, func(h api.Hunk) bool { return remarksOn(h) != nil }):
		return "!", r.screen.Theme.Warning
	}
	symbol, _, style = r.describe(first)
	return symbol, style
}

// files is the list of files, around the one in view.
func (r *Review) files(width, height int) []screen.Line {
	theme, files := r.screen.Theme, r.changeset.Files
	var lines []screen.Line
	first := screen.Window(r.at.file, len(files), height)
	for i, file := range files[first:min(first+height, len(files))] {
		symbol, style := r.describeFile(file)
		counts := theme.Counts(file).Add(terminal.Plain, " ")
		if r.listing {
			counts = terminal.Join(theme.Change(file).Cut(width/3), terminal.Spaces(max(2, 12-counts.Width())), counts)
		}
		name, cursor, band := draw.Path(file.Path, width-counts.Width()-7), "  ", terminal.Plain
		if first+i == r.at.file {
			name, cursor, band = name.On(terminal.Bold), " ❯", theme.Band
		}
		line := terminal.Join(theme.Accent.Line(cursor).Add(style, " "+symbol+" "), name)
		lines = append(lines, terminal.Spread(line, counts, width).On(band))
	}
	return lines
}

// hunks is the file's name and as much of its hunks as fits.
func (r *Review) hunks(height int) []screen.Line {
	theme, file, laid := r.screen.Theme, r.file(), r.layOut()
	r.room = height - 1
	if start, end := laid.starts[r.at.hunk], laid.starts[r.at.hunk+1]; r.follow {
		r.top, r.follow = min(start, max(r.top, end-r.room)), false
	}
	r.top = max(0, min(r.top, len(laid.lines)-r.room))
	bottom := min(r.top+r.room, len(laid.lines))

	where := theme.Muted.Line(fmt.Sprintf("file %d of %d", r.at.file+1, len(r.changeset.Files)))
	if below := len(laid.lines) - bottom; below > 0 {
		where = terminal.Join(theme.Warning.Line(fmt.Sprintf("↓ %d more  ", below)), where)
	}
	change := theme.Change(file).Cut(laid.width / 3)
	name := draw.Path(file.Path, laid.width-where.Width()-change.Width()-1).On(terminal.Bold)
	lines := []screen.Line{terminal.Spread(terminal.Join(terminal.Spaces(1), name, change), where, laid.width+2)}
	for row := r.top; row < bottom; row++ {
		hunk, isHeading := slices.BinarySearch(laid.starts, row)
		line := laid.lines[row]
		if isHeading {
			line = r.heading(hunk, laid.width)
		} else {
			hunk--
		}
		edge := terminal.Spaces(2)
		if hunk == r.at.hunk {
			edge = theme.Accent.Line(" ▌")
		}
		lines = append(lines, terminal.Join(edge, line))
	}
	return lines
}

func (r *Review) heading(index, width int) screen.Line {
	theme, file := r.screen.Theme, r.file()
	hunk, style := file.Hunks[index], theme.Muted
	if index == r.at.hunk {
		style = theme.Accent
	}
	name := fmt.Sprintf(" Hunk %d of %d ", index+1, len(file.Hunks))
	if hunk.Symbol != "" {
		name += "in " + hunk.Symbol + " "
	}
	var answer screen.Line
	if symbol, word, style := r.describe(r.marks[hunk.ID]); word != "" {
		answer = terminal.Bold.With(style).Line(" " + symbol + " " + word)
	}
	left := style.Line(name).Cut(width - answer.Width())
	rule := strings.Repeat("┄", max(0, width-left.Width()-answer.Width()))
	return terminal.Join(left.Add(theme.Muted, rule), answer)
}
