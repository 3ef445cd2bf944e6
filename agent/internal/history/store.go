// Package history keeps tasks on disk, so that they outlive a crash and can be shared by servers.
//
// Format, version 1. Each task is a folder named by its id, with two files:
//
//	task.json  a Header, replaced atomically as a turn begins or ends, so that a list needn't read any log
//	log.jsonl  one entry a line, only ever appended to; a last line with no newline is a crash's, and is dropped,
//	           and any other line that can't be read is skipped
//
// A server holds flock on the log while it writes. A turn that has no end and no holder was interrupted.
package history

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/internal/api"
	"tenon/internal/lazy"
	"tenon/internal/statefile"
	"tenon/workspace"
)

const (
	version    = 1
	headerFile = "task.json"
	logFile    = "log.jsonl"
)

// Header describes a task.
type Header struct {
	Version     int            `json:"version"`
	ID          string         `json:"id"`
	ChangesetID string         `json:"changesetId"`
	Title       string         `json:"title"`
	Mode        string         `json:"mode"`
	Status      api.TaskStatus `json:"status"`
	Turns       int            `json:"turns"`
	Updated     time.Time      `json:"updated"`
	// Model is the one last used. ChosenModel, if set, is used in place of the one in the settings.
	Model       string    `json:"model,omitempty"`
	ChosenModel string    `json:"chosenModel,omitempty"`
	Outcome     string    `json:"outcome,omitempty"`
	Usage       api.Usage `json:"usage,omitzero"`
	// Skipped counts the unreadable lines of the log that the person has been told of.
	Skipped int `json:"skipped,omitempty"`
}

// Store is a folder of tasks.
type Store struct {
	Dir string
	// Secrets lists values that must not be written.
	Secrets func() []string
}

var validID = lazy.Regexp(`^[a-z0-9-]{1,40}$`)

// NewID makes an id for a task.
func NewID() string {
	return "t-" + strings.ToLower(rand.Text()[:8])
}

// NewPromptID makes an id for a prompt.
func NewPromptID() string {
	return "p-" + strings.ToLower(rand.Text()[:8])
}

// List describes the tasks, the most recently active first, and says why any others can't be read.
func (s Store) List() (headers []Header, problems []string) {
	folders, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []string{fmt.Sprintf("The tasks can't be listed: %v.", err)}
	}
	for _, folder := range folders {
		switch header, err := s.Header(folder.Name()); {
		case err == nil:
			headers = append(headers, header)
		case !errors.Is(err, workspace.ErrUnknownID):
			problems = append(problems, err.Error())
		}
	}
	slices.SortFunc(headers, func(a, b Header) int { return b.Updated.Compare(a.Updated) })
	return headers, problems
}

// Header describes a task. One that was interrupted has failed.
func (s Store) Header(id string) (Header, error) {
	header, err := s.readHeader(id)
	if err != nil || header.Status != api.Running || statefile.IsLocked(s.path(id, logFile)) {
		return header, err
	}
	// The turn may have ended between the two looks.
	if header, err = s.readHeader(id); header.Status == api.Running {
		header.Status = api.Failed
	}
	return header, err
}

// Read returns a task and its events, whoever holds it.
func (s Store) Read(id string) (Header, []api.TaskEvent, error) {
	header, err := s.Header(id)
	if err != nil {
		return Header{}, nil, err
	}
	file, err := os.Open(s.path(id, logFile))
	if err != nil {
		return Header{}, nil, s.damaged(id, err)
	}
	defer file.Close()
	heldBefore := statefile.IsLocked(file.Name())
	replayed, _, err := replay(file)
	if err != nil {
		return Header{}, nil, s.damaged(id, err)
	}
	replayed.describe(&header)
	if header.Status == api.Running && !heldBefore && !statefile.IsLocked(file.Name()) {
		header.Status = api.Failed
		replayed.events = append(replayed.events, replayed.interruption(id))
	}
	for i := range replayed.events {
		replayed.events[i].TaskID = id // one that stands in for a lost line has none
	}
	return header, replayed.events, nil
}

func (s Store) readHeader(id string) (Header, error) {
	unknown := workspace.Errorf(workspace.NotFound, "%w: this project has no task %.60q", workspace.ErrUnknownID, id)
	if !validID().MatchString(id) {
		return Header{}, unknown
	}
	data, err := os.ReadFile(s.path(id, headerFile))
	if errors.Is(err, fs.ErrNotExist) {
		return Header{}, unknown
	}
	var header Header
	if err == nil {
		err = json.Unmarshal(data, &header)
	}
	switch {
	case header.Version > version:
		return Header{}, fmt.Errorf("task %s was written by a newer Tenon (format %d; this one reads %d). "+
			"Upgrade to open it", id, header.Version, version)
	case err != nil:
		return Header{}, s.damaged(id, err)
	case header.Version < 1 || header.ID != id || header.ChangesetID == "":
		return Header{}, s.damaged(id, errors.New(headerFile+" is incomplete"))
	}
	return header, nil
}

// replay reads a log, and returns the length of its whole lines.
func replay(file io.Reader) (*state, int64, error) {
	replayed, size := &state{}, int64(0)
	lines := bufio.NewReader(file)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return replayed, size, nil
		}
		if err != nil {
			return nil, 0, err
		}
		var e entry
		if json.Unmarshal(line, &e) != nil {
			e = entry{}
		}
		replayed.apply(e)
		size += int64(len(line))
	}
}

func (s Store) damaged(id string, cause error) error {
	return fmt.Errorf("the record of task %s is damaged (%w). Its changeset is not affected. "+
		"Delete %s to forget the task",
		id, cause, s.path(id, ""))
}

func (s Store) path(id, file string) string {
	return filepath.Join(s.Dir, id, file)
}
