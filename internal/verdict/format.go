package verdict

import (
	"context"

	"tenon/internal/finding"
	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
	"tenon/internal/words"
	"tenon/workspace"
)

// format runs task.format, and stages what it does to the files of the change. What it does to other files is
// dropped, since nobody asked for that. If it fails, the change is judged as it is.
func (e *experiment) format(ctx context.Context) {
	content, err := e.Changeset.View().Digest(ctx)
	if e.settings.Format == "" || e.HunkIDs != nil || err != nil || content == e.state.formatted {
		return
	}
	changed := map[string]bool{}
	for _, file := range e.Changeset.SnapshotOf(ctx, workspace.Parts{Files: true}).Files {
		changed[file.Path] = file.Change != workspace.Delete
	}
	c := e.subject(e.settings.Format, ".", finding.Other).command
	c.Mode, c.IsCheck, c.Stages = shadow.Discard, false, func(path string) bool { return changed[path] }
	if err = e.Runner.Approve(ctx, &c, false); err == nil {
		err = e.restoreInstalls(ctx, &c, e.progress())
	}
	end := e.progress().start(&c, "Formatting the change", "Formatted the change")
	if err != nil {
		end(nil, "", err)
		return
	}
	result, err := e.Runner.Run(ctx, &c)
	if err != nil {
		end(nil, "", err)
		return
	}
	summary := words.Count(len(result.Staged), "file") + " changed"
	if shadowrun.Status(result.Exit) != 0 {
		summary = "task.format failed: " + lastLines(result.Printed(), 5)
	}
	end(result, summary, nil)
	if !result.Exit.Cancelled {
		e.state.formatted, _ = e.Changeset.View().Digest(ctx) // without one it is formatted again
	}
}
