package workspace

import (
	"context"
	"fmt"
	"time"

	"tenon/workspace/internal/baseline"
	"tenon/workspace/internal/layer"
)

// Baseline is the saved state of the disk before a live run.
type Baseline struct{ saved *baseline.Baseline }

// SaveBaseline saves the unignored files that aren't saved yet, up to a cap.
func (w *Workspace) SaveBaseline(ctx context.Context) (*Baseline, error) {
	files, err := w.Files(ctx)
	if err != nil {
		return nil, err
	}
	saved, err := w.baselines.Save(ctx, files)
	if err != nil {
		return nil, fmt.Errorf("the project's files can't be saved for undo: %w", err)
	}
	return &Baseline{saved}, nil
}

// RecordLive records what changed on disk since before as an apply that Undo can reverse.
// Staged lists the changed paths, and Skipped those that can't be undone.
func (c *Changeset) RecordLive(ctx context.Context, before *Baseline) (Captured, error) {
	files, err := c.w.Files(context.WithoutCancel(ctx))
	if err != nil {
		return Captured{}, err
	}
	difference := before.saved.Compare(files)
	captured := Captured{Skipped: difference.Lost}
	if len(difference.Changes) == 0 {
		return captured, nil
	}
	err = c.change(func(base *layer.Tree) error {
		difference.Folders.Time = time.Now()
		c.record.Applies = append(c.record.Applies, difference.Folders)
		for _, change := range difference.Changes {
			c.state.Record(base, change.Path, change.Before, change.After, len(c.record.Applies))
			captured.Staged = append(captured.Staged, change.Path)
		}
		c.state.Refresh(base, false)
		return nil
	})
	return captured, err
}
