package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"tenon/internal/words"
	"tenon/workspace/internal/baseline"
	"tenon/workspace/internal/filetable"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
)

// Baseline is the saved state of the disk before a live run.
type Baseline struct {
	compare func(*Files) baseline.Difference
	end     func()
	spared  []string
}

// SaveBaseline saves the unignored files that aren't saved yet, up to a cap. StartLive does more.
func (w *Workspace) SaveBaseline(ctx context.Context) (*Baseline, error) {
	files, err := w.Files(ctx)
	if err != nil {
		return nil, err
	}
	saved, err := w.baselines.Save(ctx, files)
	if err != nil {
		return nil, fmt.Errorf("the project's files can't be saved for undo: %w", err)
	}
	return &Baseline{compare: saved.Compare, end: func() {}}, nil
}

// StartLive is SaveBaseline for a command that is about to run. What the person saves or applies meanwhile is told
// apart from the command's work. If the process dies before Close, the next Open records that work under the title.
func (w *Workspace) StartLive(ctx context.Context, title string) (*Baseline, error) {
	files, err := w.Files(ctx)
	if err != nil {
		return nil, err
	}
	run, err := w.baselines.Start(ctx, files, title)
	if err != nil {
		return nil, fmt.Errorf("the project's files can't be saved for undo: %w", err)
	}
	return &Baseline{compare: run.Compare, end: run.End}, nil
}

// Close ends the run. RecordLive calls it too.
func (b *Baseline) Close() { b.end() }

// Spared lists, after RecordLive, the files that the person changed during the run. Undo keeps those changes.
func (b *Baseline) Spared() []string { return b.spared }

// RecordLive records what changed on disk since before as an apply that Undo can reverse.
// Staged lists the changed paths, and Skipped those that can't be undone.
func (c *Changeset) RecordLive(ctx context.Context, before *Baseline) (Captured, error) {
	defer before.Close()
	files, err := c.w.Files(context.WithoutCancel(ctx))
	if err != nil {
		return Captured{}, err
	}
	difference := before.compare(files)
	before.spared = difference.Spared
	return c.recordLive(difference)
}

func (c *Changeset) recordLive(difference baseline.Difference) (Captured, error) {
	captured := Captured{Skipped: difference.Lost}
	if len(difference.Changes) == 0 {
		return captured, nil
	}
	err := c.change(func(base *layer.Tree) error {
		difference.Folders.Time = cmp.Or(difference.Folders.Time, time.Now())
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

// noteBuffer tells running live commands of an open file's new text, or that it was saved.
func (w *Workspace) noteBuffer(name string, saved bool) {
	if !w.baselines.Running() {
		return
	}
	switch node := layer.NewTree(w.disk, &w.buffers).Lower(name); {
	case !node.Open():
	case !isUnsaved(node) && saved:
		w.baselines.Saved(name, node.Saved)
	case !isUnsaved(node):
		w.baselines.Shown(name, node.Saved)
	case saved: // and written again since
		w.baselines.Saved(name, node.Closed())
	}
}

// noteApplied tells running live commands what an apply or an undo has done to the disk.
func (w *Workspace) noteApplied(changes []staging.Change) {
	if !w.baselines.Running() {
		return
	}
	for _, change := range changes {
		w.baselines.Changed(change.Source(), change.Before.OnDisk(), w.disk.Read(change.Source()))
		if change.From != "" {
			w.baselines.Changed(change.Path, layer.Nothing, w.disk.Read(change.Path))
		}
	}
}

// recoverLive makes a changeset of each live command that a crash cut short, so that it can be undone.
func (w *Workspace) recoverLive() {
	err := w.baselines.Recover(w.walk, func(title string, difference baseline.Difference) error {
		if len(difference.Changes)+len(difference.Spared)+len(difference.Lost) == 0 {
			return nil
		}
		c := w.NewChangeset(title)
		defer c.Discard()
		if _, err := c.recordLive(difference); err != nil {
			return err
		}
		problem := fmt.Sprintf("Tenon stopped during the live command %q.", title)
		if n := len(difference.Changes); n > 0 {
			problem += fmt.Sprintf(" It had changed %s, which undoing changeset %s reverses.",
				words.Count(n, "file"), c.id)
		}
		if left := append(difference.Spared, difference.Lost...); len(left) > 0 {
			problem += fmt.Sprintf(" Undo leaves %s as now: %s.", words.Count(len(left), "changed file"),
				strings.Join(left[:min(len(left), 10)], "; "))
		}
		w.report(problem)
		c.sleep() // so that any server can undo it
		return nil
	})
	if err != nil {
		w.report(fmt.Sprintf("Tenon stopped during a live command, which can't be undone: %v.", err))
	}
}

// walk lists the disk once. Open can't use the file table, whose list of tracked files needs a running server.
func (w *Workspace) walk() (*Files, error) {
	folder, err := filetable.OpenFolder(w.root)
	if err != nil {
		return nil, err
	}
	table := filetable.New(folder, filetable.Options{
		Tracked: noneTracked, Private: w.Private, Walk: true, Log: w.options.Log, Report: w.report,
	})
	defer table.Close()
	return table.Snapshot(context.Background())
}
