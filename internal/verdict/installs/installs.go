// Package installs remembers the installs that ran only in a changeset's shadow, so that an apply can name
// what the real tree still lacks. The record outlives the shadow and the server.
package installs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tenon/internal/policy"
	"tenon/internal/statefile"

	"mvdan.cc/sh/v3/syntax"
)

const formatVersion = 1

// record is the file installs/CHANGESET.json.
type record struct {
	Version int      `json:"version"`
	Lines   []string `json:"lines"`
}

// Record is the pending installs of one workspace. It is safe for concurrent use.
type Record struct {
	dir string
	mu  sync.Mutex // guards the files in dir
}

// Open returns the record kept in a workspace's state folder.
func Open(stateDir string) *Record {
	return &Record{dir: filepath.Join(stateDir, "installs")}
}

// Add notes an install that succeeded in a changeset's shadow. Line is as the function of that name gives it.
func (r *Record) Add(changesetID, line string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines, err := r.read(changesetID)
	if err == nil && !slices.Contains(lines, line) {
		return r.write(changesetID, append(lines, line))
	}
	return err
}

// Pending lists a changeset's installs in the order in which they ran, as lines to run in the root.
func (r *Record) Pending(changesetID string) ([]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.read(changesetID)
}

// RanLive strikes the installs of a command that has now succeeded in the real tree from every changeset's list.
func (r *Record) RanLive(command, cwd string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	done := []string{fromRoot(command, cwd)} // older records hold whole lines
	for _, install := range policy.Parse(command).Installs() {
		done = append(done, Line(install, cwd))
	}
	entries, _ := os.ReadDir(r.dir) // there is no folder until the first install
	var errs []error
	for _, entry := range entries {
		id, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord {
			continue
		}
		lines, _ := r.read(id) // Pending reports a damaged record to those whom it concerns
		left := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(done, line) })
		if len(left) < len(lines) {
			errs = append(errs, r.write(id, left))
		}
	}
	return errors.Join(errs...)
}

// Line spells, to be run in the root, an install of a command whose folder was cwd.
func Line(install policy.Install, cwd string) string {
	if filepath.IsAbs(install.Dir) {
		return "cd " + policy.Quote(install.Dir) + " && " + install.Command
	}
	return fromRoot(install.Command, filepath.Join(cwd, install.Dir))
}

func fromRoot(command, cwd string) string {
	if cwd == "" || cwd == "." {
		return command
	}
	dir, _ := syntax.Quote("./"+cwd, syntax.LangBash) // fails only on a NUL, which no path holds
	return "cd " + dir + " && " + command
}

func (r *Record) path(changesetID string) string {
	return filepath.Join(r.dir, changesetID+".json")
}

func (r *Record) read(changesetID string) ([]string, error) {
	data, err := os.ReadFile(r.path(changesetID))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored record
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != formatVersion {
		return nil, fmt.Errorf("the list of installs in %s is damaged or from a newer Tenon; delete it to start a "+
			"new one", r.path(changesetID))
	}
	return stored.Lines, nil
}

func (r *Record) write(changesetID string, lines []string) error {
	path := r.path(changesetID)
	if len(lines) == 0 {
		return os.RemoveAll(path)
	}
	data, err := json.Marshal(record{formatVersion, lines})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	return statefile.Write(path, statefile.Synced, data)
}
