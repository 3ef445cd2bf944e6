package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"
	"time"

	"tenon/internal/api"
	"tenon/internal/statefile"
	"tenon/workspace"
)

// Log is a task that this server holds for writing. It is safe for concurrent use.
//
// After a write fails, the log carries on in memory alone and Err reports it. The file then reads as interrupted.
type Log struct {
	store   Store
	secrets []string

	mu     sync.Mutex // guards the fields below
	file   *os.File
	lock   *statefile.Lock
	header Header
	state  *state
	// taken counts the waiting prompts that the turn has begun to act on, which can no longer be withdrawn.
	taken int
	err   error
}

// Create makes and holds a task, which others see once its first turn begins.
func (s Store) Create(header Header) (*Log, error) {
	header.Version = version
	if err := os.MkdirAll(s.path(header.ID, ""), 0o700); err != nil {
		return nil, fmt.Errorf("the task can't be stored: %w", err)
	}
	return s.hold(header, os.O_CREATE|os.O_EXCL)
}

// Open takes hold of a task.
func (s Store) Open(id string) (*Log, error) {
	header, err := s.readHeader(id)
	if err != nil {
		return nil, err
	}
	return s.hold(header, 0)
}

// lockPatience outlasts the moment for which a reader takes the lock, to see whether the task is running.
const lockPatience = 250 * time.Millisecond

var errHeld = errors.New("another Tenon server is running it. Use that one, or wait until the turn ends")

func (s Store) hold(header Header, flags int) (*Log, error) {
	file, err := os.OpenFile(s.path(header.ID, logFile), os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err != nil {
		return nil, fmt.Errorf("task %s can't be opened: %w", header.ID, err)
	}
	lock, err := statefile.Try(file.Name(), statefile.Existing, lockPatience)
	if errors.Is(err, statefile.ErrLocked) {
		err = errHeld
	}
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("task %s can't be opened: %w", header.ID, err)
	}
	replayed, size, err := replay(file)
	if err == nil {
		err = file.Truncate(size)
	}
	log := &Log{store: s, file: file, lock: lock, header: header, state: replayed}
	if err != nil {
		log.Close()
		return nil, s.damaged(header.ID, err)
	}
	if s.Secrets != nil {
		log.secrets = s.Secrets()
	}
	return log, nil
}

// Close lets go of the task.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.file.Close() // what must last was synced
	l.lock.Release()
}

// Header describes the task.
func (l *Log) Header() Header {
	l.mu.Lock()
	defer l.mu.Unlock()
	header := l.header
	header.Usage = l.state.usage
	return header
}

// Transcript is the conversation so far.
func (l *Log) Transcript() Transcript {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state.transcript
}

// Err is the first failure to write.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		return nil
	}
	return fmt.Errorf("the history of task %s can't be saved: %w", l.header.ID, l.err)
}

// Begin starts a turn, which takes the waiting prompts. It returns how many more lines have become unreadable.
func (l *Log) Begin() (skipped int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	skipped, l.header.Skipped = max(l.state.skipped-l.header.Skipped, 0), l.state.skipped
	l.append(entry{Begin: true})
	l.take()
	l.checkpoint()
	return skipped
}

// UseModel notes which model the turn is using.
func (l *Log) UseModel(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.header.Model = name
}

// Add appends a message.
func (l *Log) Add(addition Addition) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.append(entry{Message: &addition})
	l.taken = max(l.taken-addition.Prompts, 0)
}

// Record numbers an event and keeps it.
func (l *Log) Record(e api.TaskEvent) api.TaskEvent {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.record(e)
}

func (l *Log) record(e api.TaskEvent) api.TaskEvent {
	e.TaskID, e.Seq = l.header.ID, l.state.seq+1
	if e.Type == api.EventUsage {
		e.Total = new(l.state.usageAfter(e))
	}
	l.append(entry{Event: &e})
	return e
}

// End records the event that ends the turn, with a mark of the changeset to rewind to.
func (l *Log) End(done api.TaskEvent, mark string) api.TaskEvent {
	l.mu.Lock()
	defer l.mu.Unlock()
	done.TaskID, done.Seq, done.Turn = l.header.ID, l.state.seq+1, l.state.transcript.Turn
	l.end(done, mark)
	return done
}

// Recover ends a turn that a crash left open, if there is one.
func (l *Log) Recover(mark func() string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state.inTurn() {
		l.end(l.state.interruption(l.header.ID), mark())
	}
}

func (l *Log) end(done api.TaskEvent, mark string) {
	// Providers refuse a history in which a call has no result.
	for _, call := range l.state.transcript.unanswered() {
		l.append(entry{Message: &Addition{Message: interrupted(call)}})
	}
	l.taken = 0
	l.append(entry{Event: &done, Mark: mark})
	l.checkpoint()
}

// Rewind forgets everything after the end of a turn, once restore has brought back that turn's mark.
func (l *Log) Rewind(turn int, restore func(mark string) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if turn < 1 || turn > len(l.state.ends) {
		return workspace.Errorf(workspace.InvalidArgument, "task %s has no turn %d. Choose one from 1 to %d",
			l.header.ID, turn, len(l.state.ends))
	}
	if l.state.ends[turn-1].mark == "" {
		return workspace.Errorf(workspace.Failed,
			"there is no record of the hunks at the end of turn %d. Choose another turn", turn)
	}
	if err := restore(l.state.ends[turn-1].mark); err != nil {
		return err
	}
	l.append(entry{Rewind: turn})
	l.checkpoint()
	return l.err
}

func (l *Log) append(e entry) {
	l.state.apply(e)
	if l.err == nil {
		l.err = l.write(l.file, e)
	}
}

// checkpoint makes the log durable, and brings the header up to date with it.
func (l *Log) checkpoint() {
	l.state.describe(&l.header)
	l.header.Updated = time.Now().UTC()
	if l.err == nil && l.deleted() {
		l.err = l.recreate()
	}
	if l.err != nil {
		return
	}
	if l.err = l.file.Sync(); l.err != nil {
		return
	}
	l.err = statefile.Replace(l.store.path(l.header.ID, headerFile), statefile.Synced, func(w io.Writer) error {
		return l.write(w, l.header)
	})
}

// Restore stores the task again if its folder has been deleted.
func (l *Log) Restore() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.deleted() {
		l.checkpoint()
	}
}

func (l *Log) deleted() bool {
	_, err := os.Stat(l.file.Name())
	return errors.Is(err, fs.ErrNotExist)
}

// recreate copies the log from its open file, which outlives the deletion.
func (l *Log) recreate() error {
	fresh, err := l.store.Create(l.header)
	if err != nil {
		return err
	}
	_, err = io.Copy(fresh.file, io.NewSectionReader(l.file, 0, math.MaxInt64))
	l.file, fresh.file, l.lock, fresh.lock = fresh.file, l.file, fresh.lock, l.lock
	fresh.Close()
	return err
}

func (l *Log) write(file io.Writer, value any) error {
	// A shorter key is a placeholder for a local server, and may well be an ordinary word.
	const shortestSecret = 12
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	for _, secret := range l.secrets {
		if quoted, _ := json.Marshal(secret); len(secret) >= shortestSecret {
			line = bytes.ReplaceAll(line, quoted[1:len(quoted)-1], []byte("[redacted]"))
		}
	}
	_, err = file.Write(append(line, '\n'))
	return err
}
