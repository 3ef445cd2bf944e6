// Package review is the page on which a person goes through a changeset. Their answers are only marks until they
// finish, so that they can go back, test what they have picked, and take the whole of it back with one undo.
package review

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

type mark int

const (
	unmarked mark = iota
	accepted
	rejected
	theirs // a conflict that is to be settled for the proposal
	skipped
)

// place is a hunk, by its file's index and its own.
type place struct{ file, hunk int }

// step is what undoing one key puts back.
type step struct {
	marks map[string]mark
	hunk  string
}

// Review is a screen.Page.
type Review struct {
	// Finish gets the decisions, and the changeset that they were made on. The page has closed by then.
	Finish func(api.Changeset, session.Decisions)
	// Left, if set, is told that the page has closed with nothing carried out. The marks stay.
	Left func()
	// Redo, if set, is offered for a conflict. The page has closed by then.
	Redo func(hunkID string)

	ctx     context.Context
	screen  *screen.Screen
	session *session.Session

	changeset api.Changeset
	// marks go by hunk id. A hunk whose text changes gets a new id, so a mark covers only what the person saw.
	marks map[string]mark
	steps []step
	at    place

	current map[string]string // the text of files without the hunks, once it has been asked for
	rows    map[string][][]draw.Row
	laid    layout
	top     int // the first row of the file that is in view
	room    int // how many are
	follow  bool
	listing bool // the list of files has the page
	notice  screen.Line

	interrupted bool // Ctrl-C has ended a review on a screen of its own
	picked      *pickedTest
	loads       int
}

// New makes the review of a changeset. Open it on the screen to show it.
func New(ctx context.Context, on *screen.Screen, s *session.Session, changeset api.Changeset) *Review {
	r := &Review{ctx: ctx, screen: on, session: s, marks: map[string]mark{}}
	r.Show(changeset)
	return r
}

// Run reviews a changeset on a screen of its own, and then carries out the decisions.
func Run(ctx context.Context, term *terminal.Terminal, s *session.Session, changeset api.Changeset) error {
	on := screen.New(term)
	var decisions session.Decisions
	r := New(ctx, on, s, changeset)
	r.Finish = func(_ api.Changeset, made session.Decisions) { decisions = made }
	restore := s.Listen(session.Listener{
		Approve: on.Approve,
		Warn:    func(text string) { on.Post(func() { r.say(on.Theme.Warning, text) }) },
		OnChange: func(id string) {
			if id == changeset.ID {
				on.Post(func() { r.reload(func() {}) })
			}
		},
	})
	term.DiscardTyping()
	err := on.Run(ctx, func() { on.Open(r) })
	restore()
	switch {
	case err != nil:
		return err
	case r.interrupted:
		return session.ErrInterrupted
	case r.changeset.HunkCount() == 0:
		term.Err.Linef(terminal.Plain, "Nothing is left to review: the hunks were accepted or rejected elsewhere.")
	}
	return s.CarryOut(ctx, r.changeset, decisions)
}

// Show brings the page up to date with the changeset. It stays on the same hunk, or near it.
func (r *Review) Show(changeset api.Changeset) {
	before := r.hunkID()
	same := changeset.Diff == r.changeset.Diff && reflect.DeepEqual(changeset.Files, r.changeset.Files)
	wasCurrent := r.changeset.Tested == api.TestsPassed || r.changeset.Tested == api.TestsFailed
	if wasCurrent && changeset.Tested == api.TestsStale {
		r.stopTest() // what made the whole stale has made the picked part so too
	}
	r.changeset = changeset
	if len(changeset.Files) == 0 {
		r.at = place{}
		r.close()
		return
	}
	if same {
		return
	}
	r.current, r.rows, r.laid = map[string]string{}, map[string][][]draw.Row{}, layout{}
	r.stopTest()
	file := min(r.at.file, len(changeset.Files)-1)
	r.goTo(place{file, min(r.at.hunk, len(changeset.Files[file].Hunks)-1)})
	r.goToHunk(before)
	for _, at := range r.places() {
		// A hunk keeps its id when it starts or stops conflicting, and the mark was an answer to another question.
		hunk := r.hunk(at)
		if m := r.marks[hunk.ID]; m == accepted && hunk.Conflicts() || m == theirs && !hunk.Conflicts() {
			delete(r.marks, hunk.ID)
		}
	}
}

func hunkIDs(changeset api.Changeset) (ids []string) {
	for _, file := range changeset.Files {
		for _, hunk := range file.Hunks {
			ids = append(ids, hunk.ID)
		}
	}
	return ids
}

func (r *Review) close() {
	r.stopTest()
	r.screen.Close(r)
}

func (r *Review) file() api.ChangedFile  { return r.changeset.Files[r.at.file] }
func (r *Review) hunk(at place) api.Hunk { return r.changeset.Files[at.file].Hunks[at.hunk] }

func (r *Review) hunkID() string {
	if len(r.changeset.Files) == 0 {
		return ""
	}
	return r.hunk(r.at).ID
}

func (r *Review) places() (all []place) {
	for f, file := range r.changeset.Files {
		for h := range file.Hunks {
			all = append(all, place{f, h})
		}
	}
	return all
}

// marked lists the hunks that have one of the given marks.
func (r *Review) marked(marks ...mark) []string {
	return slices.DeleteFunc(hunkIDs(r.changeset), func(id string) bool { return !slices.Contains(marks, r.marks[id]) })
}

func (r *Review) say(style terminal.Style, text string) { r.notice = style.Line(text) }

func (r *Review) goTo(at place) {
	if at.file != r.at.file {
		r.top = 0
	}
	r.at, r.follow = at, true
}

func (r *Review) goToHunk(id string) {
	if i := slices.Index(hunkIDs(r.changeset), id); i >= 0 {
		r.goTo(r.places()[i])
	}
}

// mark marks hunks, and moves on to the next that has no mark.
func (r *Review) mark(m mark, places ...place) {
	r.steps = append(r.steps, step{maps.Clone(r.marks), r.hunkID()})
	for _, at := range places {
		if hunk := r.hunk(at); m != accepted || !hunk.Conflicts() {
			r.marks[hunk.ID] = m
		}
	}
	all := r.places()
	from := slices.Index(all, r.at)
	for _, at := range slices.Concat(all[from:], all[:from]) {
		if r.marks[r.hunk(at).ID] == unmarked {
			r.goTo(at)
			return
		}
	}
}

// markFile marks this hunk and the file's unmarked ones. If it has none of those, it changes the mark of all.
func (r *Review) markFile(m mark) {
	inFile := slices.DeleteFunc(r.places(), func(at place) bool { return at.file != r.at.file })
	if open := r.unmarked(inFile); len(open) > 0 {
		inFile = append(open, r.at)
	}
	r.mark(m, inFile...)
}

func (r *Review) unmarked(places []place) []place {
	return slices.DeleteFunc(slices.Clone(places), func(at place) bool { return r.marks[r.hunk(at).ID] != unmarked })
}

func (r *Review) undo() {
	if len(r.steps) == 0 {
		r.takeBack()
		return
	}
	last := r.steps[len(r.steps)-1]
	r.marks, r.steps = last.marks, r.steps[:len(r.steps)-1]
	r.goToHunk(last.hunk)
}
