package review

import (
	"context"
	"fmt"
	"strings"

	"tenon/internal/api"
	"tenon/tools"
	"tenon/workspace"
)

// verify answers at once, since editors give up on a request long before tests do.
func (r *Review) verify(ctx context.Context, t target, command string) (any, error) {
	t, err := r.resolve(ctx, t)
	if err != nil {
		return nil, err
	}
	edits := r.edits.Load()
	r.editor.Inform("Running the tests…")
	r.project.Go(func(lifetime context.Context) {
		ctx, cancel := context.WithCancel(lifetime)
		defer cancel()
		progress := r.beginProgress(ctx, "Verify", cancel)
		result, err := r.project.Verify(ctx, api.VerifyParams{Choice: t.Choice, Command: command})
		progress.end()
		if err != nil {
			result = tools.Fail(err)
		}
		r.reportVerified(lifetime, result, r.edits.Load() == edits)
	})
	return nil, nil
}

func (r *Review) reportVerified(ctx context.Context, result tools.Result, mayOpen bool) {
	// Only a command that ran has data.
	if result.Data == nil || result.Changeset == nil {
		r.editor.Warn(result.Text)
		return
	}
	snapshot := result.Changeset.SnapshotOf(ctx, workspace.Parts{Checks: true})
	verdict := strings.ReplaceAll(snapshot.Evidence().Summary(), "\n", " ")
	if result.OK() {
		r.editor.Inform(verdict)
		return
	}
	if mayOpen {
		var output page
		output.add("", fmt.Sprintf("# Verify: %s\n\n", shorten(snapshot.Title, pageWidth)))
		output.add("    ", result.Text)
		_ = r.showPage(ctx, &output, "verify", ".md") // the message below stands alone
	}
	r.editor.Warn(verdict)
}
