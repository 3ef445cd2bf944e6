package apply

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tenon/internal/statefile"
	"tenon/workspace/internal/journal"
	"tenon/workspace/internal/store"
)

// Recover rolls back an apply that a crash cut short. It leaves alone one that is still running.
func (e *Engine) Recover() {
	if _, err := os.Lstat(e.journalFile()); err != nil {
		return
	}
	// A server that was killed a moment ago may not have let go yet.
	lock, err := statefile.Try(e.lockFile(), statefile.Exclusive, time.Second)
	if err != nil {
		return
	}
	defer lock.Release()
	if err := e.recover(); err != nil {
		e.Report(err.Error())
	}
}

func (e *Engine) recover() error {
	j, err := journal.Load(e.Disk, e.journalFile())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, store.ErrDamaged):
		aside, asideErr := e.Store.SetAside(e.journalFile(), "journal")
		e.Report(fmt.Sprintf("An apply was cut short and its journal can't be used (%v), "+
			"so some files may have changed and others not. The journal is now at %s.", err, aside))
		return asideErr
	case err != nil:
		return fmt.Errorf("an apply was cut short, and its journal %s can't be read: %w", e.journalFile(), err)
	}
	j.Probe = e.Probe
	if stored, err := e.Store.Read(j.Changeset); err == nil && stored.Committed == j.ID {
		return j.End()
	}
	kept, err := e.keepUnsaved(j)
	if err != nil {
		return fmt.Errorf("an apply was cut short, and the unsaved text in its journal can't be kept: %w", err)
	}
	spared, err := j.Rollback()
	if err != nil {
		return fmt.Errorf("an apply was cut short and can't be rolled back: %w; "+
			"put that right, or remove %s to keep the files as they are", err, e.journalFile())
	}
	problem := fmt.Sprintf("An apply or undo in changeset %s was cut short, and has been rolled back.", j.Changeset)
	if len(spared) > 0 {
		problem += " These have changed since, and were left as they are: " + strings.Join(spared, ", ") + "."
	}
	if len(kept) > 0 {
		problem += " If your editor has lost text that was not saved, it is in " + strings.Join(kept, ", ") + "."
	}
	e.Report(problem)
	return nil
}

// keepUnsaved copies a journal's unsaved text to the state folder. Whether the editor still has it can't be known,
// so it is not written to the project.
func (e *Engine) keepUnsaved(j *journal.Journal) (kept []string, _ error) {
	for _, unsaved := range j.Unsaved {
		if unsaved.Before.Data == nil || !filepath.IsLocal(unsaved.Path) {
			continue
		}
		file := filepath.Join(e.Store.Dir, "unsaved", j.ID, unsaved.Path)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return nil, err
		}
		if err := statefile.Write(file, statefile.Synced, []byte(unsaved.Before.Data.Data)); err != nil {
			return nil, err
		}
		kept = append(kept, file)
	}
	return kept, nil
}
