package shelltools

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"tenon/internal/redact"
	"tenon/internal/shadow"
	"tenon/workspace"
)

// keep stages what an attempt wrote and records it as a check. It returns what the result should say of that.
func (c *command) keep(ctx context.Context, a *attempt, lease *shadow.Lease) (notes, error) {
	effects := droppedWrites(a.outcome)
	if c.mode() == shadow.Discard {
		effects = effects.add(list("This run stages nothing, so its changes were dropped", a.changed(true)))
	} else if len(a.outcome.Writes) > 0 {
		captured, err := c.request.Open(c.title()).Capture(ctx, a.view, a.outcome.Writes)
		if err != nil {
			return nil, err
		}
		if len(captured.Staged) > 0 && c.changeset() == nil {
			c.opened = true
			lease.GiveTo(c.changesetID())
		}
		effects = append(stagedWrites(captured), effects...)
	}
	changeset := c.changeset()
	if changeset == nil || a.exit.Cancelled {
		return effects, nil
	}
	if a.status() == 0 && c.mode() == shadow.Capture && c.parsed.IsInstall() {
		c.warn("recording an install", c.Installs.Add(changeset.ID(), c.Secrets.Text(c.line), c.cwd))
	}
	check := c.check(a)
	if check.IsTest && check.ExitCode == 0 && check.Doubt != "" {
		effects = effects.add("This run doesn't count as a pass: " + check.Doubt + ".")
	}
	return effects, changeset.AddCheck(a.view, check)
}

// changed lists the files that the attempt left different from its view, with or without those that it created.
func (a *attempt) changed(created bool) (paths []string) {
	for _, write := range a.outcome.Writes {
		before, existed := a.before(write.Path)
		if existed && !bytes.Equal(before, write.Data) || existed && write.Type == workspace.Missing || !existed && created {
			paths = append(paths, write.Path)
		}
	}
	return slices.Compact(paths)
}

func (a *attempt) before(path string) (content []byte, existed bool) {
	if i := slices.IndexFunc(a.inputs.Overrides, func(o workspace.Content) bool { return o.Path == path }); i >= 0 {
		return a.inputs.Overrides[i].Data, a.inputs.Overrides[i].Type != workspace.Missing
	}
	if target, err := a.inputs.Files.Readlink(path); err == nil {
		return []byte(target), true
	}
	content, _, _ = a.inputs.Files.ReadFile(path, nil, workspace.MaxTextBytes) // a folder has none
	return content, a.inputs.Files.Lookup(path) != nil
}

// withholdSecrets drops the writes that copy a secret out of an exposed file. As hunks they would be stored and shown.
func (c *command) withholdSecrets(a *attempt) {
	if len(a.inputs.Exposed)+len(a.inputs.Revealed) == 0 {
		return
	}
	count := func(content []byte) int {
		return strings.Count(c.Secrets.Text(string(content)), redact.Mark) - bytes.Count(content, []byte(redact.Mark))
	}
	a.outcome.Writes = slices.DeleteFunc(a.outcome.Writes, func(write workspace.Content) bool {
		now := count(write.Data)
		if now == 0 {
			return false
		}
		if before, _ := a.before(write.Path); now <= count(before) {
			return false
		}
		a.outcome.Skipped = append(a.outcome.Skipped, write.Path+": it holds a secret")
		a.outcome.Doubt = cmp.Or(a.outcome.Doubt, "it wrote a file that could not be staged")
		return true
	})
}

func stagedWrites(captured workspace.Captured) notes {
	return notes{}.add(
		list("Staged", captured.Staged),
		list("In conflict with what the person changed meanwhile", captured.Conflicts),
		list("Not staged", captured.Skipped),
	)
}

func droppedWrites(outcome shadow.Outcome) notes {
	n := notes{}.add(
		list("Not staged", outcome.Skipped),
		list("Dropped, because they lie outside the workspace's root (open the repository's top folder to change them)", outcome.AboveRoot),
	)
	if len(outcome.InGit) > 0 {
		n = n.add("Writes to .git were dropped: a shadow never changes the repository. Use the git tool to add or commit.")
	}
	return n.add(outcome.Notes...)
}
