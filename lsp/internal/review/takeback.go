package review

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/tools"
	"tenon/workspace"
)

// decision is an accept, which has an applyID, or a reject.
type decision struct{ changesetID, applyID string }

func (d decision) takeBackCommand(from string) protocol.Command {
	t := target{Choice: api.Choice{ChangesetID: d.changesetID}, From: from, ApplyID: d.applyID}
	if d.applyID == "" {
		return command("Restore the last reject", commandRestore, t)
	}
	return command("Undo the last accept", commandUndo, t)
}

func (r *Review) noteDecision(d decision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.decisions = append(r.decisions, d)
}

// forgetDecision drops the latest one that is equal.
func (r *Review) forgetDecision(d decision) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for at, made := range slices.Backward(r.decisions) {
		if made == d {
			r.decisions = slices.Delete(r.decisions, at, at+1)
			return
		}
	}
}

func (r *Review) undo(ctx context.Context, t target, _ string) (any, error) {
	result, err := r.project.Undo(ctx, api.UndoParams{ChangesetID: t.ChangesetID, ApplyID: t.ApplyID})
	if err != nil {
		return nil, err
	}
	if undone, ok := result.Data.(project.Applied); ok {
		r.forgetDecision(decision{result.Changeset.ID(), undone.ID})
	} else if result.Kind == workspace.NotFound { // another client was first
		r.forgetDecision(decision{t.ChangesetID, t.ApplyID})
	}
	return r.reportTakenBack(ctx, t, result), nil
}

func (r *Review) restore(ctx context.Context, t target, _ string) (any, error) {
	result, err := r.project.Restore(ctx, t.Choice)
	if err != nil {
		return nil, err
	}
	if result.Changeset != nil && (result.OK() || result.Kind == workspace.NotFound) {
		r.forgetDecision(decision{changesetID: result.Changeset.ID()})
	}
	return r.reportTakenBack(ctx, t, result), nil
}

func (r *Review) reportTakenBack(ctx context.Context, t target, result tools.Result) api.Result {
	if p := r.pages.find(t.From); p != nil && p.choice.ChangesetID != "" {
		r.markResolved(p)
	}
	return r.report(ctx, t, result)
}
