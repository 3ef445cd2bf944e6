package project

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"tenon/internal/api"
	"tenon/internal/words"
	"tenon/tools"
	"tenon/workspace"
)

// Applied is the data of an apply or an undo.
type Applied struct {
	workspace.Applied
	Installs []string
}

// Changeset takes hold of a changeset.
func (p *Project) Changeset(id string) (*workspace.Changeset, error) {
	if id == "" {
		return nil, fmt.Errorf("changesetId is missing: %w", workspace.ErrUnknownID)
	}
	return p.Workspace.Changeset(id)
}

// Call runs a tool, in a changeset unless its id is "". Here and in the actions
// below, only an unknown id is an error. Any other failure is a result.
func (p *Project) Call(ctx context.Context, changesetID string, call tools.Call) (tools.Result, error) {
	p.Settings()
	if changesetID != "" {
		var err error
		if call.Changeset, err = p.Changeset(changesetID); err != nil {
			return failure(err)
		}
	}
	return p.Tools.Call(ctx, call), nil
}

// Verify runs a test with only the chosen hunks in the shadow.
func (p *Project) Verify(ctx context.Context, choice api.Choice, command string) (tools.Result, error) {
	p.Settings()
	changeset, err := p.Changeset(choice.ChangesetID)
	if err == nil && choice.HunkIDs != nil {
		_, err = changeset.Subset(choice.HunkIDs)
	}
	if err != nil {
		return failure(err)
	}
	result := p.Tools.Verify(ctx, tools.Verification{Changeset: changeset, HunkIDs: choice.HunkIDs, Command: command})
	result.Changeset = changeset
	return result, nil
}

// Apply accepts hunks.
func (p *Project) Apply(ctx context.Context, choice api.Choice) (tools.Result, error) {
	return p.act("apply", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		_, before := changeset.Checks(ctx)
		applied, err := changeset.Apply(ctx, choice.HunkIDs, choice.Revision)
		if err != nil {
			return tools.Result{}, err
		}
		outcome := Applied{Applied: applied}
		if applied.Hunks > 0 {
			outcome.Installs = p.Tools.PendingInstalls(changeset)
		}
		if applied.Hunks > 0 && !applied.Partial {
			p.finish(changeset, outcome.Installs)
		}
		return tools.Result{Text: describeApply(outcome, before), Data: outcome}, nil
	})
}

// Reject drops hunks.
func (p *Project) Reject(ctx context.Context, choice api.Choice) (tools.Result, error) {
	return p.act("reject", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		count, err := changeset.Reject(choice.HunkIDs)
		if err == nil && count > 0 && (choice.HunkIDs == nil || len(changeset.Snapshot(ctx).Files) == 0) {
			p.release(changeset)
		}
		return tools.Result{Text: fmt.Sprintf("Rejected %s.", words.Count(count, "hunk"))}, err
	})
}

// Undo reverses a changeset's latest apply.
func (p *Project) Undo(ctx context.Context, choice api.Choice) (tools.Result, error) {
	return p.act("undo", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		undone, err := changeset.Undo(ctx)
		text := fmt.Sprintf("Undid %s in %s. The change is pending again.", words.Count(undone.Hunks, "hunk"), describeFiles(undone.Files))
		return tools.Result{Text: text, Data: Applied{Applied: undone}}, err
	})
}

// Settle takes the proposal's side of conflicts.
func (p *Project) Settle(_ context.Context, choice api.Choice) (tools.Result, error) {
	return p.act("settle", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		before := changeset.Revision()
		if err := changeset.Settle(choice.HunkIDs); err != nil || changeset.Revision() == before {
			return tools.Result{Text: "There was no conflict to settle."}, err
		}
		return tools.Result{Text: "The proposal is pending again, in place of your lines."}, nil
	})
}

// Amend makes the person's own text the proposal for a file.
func (p *Project) Amend(changesetID, path, text string) (tools.Result, error) {
	return p.act("amend", api.Choice{ChangesetID: changesetID}, func(changeset *workspace.Changeset) (tools.Result, error) {
		return tools.Result{Text: fmt.Sprintf("Your version of %.500s is now the proposal.", path)}, changeset.Amend(path, text)
	})
}

// act finds the changeset of an action, and audits how the action went.
func (p *Project) act(event string, choice api.Choice, action func(*workspace.Changeset) (tools.Result, error)) (tools.Result, error) {
	changeset, err := p.Changeset(choice.ChangesetID)
	if err != nil {
		return failure(err)
	}
	result, err := action(changeset)
	if err != nil {
		if result, err = failure(err); err != nil {
			return result, err
		}
	}
	entry := tools.AuditEntry{Event: event, ChangesetID: changeset.ID(), Input: strings.Join(choice.HunkIDs, " "), Outcome: "ok", Detail: result.Text}
	if !result.OK() {
		entry.Outcome = string(result.Kind)
	}
	p.Tools.Audit(entry)
	result.Changeset = changeset
	return result, nil
}

func failure(err error) (tools.Result, error) {
	if errors.Is(err, workspace.ErrUnknownID) {
		return tools.Result{}, err
	}
	return tools.Fail(err), nil
}

// release frees a resolved changeset's shadow, unless its task is still using it.
func (p *Project) release(changeset *workspace.Changeset) {
	if p.Agent.TaskOf(changeset.ID()) == "" {
		p.Tools.Release(changeset)
	}
}
