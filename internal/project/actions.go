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
	// Commit is the short id of the commit that followed, if one did.
	Commit string
}

// Changeset takes hold of a changeset, by its own id or its task's.
func (c *Client) Changeset(id string) (*workspace.Changeset, error) {
	if id == "" {
		return nil, fmt.Errorf("changesetId is missing: %w", workspace.ErrUnknownID)
	}
	changeset, err := c.Workspace.Changeset(id)
	if !errors.Is(err, workspace.ErrUnknownID) {
		return changeset, err
	}
	if task, _, taskErr := c.Agent.Get(id); taskErr == nil {
		return c.Workspace.Changeset(task.ChangesetID)
	}
	return nil, err
}

// Call runs a tool, in a changeset unless its id is "". Here and in the other actions, only an unknown id is an
// error. Any other failure is a result.
func (c *Client) Call(ctx context.Context, changesetID string, call tools.Call) (tools.Result, error) {
	c.Settings()
	if changesetID != "" {
		var err error
		if call.Changeset, err = c.Changeset(changesetID); err != nil {
			return failure(err)
		}
	}
	return c.Tools.Call(ctx, call), nil
}

// CallAsModel is Call for a model that is not one of Tenon's tasks.
func (c *Client) CallAsModel(ctx context.Context, changesetID string, call tools.Call) (tools.Result, error) {
	call.Seen = &c.seen
	result, err := c.Call(ctx, changesetID, call)
	if result.Brief != "" {
		result.Text = result.Brief
	}
	return result, err
}

// Verify runs a test with only the chosen hunks in the shadow.
func (c *Client) Verify(ctx context.Context, params api.VerifyParams) (tools.Result, error) {
	c.Settings()
	changeset, err := c.Changeset(params.ChangesetID)
	if err == nil && params.HunkIDs != nil {
		_, err = changeset.Subset(params.HunkIDs)
	}
	if title := titleOf(c.Tools.Redact(params.Title)); err == nil && title != "" {
		err = changeset.SetTitle(title)
	}
	if err != nil {
		return failure(err)
	}
	result := c.Tools.Verify(ctx, tools.Verification{
		Changeset: changeset, HunkIDs: params.HunkIDs, Command: params.Command, Final: params.Final,
	})
	result.Changeset = changeset
	return result, nil
}

// Apply accepts hunks.
func (c *Client) Apply(ctx context.Context, choice api.Choice) (tools.Result, error) {
	return c.apply(c.asking(ctx), choice)
}

// asking has an apply reach the disk, unless an editor asks for it, where the person saves.
func (c *Client) asking(ctx context.Context) context.Context {
	return c.Workspace.Asking(ctx, !c.options.Editor.IsEditor())
}

func (c *Client) apply(ctx context.Context, choice api.Choice) (tools.Result, error) {
	return c.act("apply", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		var part api.Evidence
		if choice.HunkIDs != nil {
			part, _ = changeset.EvidenceFor(ctx, choice.HunkIDs) // the apply says what is wrong with the ids
		}
		applied, err := changeset.Apply(ctx, choice.HunkIDs, choice.Revision)
		if err != nil {
			return tools.Result{}, err
		}
		outcome := Applied{Applied: applied}
		if applied.Hunks > 0 {
			outcome.Installs = c.Tools.PendingInstalls(changeset)
		}
		if applied.Hunks > 0 && !applied.Partial {
			c.finish(changeset, outcome.Installs)
		}
		return tools.Result{Text: describeApply(outcome, part) + c.leftToSave(applied), Data: outcome}, nil
	})
}

// Reject drops hunks.
func (c *Client) Reject(_ context.Context, choice api.Choice) (tools.Result, error) {
	return c.act("reject", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		count, err := changeset.Reject(choice.HunkIDs)
		if err == nil && count > 0 && !changeset.HasPending() {
			c.release(changeset)
		}
		return tools.Result{Text: fmt.Sprintf("Rejected %s.", words.Count(count, "hunk"))}, err
	})
}

// Settle takes the proposal's side of conflicts.
func (c *Client) Settle(_ context.Context, choice api.Choice) (tools.Result, error) {
	return c.act("settle", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		before := changeset.Revision()
		if err := changeset.Settle(choice.HunkIDs); err != nil || changeset.Revision() == before {
			return tools.Result{Text: "There was no conflict to settle."}, err
		}
		return tools.Result{Text: "The proposal is pending again, in place of your lines."}, nil
	})
}

// Amend makes the person's own text the proposal for a file. Base, if set, is the proposal that they began from.
func (c *Client) Amend(changesetID, path string, base *string, text string) (tools.Result, error) {
	choice := api.Choice{ChangesetID: changesetID}
	return c.act("amend", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		result := tools.Result{Text: fmt.Sprintf("Your version of %.500s is now the proposal.", path)}
		return result, changeset.AmendFrom(path, base, text)
	})
}

type action func(*workspace.Changeset) (tools.Result, error)

// act finds the changeset of an action, and audits how the action went.
func (c *Client) act(event string, choice api.Choice, do action) (tools.Result, error) {
	changeset, err := c.Changeset(choice.ChangesetID)
	if err != nil {
		return failure(err)
	}
	result, err := do(changeset)
	if err != nil {
		if result, err = failure(err); err != nil {
			return result, err
		}
	}
	entry := tools.AuditEntry{
		Event: event, ChangesetID: changeset.ID(), Input: strings.Join(choice.HunkIDs, " "), Outcome: "ok",
		Detail: result.Text,
	}
	if !result.OK() {
		entry.Outcome = string(result.Kind)
	}
	c.Tools.Audit(entry)
	result.Changeset = changeset
	return result, nil
}

func failure(err error) (tools.Result, error) {
	if errors.Is(err, workspace.ErrUnknownID) {
		return tools.Result{}, err
	}
	return tools.Fail(err), nil
}

// release frees a resolved changeset's shadow: now, or when the task that is still using it ends.
func (c *Client) release(changeset *workspace.Changeset) {
	c.project.mu.Lock()
	c.project.unreleased[changeset.ID()] = true
	c.project.mu.Unlock()
	if c.Agent.TaskOf(changeset.ID()) == "" {
		c.releaseIfResolved(changeset.ID())
	}
}

func (c *Client) releaseIfResolved(changesetID string) {
	c.project.mu.Lock()
	wanted := c.project.unreleased[changesetID]
	delete(c.project.unreleased, changesetID)
	c.project.mu.Unlock()
	if !wanted {
		return
	}
	if changeset, err := c.Workspace.Changeset(changesetID); err == nil && !changeset.HasPending() {
		c.Tools.Release(changeset)
	}
}
