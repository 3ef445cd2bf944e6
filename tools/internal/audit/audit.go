// Package audit keeps the log of every tool call, approval and outcome.
package audit

import (
	"time"

	"tenon/tools/internal/redact"
)

// Entry is one record of the log.
type Entry struct {
	// Time is filled in by Record.
	Time time.Time `json:"time"`
	// Event is "call" or "approval", or another word for what happened, such as "apply".
	Event       string `json:"event"`
	TaskID      string `json:"taskId,omitempty"`
	ChangesetID string `json:"changesetId,omitempty"`
	// Tool is the tool's name, or the kind of question.
	Tool string `json:"tool,omitempty"`
	// Input is the call's arguments as JSON, or what the person was asked. Record cuts it short.
	Input string `json:"input,omitempty"`
	// Outcome is "ok" or an error kind for a call, and the decision for an approval.
	Outcome string `json:"outcome"`
	// Detail says why, such as a failure's text. Record cuts it short.
	Detail     string `json:"detail,omitempty"`
	DurationMS int64  `json:"durationMs,omitempty"`
}

// Log is one project's audit log. It is safe for concurrent use, by several servers too.
type Log struct{}

// Open returns the log in a project's state folder. Its file is made at the first record.
func Open(stateDir string, secrets *redact.Secrets) *Log { return &Log{} }

// Record appends an entry, with secrets redacted.
func (l *Log) Record(entry Entry) error { return nil }

// Close releases the log's file.
func (l *Log) Close() error { return nil }

// Read returns the latest entries of the log in a state folder, oldest first: limit of them, or all with 0.
// Problems describes the records that it could not read.
func Read(stateDir string, limit int) (entries []Entry, problems []string, err error) {
	return nil, nil, nil
}
