package shadowrun

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"tenon/internal/approval"
	"tenon/internal/redact"
	"tenon/internal/shadow"
	"tenon/internal/words"
	"tenon/workspace"
)

// capture stages what a run wrote, if the command stages at all, and says what became of the rest.
func (r *Runner) capture(ctx context.Context, c *Command, result *Result, lease *shadow.Lease) error {
	r.askAboutReverts(ctx, c, result, lease)
	r.withholdSecrets(result)
	writes := result.outcome.Writes
	switch {
	case c.Stages != nil:
		writes = slices.DeleteFunc(slices.Clone(writes), func(write workspace.Content) bool {
			return !c.Stages(write.Path)
		})
	case c.Mode != shadow.Capture:
		writes = nil
		result.Note(words.List("This run stages nothing, so its changes were dropped", result.changed(true)))
	}
	if len(writes) > 0 {
		changeset := c.Changeset
		if changeset == nil {
			changeset = c.Open()
		}
		// What a command wrote before it was cancelled is still worth keeping.
		captured, err := changeset.Capture(context.WithoutCancel(ctx), result.View, writes)
		if err != nil {
			return err
		}
		if len(captured.Staged) > 0 && c.Changeset == nil {
			c.Changeset = changeset
			lease.GiveTo(changeset.ID())
		}
		result.Staged = captured.Staged
		result.Note(
			words.List("Staged", captured.Staged),
			words.List("In conflict with what the person changed meanwhile", captured.Conflicts),
			words.List("Not staged", captured.Skipped),
		)
	}
	result.Note(droppedWrites(result.outcome)...)
	return nil
}

// askAboutReverts adds to the writes what git discarded of the person's uncommitted work, if they agree to that.
func (r *Runner) askAboutReverts(ctx context.Context, c *Command, result *Result, lease *shadow.Lease) {
	reverts := result.outcome.Reverts
	if len(reverts) == 0 || c.Mode != shadow.Capture {
		return
	}
	var names []string
	for _, revert := range reverts {
		names = append(names, revert.Path)
	}
	question := approval.Question{
		TaskID: c.TaskID, Kind: approval.Command, Command: c.Line, NeedsPerson: true,
		Summary: words.List("Stage git's discarding of your uncommitted work? It is in", names),
		Reason:  "Your files are unchanged. Staged, the discarding is a change to review like any other.",
	}
	if r.Gate.Ask(ctx, question).Yes() {
		result.outcome.AgreeToReverts()
		lease.StageReverts()
	}
}

// changed lists the files that the run left different from its view, with or without those that it created.
func (result *Result) changed(created bool) (paths []string) {
	for _, write := range result.outcome.Writes {
		before, existed := result.before(write.Path)
		differs := write.Type == workspace.Missing || !bytes.Equal(before, write.Data)
		if existed && differs || !existed && created {
			paths = append(paths, write.Path)
		}
	}
	return slices.Compact(paths)
}

func (result *Result) before(path string) (content []byte, existed bool) {
	for _, override := range result.inputs.Overrides {
		if override.Path == path {
			return override.Data, override.Type != workspace.Missing
		}
	}
	if target, err := result.inputs.Files.Readlink(path); err == nil {
		return []byte(target), true
	}
	content, _, _ = result.inputs.Files.ReadFile(path, nil, workspace.MaxTextBytes) // a folder has none
	return content, result.inputs.Files.Lookup(path) != nil
}

// withholdSecrets drops the writes that copy a secret out of an exposed file. As hunks they would be stored and shown.
func (r *Runner) withholdSecrets(result *Result) {
	if len(result.inputs.Exposed)+len(result.inputs.Revealed) == 0 {
		return
	}
	count := func(content []byte) int {
		return strings.Count(r.Secrets.Text(string(content)), redact.Mark) - bytes.Count(content, []byte(redact.Mark))
	}
	result.outcome.Writes = slices.DeleteFunc(result.outcome.Writes, func(write workspace.Content) bool {
		now := count(write.Data)
		if now == 0 {
			return false
		}
		if before, _ := result.before(write.Path); now <= count(before) {
			return false
		}
		result.outcome.Skipped = append(result.outcome.Skipped, write.Path+": it holds a secret")
		result.outcome.Doubt = cmp.Or(result.outcome.Doubt, "it wrote a file that could not be staged")
		return true
	})
}

func droppedWrites(outcome shadow.Outcome) []string {
	const above = "Dropped, because they lie outside the workspace's root (open the repository's top folder to " +
		"change them)"
	return append([]string{words.List("Not staged", outcome.Skipped), words.List(above, outcome.AboveRoot)},
		outcome.Notes...)
}
