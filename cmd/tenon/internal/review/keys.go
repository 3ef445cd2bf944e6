package review

import (
	"fmt"
	"slices"

	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/words"
)

var help = [][2]string{
	{"y n s", "Accept, reject or skip this hunk"},
	{"a d", "Accept or reject the rest of this file"},
	{"A D", "Accept or reject every hunk that has no answer yet"},
	{"m t r", "On a conflict: keep mine, take theirs, or have the model redo it"},
	{"u", "Take back the last answer"},
	{"↑ ↓ k j", "Go to the hunk before or after, scrolling through a long one"},
	{"← → h l", "Go to the file before or after"},
	{"space b", "Page down or up"},
	{"f", "List the files"},
	{"e", "Edit this file's proposal in $EDITOR"},
	{"v", "Test only the accepted hunks, or with none, all that aren't rejected"},
	{"i", "Read the evidence"},
	{"enter q", "Carry out the answers: enter once every hunk has one, q at any time"},
	{"esc", "Leave, and carry out nothing"},
}

// Key implements screen.Page.
func (r *Review) Key(key string) {
	r.notice = nil
	if r.listing && r.listKey(key) || r.answerKey(key) || r.moveKey(key) {
		return
	}
	switch key {
	case "u":
		r.undo()
	case "f", "tab":
		r.listing = true
	case "e":
		r.edit()
	case "v":
		r.test()
	case "i":
		r.readEvidence()
	case "?":
		r.screen.Read("Reviewing", func(width int) []screen.Line { return r.screen.Theme.Table(help, width) })
	case "enter":
		if left := len(r.marked(unmarked)); left > 0 {
			r.say(r.screen.Theme.Muted, fmt.Sprintf("%s to go. To finish now, press q.", words.Count(left, "hunk")))
			return
		}
		r.finish()
	case "q":
		r.finish()
	case "esc", "ctrl+c":
		if r.interrupted = key == "ctrl+c" && r.screen.Inline == nil; r.interrupted {
			r.close()
			return
		}
		r.leave()
	}
}

func (r *Review) answerKey(key string) bool {
	conflicts := r.hunk(r.at).Conflicts()
	switch {
	case key == "y" && conflicts:
		r.say(r.screen.Theme.Warning, "This hunk conflicts: m keeps your lines, and t takes the proposal.")
	case key == "y":
		r.mark(accepted, r.at)
	case key == "n", key == "m" && conflicts:
		r.mark(rejected, r.at)
	case key == "t" && conflicts:
		r.mark(theirs, r.at)
	case key == "r" && conflicts && r.Redo != nil:
		r.close()
		r.Redo(r.hunkID())
	case key == "s":
		r.mark(skipped, r.at)
	case key == "a":
		r.markFile(accepted)
	case key == "d":
		r.markFile(rejected)
	case key == "A":
		r.mark(accepted, r.unmarked(r.places())...)
	case key == "D":
		r.mark(rejected, r.unmarked(r.places())...)
	default:
		return false
	}
	return true
}

func (r *Review) moveKey(key string) bool {
	laid, all := r.layOut(), r.places()
	now := slices.Index(all, r.at)
	switch key {
	case "down", "j":
		if laid.starts[r.at.hunk+1] > r.top+r.room {
			r.top++
		} else if now+1 < len(all) {
			r.goTo(all[now+1])
		}
	case "up", "k":
		if laid.starts[r.at.hunk] < r.top {
			r.top--
		} else if now > 0 {
			r.goTo(all[now-1])
		}
	case "right", "l", "]":
		r.moveFile(1)
	case "left", "h", "[":
		r.moveFile(-1)
	default:
		top, scrolls := screen.Scroll(key, r.top, r.room, len(laid.lines))
		if !scrolls {
			return false
		}
		if top == r.top && (key == "space" || key == "pgdown") {
			r.moveFile(1)
			return true
		}
		// An answer must be about a hunk that is in view.
		for r.top = top; laid.starts[r.at.hunk+1] <= top+1 && r.at.hunk+1 < len(r.file().Hunks); {
			r.at.hunk++
		}
		for r.at.hunk > 0 && laid.starts[r.at.hunk] >= top+r.room-1 {
			r.at.hunk--
		}
	}
	return true
}

func (r *Review) moveFile(by int) {
	if file := max(0, min(r.at.file+by, len(r.changeset.Files)-1)); file != r.at.file {
		r.goTo(place{file, 0})
	}
}

// listKey takes the keys that mean something else in the list of files.
func (r *Review) listKey(key string) bool {
	page := max(1, r.room-1)
	by, moves := map[string]int{"down": 1, "j": 1, "up": -1, "k": -1, "space": page, "pgdown": page, "b": -page,
		"pgup": -page, "G": len(r.changeset.Files), "g": -len(r.changeset.Files)}[key]
	switch {
	case moves:
		r.moveFile(by)
	case key == "y":
		r.markFile(accepted)
	case key == "n":
		r.markFile(rejected)
	case key == "enter" && len(r.marked(unmarked)) == 0:
		return false
	case key == "enter" || key == "f" || key == "tab" || key == "esc":
		r.listing = false
	default:
		return key == "s" || key == "m" || key == "t" || key == "r" // those are about a hunk, and none is in view
	}
	return true
}

func (r *Review) leave() {
	answers := len(r.marked(accepted, rejected, theirs))
	switch {
	case r.picked != nil && r.picked.running:
		r.stopTest()
		r.say(terminal.Plain, "The test was stopped.")
	case answers > 0 && r.screen.Inline == nil: // with no conversation to go back to, the marks would be lost
		caution := words.Count(answers, "answer") + " would be dropped. To carry them out, stay and press q."
		r.screen.Confirm("Leave the review?", caution, "Leave", "Stay", r.close)
	default:
		if r.close(); r.Left != nil {
			r.Left()
		}
	}
}
