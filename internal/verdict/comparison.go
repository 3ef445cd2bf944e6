package verdict

import (
	"context"
	"strings"
	"time"

	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
	"tenon/workspace"
)

// passLife is how long a remembered pass can blame a change. What no digest shows, such as a database, may change.
const passLife = time.Hour

// comparison describes a cell other than the first.
type comparison struct {
	activity, title string
	hunkIDs         []string // nil for the code as it was
	place           shadowrun.Place
	// only lists the files whose tests it is for, if it needn't run all.
	only []string
	// anew rules out a remembered run.
	anew bool
}

// cell runs a comparison, unless a remembered run will do. It returns nil if there is none to be had.
func (e *experiment) cell(ctx context.Context, s *subject, spec comparison) *cell {
	viewOf := func() (*workspace.View, error) {
		if spec.hunkIDs == nil {
			return e.Runner.Workspace.View(), nil
		}
		return e.Changeset.Subset(spec.hunkIDs)
	}
	view, err := viewOf()
	if err != nil {
		return nil // those hunks can't stand without the others
	}
	content, err := view.Digest(ctx)
	if err != nil {
		return nil
	}
	prepared, picked := e.prepare(s, view, spec.only), ""
	if prepared.Picked {
		picked = strings.Join(spec.only, "\x00")
	}
	c := s.command
	c.Place = spec.place
	wanted, line := e.settingOf(content, &c), e.Runner.Secrets.Text(c.Line)
	known := e.Memory.latest(func(other *cell) bool {
		return other.setting == wanted && other.command == line && other.cwd == c.Cwd && other.network == c.Network &&
			(other.picked == "" || other.picked == picked) && other.toTheEnd == s.toTheEnd && e.counts(s, other, view)
	})
	isRecent := known != nil && known.changesetID == e.Changeset.ID() && known.ended.After(e.Since)
	if known != nil && !spec.anew && (isRecent || known.passed() && time.Since(known.ended) < passLife) {
		return known
	}
	if err := e.approve(ctx, s); err != nil {
		return nil
	}
	c = s.command // now with its kind of shadow
	c.Place, c.Mode, c.View, c.Variant, c.NoOffers = spec.place, shadow.Discard, viewOf, prepared.Line, true
	run, err := e.announced(ctx, &c, spec.activity, spec.title, func(_ context.Context, run *Run) *workspace.Check {
		run.cell.picked, run.cell.toTheEnd, run.cell.clean = picked, s.toTheEnd, true
		return nil
	})
	if err != nil || run.Exit.Cancelled || run.cell.content != content {
		e.warn("running a comparison", err)
		return nil
	}
	return run.cell
}
