package acp

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/statefile"
)

// An editor names a session before its first prompt has made a task, so acp/SESSION in the state folder holds this.
type storedSession struct {
	Version int    `json:"version"`
	TaskID  string `json:"taskId"`
}

const sessionVersion = 1

func (s *session) folder() string { return filepath.Join(s.status.StateDir, "acp") }

func (s *session) store(taskID string) error {
	data, _ := json.Marshal(storedSession{sessionVersion, taskID}) // it always marshals
	if err := os.MkdirAll(s.folder(), 0o700); err != nil {
		return err
	}
	return statefile.Write(filepath.Join(s.folder(), string(s.id)), statefile.Synced, data)
}

// storedTasks maps the stored sessions to their tasks.
func (s *session) storedTasks() map[acp.SessionId]string {
	tasks := map[acp.SessionId]string{}
	entries, _ := os.ReadDir(s.folder()) // missing until a session has had a prompt
	for _, entry := range entries {
		var stored storedSession
		data, _ := os.ReadFile(filepath.Join(s.folder(), entry.Name()))
		if json.Unmarshal(data, &stored) == nil && stored.Version == sessionVersion {
			tasks[acp.SessionId(entry.Name())] = stored.TaskID
		}
	}
	return tasks
}
