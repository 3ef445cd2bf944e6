// Package audit keeps the log of every tool call, approval and outcome.
//
// The log is audit.jsonl in a project's state folder: one JSON object a line, holding an [Entry] and "v", the format's
// version. A record is one write to a file opened for appending, so servers need no lock to share it.
// A full file becomes audit.1.jsonl, replacing the one before.
package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tenon/internal/redact"
	"tenon/internal/statefile"
)

const (
	version      = 1
	currentName  = "audit.jsonl"
	previousName = "audit.1.jsonl"
	maxFile      = 8 << 20
	maxField     = 4 << 10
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

type record struct {
	Version int `json:"v"`
	Entry
}

// Log is one project's audit log. It is safe for concurrent use, by several servers too.
type Log struct {
	dir     string
	secrets *redact.Secrets
	maxFile int64

	mu     sync.Mutex // guards file and opened
	file   *os.File
	opened fs.FileInfo
}

// Open returns the log in a project's state folder. Its file is made at the first record.
func Open(stateDir string, secrets *redact.Secrets) *Log {
	return &Log{dir: stateDir, secrets: secrets, maxFile: maxFile}
}

// Record appends an entry, with secrets redacted.
func (l *Log) Record(entry Entry) error {
	entry.Time = time.Now().UTC()
	entry.Tool, entry.Input, entry.Detail = l.storable(entry.Tool), l.storable(entry.Input), l.storable(entry.Detail)
	line, err := json.Marshal(record{version, entry})
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.openCurrent(); err != nil {
		return fmt.Errorf("open the audit log: %w", err)
	}
	_, err = l.file.Write(append(line, '\n'))
	return err
}

// storable redacts text and cuts it short. A stream holds back the half of a secret that the cut would leave.
func (l *Log) storable(text string) string {
	if len(text) > maxField {
		head := strings.ToValidUTF8(l.secrets.Stream().Next(text[:maxField]), "")
		text = fmt.Sprintf("%s… (%d bytes in all)", head, len(text))
	}
	return l.secrets.Strictly(text)
}

// openCurrent makes l.file the file that now bears the log's name, which another server may have replaced.
func (l *Log) openCurrent() error {
	path := filepath.Join(l.dir, currentName)
	info, err := os.Stat(path)
	if err == nil && info.Size() >= l.maxFile {
		if err := l.rotate(path); err != nil {
			return err
		}
	} else if err == nil && l.file != nil && os.SameFile(info, l.opened) {
		return nil
	}
	if err := errors.Join(l.closeFile(), os.MkdirAll(l.dir, 0o700)); err != nil {
		return err
	}
	if l.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return err
	}
	if l.opened, err = l.file.Stat(); err == nil && l.opened.Size() > 0 {
		_, err = l.file.WriteString("\n") // ends a record that a crash or a full disk cut short
	}
	return err
}

func (l *Log) rotate(path string) error {
	return statefile.WithLock(filepath.Join(l.dir, "audit.lock"), func() error {
		if info, err := os.Stat(path); err == nil && info.Size() >= l.maxFile { // else another server got here first
			return os.Rename(path, filepath.Join(l.dir, previousName))
		}
		return nil
	})
}

// Close releases the log's file.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.closeFile()
}

func (l *Log) closeFile() error {
	file := l.file
	if l.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
