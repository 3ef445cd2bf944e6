package conversation

import (
	"slices"
	"strings"
	"time"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/review"
	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

const (
	maxListedFiles = 10
	// maxShownRows is the longest diff that is printed whole at the end of a turn.
	maxShownRows = 24
)

// action is something to do with what a turn has staged.
type action struct {
	label string
	run   func(*conversation)
}

func actions() []action {
	return []action{
		{"Review", (*conversation).openReview},
		{"Accept all", (*conversation).acceptAll},
		{"Accept and commit", (*conversation).proposeCommit},
		{"Reject", (*conversation).rejectAll},
	}
}

// offersActions reports whether staged work waits for the person, and nothing else is going on.
func (c *conversation) offersActions() bool {
	return !c.running && c.paused == 0 && c.busy == "" && c.changeset.HunkCount() > 0
}

// refresh gets the changeset again, and calls then even if that fails.
func (c *conversation) refresh(then func()) {
	if c.info.ChangesetID == "" {
		then()
		return
	}
	c.loads++
	load := c.loads
	query := api.ChangesetQuery{ChangesetID: c.info.ChangesetID, Detail: api.Detail{Omit: []api.Part{api.PartEdit}}}
	request(c, "tenon/changeset/get", query, func(changeset api.Changeset, err error) {
		if err != nil {
			c.fail(err.Error())
		} else if load > c.loaded {
			if c.changeset, c.loaded = changeset, load; c.review != nil {
				c.review.Show(changeset)
			}
		}
		then()
	})
}

// onChange follows what the person does in an editor or on disk.
func (c *conversation) onChange(id string) {
	reviewing := c.review != nil && c.screen.IsOpen(c.review)
	if id != c.info.ChangesetID || (c.running || c.busy != "") && !reviewing {
		return // the end of the turn, or of the request, gets the changeset
	}
	c.refresh(func() {
		switch {
		case c.running || c.paused > 0 || c.busy != "":
		case c.changeset.HunkCount() == 0 && c.shown.HunkCount() > 0:
			c.shown = c.changeset
			c.note("The changes were accepted or rejected elsewhere.")
		case !c.screen.IsOpen(c.review) && !sameHunks(c.changeset, c.shown):
			c.describeChange()
		}
	})
}

func sameHunks(a, b api.Changeset) bool {
	return slices.EqualFunc(a.Files, b.Files, func(a, b api.ChangedFile) bool {
		return slices.EqualFunc(a.Hunks, b.Hunks, func(a, b api.Hunk) bool { return a.ID == b.ID })
	})
}

// describeChange prints the files that are changed and the evidence, unless the scrollback has just that already.
func (c *conversation) describeChange() {
	theme, width, changeset := c.screen.Theme, c.width()-2, c.changeset
	same := sameHunks(changeset, c.shown) && changeset.Evidence.Summary() == c.shown.Evidence.Summary()
	c.shown, c.action, c.offeredAt = changeset, 0, time.Now()
	c.screen.After(screen.ReadingTime, func() {}) // to draw the actions as ready
	if same || changeset.HunkCount() == 0 {
		return
	}
	files := theme.Files(changeset, width, maxListedFiles)
	if diff := c.smallDiff(files, width); diff != nil {
		files = diff
	}
	c.print(terminal.Indent(2, files)...)
	c.print(theme.Evidence(changeset.Evidence, c.width(), false)...)
}

// smallDiff puts each file's hunks below its line of the list, or is nil if that would be long.
func (c *conversation) smallDiff(list []screen.Line, width int) []screen.Line {
	if len(c.changeset.Files) > maxListedFiles || strings.Count(c.changeset.Diff, "\n") > 8*maxShownRows {
		return nil
	}
	var files [][]draw.Row
	for _, file := range c.changeset.Files {
		files = append(files, slices.Concat(c.screen.Theme.Hunks(file, "")...))
	}
	// Backgrounds no wider than the code are less often rewrapped when the window narrows.
	width = min(width-2, draw.RowsWidth(slices.Concat(files...))+1)
	lines := slices.Clone(list[:1])
	for i, rows := range files {
		lines = slices.Concat(lines, list[i+1:i+2], terminal.Indent(2, c.screen.Theme.Rows(rows, width)))
	}
	if len(lines) > min(maxShownRows, c.screen.Height/2) {
		return nil
	}
	return lines
}

// withChanges goes on with the changeset as it is now, if it has anything pending.
func (c *conversation) withChanges(then func()) {
	c.refresh(func() {
		if c.changeset.HunkCount() == 0 {
			c.hint = "This task has nothing pending. /resume lists the others."
			return
		}
		then()
	})
}

func (c *conversation) openReview() {
	c.withChanges(func() {
		if c.review == nil {
			c.review = review.New(c.ctx, c.screen, c.session, c.changeset)
			c.review.Finish, c.review.Redo = c.decide, c.redo
			c.review.Left = func() { c.onChange(c.info.ChangesetID) }
		}
		if !c.screen.IsOpen(c.review) {
			c.screen.Open(c.review)
		}
	})
}

func (c *conversation) redo(hunkID string) {
	choice := api.Choice{ChangesetID: c.info.ChangesetID, HunkIDs: []string{hunkID}}
	get(c, "tenon/changeset/redo", choice, func(api.Sent) { c.own = true })
}

func (c *conversation) decide(seen api.Changeset, decisions session.Decisions) {
	s := c.session
	c.carryOut("Carrying out the review", func() ([]session.Done, error) { return s.Decide(c.ctx, seen, decisions) })
}

// asShown is withChanges for an accept, which must cover no hunk that the person has not been told of.
func (c *conversation) asShown(then func()) {
	c.withChanges(func() {
		conflict := slices.IndexFunc(c.changeset.Files, func(file api.ChangedFile) bool {
			return slices.ContainsFunc(file.Hunks, api.Hunk.Conflicts)
		})
		switch {
		case conflict >= 0:
			c.warn(c.changeset.Files[conflict].Path + " has changed under a hunk. Choose a side in the review first.")
		case !sameHunks(c.changeset, c.shown):
			c.describeChange()
			c.hint = "The changes are not what was last shown. Look again, and then accept."
		default:
			then()
		}
	})
}

func (c *conversation) acceptAll() {
	c.asShown(func() {
		params := session.Object{"revision": c.changeset.Revision}
		accept := func() { c.act("Applying", "apply", c.info.ChangesetID, params) }
		if c.changeset.Caution == "" {
			accept()
			return
		}
		c.screen.Confirm("Accept all the same?", c.changeset.Caution, "Accept", "Not yet", accept)
	})
}

func (c *conversation) rejectAll() {
	c.withChanges(func() { c.act("Rejecting", "reject", c.info.ChangesetID, nil) })
}

// proposeCommit also serves hunks that were accepted earlier, when none is pending.
func (c *conversation) proposeCommit() {
	if c.info.ChangesetID == "" {
		c.hint = "This conversation has changed nothing yet."
		return
	}
	propose := func() {
		seen := c.changeset
		get(c, "tenon/changeset/commitMessage", api.Choice{ChangesetID: seen.ID},
			func(proposal api.CommitProposal) { c.askToCommit(seen, proposal) })
	}
	if c.changeset.HunkCount() == 0 {
		propose()
		return
	}
	c.asShown(propose)
}

func (c *conversation) askToCommit(seen api.Changeset, proposal api.CommitProposal) {
	theme, label, cautions := c.screen.Theme, "Commit", proposal.Caution
	if seen.HunkCount() > 0 {
		label, cautions = "Accept and commit", strings.TrimSpace(seen.Caution+"\n"+cautions)
	}
	commit := func() {
		c.act("Committing", "commit", seen.ID, session.Object{"message": proposal.Message, "revision": seen.Revision})
	}
	edit := func() {
		c.screen.Edit("COMMIT_EDITMSG", proposal.Message+"\n", 1, func(edited string, err error) {
			if err != nil {
				c.fail(err.Error())
			} else if edited = strings.TrimSpace(edited); edited != "" {
				proposal.Message = edited
			}
			c.askToCommit(seen, proposal)
		})
	}
	menu := &screen.Menu{
		Title: "Commit with this message?",
		Body: func(width int) []screen.Line {
			return slices.Concat(theme.Accent.Lines(proposal.Message, width), []screen.Line{nil},
				theme.Muted.Lines(strings.Join(proposal.Paths, ", "), width), theme.Warning.Lines(cautions, width))
		},
		Options: []screen.Option{
			{Key: "y", Label: label, Choose: commit},
			{Key: "e", Label: "Edit the message", Choose: edit},
			{Key: "n", Label: "Not yet", Choose: func() {}},
		},
	}
	if cautions != "" {
		menu.Selected = len(menu.Options) - 1
	}
	c.screen.Ask(menu)
}

// undo takes back this conversation's latest decision. It asks before it reaches for another's.
func (c *conversation) undo() {
	c.refresh(func() {
		if c.changeset.CanUndo || c.changeset.CanRestore {
			c.act("Taking it back", "takeBack", c.info.ChangesetID, nil)
			return
		}
		get(c, "tenon/changeset/history", nil, func(history api.ChangesetList) {
			if len(history.Changesets) == 0 {
				c.hint = "There is nothing to take back."
				return
			}
			latest := history.Changesets[0]
			c.screen.Confirm("Undo the last accept of another task?", latest.Title, "Undo it", "No", func() {
				c.act("Taking it back", "undo", latest.ID, session.Object{"applyId": latest.ApplyID})
			})
		})
	})
}

func (c *conversation) act(activity, action, id string, more session.Object) {
	s := c.session
	c.carryOut(activity, func() ([]session.Done, error) {
		result, err := s.Do(c.ctx, action, id, more)
		if err != nil {
			return nil, err
		}
		return []session.Done{{Action: action, Result: result}}, nil
	})
}

// carryOut does work on the changeset, prints how it went, and offers the installs that an apply leaves.
func (c *conversation) carryOut(activity string, work func() ([]session.Done, error)) {
	c.await(activity)
	screen.Async(c.screen, work, func(done []session.Done, err error) {
		var lines []screen.Line
		var installs []string
		for _, step := range done {
			mark, style := "✓ ", c.screen.Theme.Good
			if !step.OK {
				mark, style = "✗ ", c.screen.Theme.Bad
			} else if step.Action != "apply" && step.Action != "commit" {
				mark, style = "• ", terminal.Plain
			}
			if step.OK && step.Action == "reject" {
				step.Text += " /undo takes that back."
			}
			lines = append(lines, c.screen.Theme.Remark(style, mark, step.Text, c.width())...)
			installs = append(installs, session.Data[api.Applied](step.Result).Installs...)
		}
		if c.print(lines...); err != nil {
			c.fail(err.Error())
		}
		c.refresh(func() {
			c.describeChange()
			c.install(installs)
		})
	})
}

func (c *conversation) install(commands []string) {
	if c.busy = ""; len(commands) == 0 {
		return
	}
	s := c.session
	c.await("Installing")
	work := func() (string, error) { return s.Install(c.ctx, commands[0]) }
	screen.Async(c.screen, work, func(text string, err error) {
		if c.note(text); err != nil {
			c.fail(err.Error())
		}
		c.install(commands[1:])
	})
}

// await shows that a request is under way, until busy is cleared.
func (c *conversation) await(activity string) {
	if c.busy = activity; !c.running {
		c.since = time.Now()
	}
	c.tick()
}
