package review

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/lsp/internal/wire"
	"tenon/tools"
	"tenon/workspace"
)

// target is the argument of a command about a changeset.
type target struct {
	api.Choice
	// From is the URI of the document in which the person chose it.
	From string `json:"from,omitempty"`
	// ApplyID is for an undo, and At for a review that goes to one line.
	ApplyID string `json:"applyId,omitempty"`
	At      *place `json:"at,omitzero"`
}

// resolve fills in the changeset of a command that names none: the one last
// reviewed, as it was then, or else the only one pending.
func (r *Review) resolve(ctx context.Context, t target) (target, error) {
	if t.ChangesetID != "" {
		return t, nil
	}
	pending := r.pending(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case slices.Contains(pending, r.reviewed.ChangesetID):
		t.ChangesetID, t.Revision = r.reviewed.ChangesetID, r.reviewed.Revision
	case len(pending) == 1:
		t.ChangesetID = pending[0]
	case len(pending) == 0:
		return t, errNothingPending
	default:
		return t, workspace.Errorf(workspace.Ambiguous,
			"%d changes are pending. Review one first, from the code actions.", len(pending))
	}
	return t, nil
}

var errNothingPending = workspace.Errorf(workspace.Failed, "No change is pending.")

// pending lists the changesets that this server may act on, oldest first.
func (r *Review) pending(ctx context.Context) (ids []string) {
	for _, summary := range r.project.Workspace.Changesets(ctx) {
		if !summary.Elsewhere {
			ids = append(ids, summary.ID)
		}
	}
	return ids
}

func (r *Review) review(ctx context.Context, t target, _ string) (any, error) {
	if t.At != nil {
		return nil, r.goTo(ctx, r.pages.find(t.From), *t.At)
	}
	if t.ChangesetID == "" {
		pending := r.pending(ctx)
		if len(pending) == 0 {
			return nil, errNothingPending
		}
		t.ChangesetID = pending[len(pending)-1]
	}
	changeset, err := r.project.Changeset(t.ChangesetID)
	if err != nil {
		return nil, err
	}
	r.Refresh()
	return nil, r.showDiff(ctx, changeset)
}

func (r *Review) accept(ctx context.Context, t target, _ string) (any, error) {
	return r.decide(ctx, t, func(ctx context.Context, choice api.Choice) (tools.Result, error) {
		if t.ChangesetID == "" {
			if err := r.cautionFirst(ctx, choice.ChangesetID); err != nil {
				return tools.Fail(err), nil
			}
		}
		result, err := r.project.Apply(ctx, choice)
		if applied, ok := result.Data.(project.Applied); ok && applied.Hunks > 0 {
			r.noteDecision(decision{result.Changeset.ID(), applied.ID})
		}
		return result, err
	})
}

func (r *Review) reject(ctx context.Context, t target, _ string) (any, error) {
	return r.decide(ctx, t, func(ctx context.Context, choice api.Choice) (tools.Result, error) {
		result, err := r.project.Reject(ctx, choice)
		if err == nil && result.OK() {
			r.noteDecision(decision{changesetID: result.Changeset.ID()})
		}
		return result, err
	})
}

func (r *Review) settle(ctx context.Context, t target, _ string) (any, error) {
	return r.decide(ctx, t, r.project.Settle)
}

// decide carries out a decision on pending hunks.
func (r *Review) decide(ctx context.Context, t target,
	act func(context.Context, api.Choice) (tools.Result, error)) (any, error) {
	t, err := r.resolve(ctx, t)
	if err != nil {
		return nil, err
	}
	result, err := act(ctx, t.Choice)
	if err != nil {
		return nil, err
	}
	if p := r.pages.find(t.From); p != nil && result.OK() {
		r.advance(ctx, p, t.HunkIDs)
	}
	return r.report(ctx, t, result), nil
}

// report tells the person how an action went.
func (r *Review) report(ctx context.Context, t target, result tools.Result) api.Result {
	applied, _ := result.Data.(project.Applied)
	switch {
	case !result.OK():
		r.editor.Warn(result.Text)
	case slices.ContainsFunc(applied.Files, func(file workspace.Touched) bool { return file.Open }):
		r.editor.Inform(result.Text + " Not saved yet.")
	default:
		r.editor.Inform(result.Text)
	}
	return wire.ResultOf(ctx, r.editor, result, t.Detail)
}

// advance follows a decision made on a diff page, which can't be rewritten: it
// marks what is resolved, and moves to the next hunk or else back to the code.
func (r *Review) advance(ctx context.Context, p *page, decided []string) {
	left := r.markResolved(p)
	from := 0
	for _, s := range p.sections {
		if slices.Contains(decided, s.hunkID) {
			from = s.first
		}
	}
	// Failing to move the cursor is not worth a message.
	if len(left) > 0 {
		next := max(0, slices.IndexFunc(left, func(m mark) bool { return int(m.span.Start.Line) >= from }))
		_ = r.show(ctx, p.uri, int(left[next].span.Start.Line))
		return
	}
	view := r.project.Workspace.View()
	for _, s := range p.sections {
		if _, err := view.Read(s.path); err == nil {
			_ = r.show(ctx, r.editor.URI(s.path), s.line)
			return
		}
	}
}

// markResolved puts a hint on each hunk of a page that is no longer pending, and returns the others.
func (r *Review) markResolved(p *page) (left []mark) {
	left = r.pageMarks(p)
	var hints []protocol.Diagnostic
	for _, s := range p.sections {
		if !slices.ContainsFunc(left, func(m mark) bool { return m.ID == s.hunkID }) {
			hints = append(hints, hint(lineRange(s.first, s.first), "No longer pending"))
		}
	}
	r.publish(p.uri, hints)
	return left
}
