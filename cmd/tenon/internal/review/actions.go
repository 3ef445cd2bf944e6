package review

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

// pickedTest is a test of some of the hunks.
type pickedTest struct {
	hunks    []string
	running  bool
	stop     context.CancelFunc
	evidence api.Evidence
}

// reload gets the changeset again, and goes on with then if anything is left to review.
func (r *Review) reload(then func()) {
	r.loads++
	load, id := r.loads, r.changeset.ID
	screen.Async(r.screen, func() (api.Changeset, error) { return r.session.Changeset(r.ctx, id) },
		func(changeset api.Changeset, err error) {
			if err != nil {
				r.say(r.screen.Theme.Bad, err.Error())
				return
			}
			if load == r.loads {
				r.Show(changeset)
			}
			if len(r.changeset.Files) > 0 {
				then()
			}
		})
}

// fetch asks for the text around a file's hunks. A file that has none, such as a binary, is shown without.
func (r *Review) fetch(file int) {
	if file >= len(r.changeset.Files) {
		return
	}
	id, name, current := r.changeset.ID, r.changeset.Files[file].Path, r.current
	if _, asked := current[name]; asked {
		return
	}
	current[name] = ""
	screen.Async(r.screen, func() (api.Sides, error) { return r.session.Sides(r.ctx, id, name) },
		func(sides api.Sides, _ error) {
			current[name] = sides.Current
			delete(r.rows, name)
			if r.laid.path == name {
				r.laid, r.follow = layout{}, true
			}
		})
}

// act carries out an action, and shows the changeset as it leaves it. Failed, if set, gets the reason for a failure.
func (r *Review) act(action string, more session.Object, failed func(reason string) string) {
	id := r.changeset.ID
	screen.Async(r.screen, func() (api.Result, error) { return r.session.Do(r.ctx, action, id, more) },
		func(result api.Result, err error) {
			if err != nil {
				result.Text = err.Error()
			}
			switch {
			case result.OK:
				r.say(r.screen.Theme.Good, result.Text)
			case failed != nil:
				r.say(r.screen.Theme.Bad, failed(result.Text))
			default:
				r.say(r.screen.Theme.Bad, result.Text)
			}
			r.reload(func() {})
		})
}

func (r *Review) takeBack() {
	if !r.changeset.CanUndo && !r.changeset.CanRestore {
		r.say(r.screen.Theme.Muted, "There is nothing to take back.")
		return
	}
	r.screen.Confirm("Take back the last accept or reject?", "Its hunks will be pending again.", "Take it back", "No",
		func() { r.act("takeBack", nil, nil) })
}

func (r *Review) edit() {
	id, file, line := r.changeset.ID, r.file(), r.hunk(r.at).Range.Start.Line+1
	screen.Async(r.screen, func() (api.Sides, error) { return r.session.Sides(r.ctx, id, file.Path) },
		func(sides api.Sides, err error) {
			if err != nil {
				r.say(r.screen.Theme.Bad, err.Error())
				return
			}
			r.screen.Edit(path.Base(file.Path), sides.Proposed, line, func(edited string, err error) {
				switch {
				case err != nil:
					r.say(r.screen.Theme.Bad, err.Error())
				case edited == sides.Proposed:
					r.say(r.screen.Theme.Muted, "The proposal is unchanged.")
				default:
					params := session.Object{"path": file.Path, "text": edited, "base": sides.Proposed}
					r.act("amend", params, func(reason string) string { return reason + keep(file.Path, edited) })
				}
			})
		})
}

// keep saves text that the server refused, and says where.
func keep(name, text string) string {
	file, err := os.CreateTemp("", "tenon-*-"+path.Base(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		return ""
	}
	return " Your text is in " + file.Name()
}

// picks is the hunks that a test would have.
func (r *Review) picks() []string {
	if picks := r.marked(accepted); len(picks) > 0 {
		return picks
	}
	var picks []string
	for _, at := range r.places() {
		if hunk := r.hunk(at); r.marks[hunk.ID] != rejected && !hunk.Conflicts() {
			picks = append(picks, hunk.ID)
		}
	}
	return picks
}

func (r *Review) test() {
	picks := r.picks()
	if len(picks) == 0 {
		r.say(r.screen.Theme.Muted, "No hunk is picked, so there is nothing to test.")
		return
	}
	r.stopTest()
	ctx, stop := context.WithCancel(r.ctx)
	id, test := r.changeset.ID, &pickedTest{hunks: picks, running: true, stop: stop}
	r.picked = test
	params, whole := session.Object{"hunkIds": picks}, len(picks) == r.changeset.HunkCount()
	if whole {
		params = nil
	}
	screen.Async(r.screen, func() (api.Result, error) { return r.session.Do(ctx, "verify", id, params) },
		func(result api.Result, err error) {
			if r.picked != test {
				return
			}
			test.running, test.evidence = false, session.Data[struct{ Evidence api.Evidence }](result).Evidence
			switch {
			case err != nil:
				r.stopTest()
				r.say(r.screen.Theme.Bad, err.Error())
			case test.evidence.Headline == "":
				r.stopTest()
				r.say(r.screen.Theme.Bad, result.Text)
			case whole:
				r.stopTest()
				r.reload(func() {})
			}
		})
}

func (r *Review) stopTest() {
	if r.picked != nil {
		r.picked.stop()
		r.picked = nil
	}
}

// tested is the finished test of exactly the hunks that are picked now, or nil.
func (r *Review) tested() *pickedTest {
	if r.picked == nil || r.picked.running || !slices.Equal(r.picked.hunks, r.picks()) {
		return nil
	}
	return r.picked
}

func (r *Review) readEvidence() {
	theme, title, evidence := r.screen.Theme, "Evidence", r.changeset.Evidence
	if test := r.tested(); test != nil {
		title, evidence = fmt.Sprintf("Evidence for the %d picked", len(test.hunks)), test.evidence
	}
	r.screen.Read(title, func(width int) []screen.Line {
		return terminal.Indent(1, theme.Evidence(evidence, width-1, true))
	})
}

// finish gets the changeset again first, since a caution holds only for the moment that it is given.
func (r *Review) finish() {
	r.reload(func() {
		seen, caution := r.changeset, r.changeset.Caution
		decisions := session.Decisions{Accept: r.marked(accepted), Reject: r.marked(rejected), Theirs: r.marked(theirs)}
		if test := r.tested(); test != nil {
			caution = test.evidence.Withholds(true)
		}
		carryOut := func() {
			r.marks, r.steps = map[string]mark{}, nil
			r.close()
			r.Finish(seen, decisions)
		}
		if caution == "" || len(decisions.Accept) == 0 {
			carryOut()
			return
		}
		r.screen.Confirm("Accept all the same?", caution, "Accept", "Go back", carryOut)
	})
}
