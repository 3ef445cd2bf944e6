//go:build unix

package runner

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"
)

// tree is every process below a supervisor.
type tree struct {
	leader int
	// leaderEnded closes once exitCode is set, and empty once the supervisor has no child left.
	leaderEnded, empty chan struct{}
	exitCode           int

	mu    sync.Mutex // guards spent
	spent Usage
}

// process is one row of the system's process table.
type process struct {
	pid, parent, group int
	usage              Usage
}

func watchTree(leader int) *tree {
	t := &tree{leader: leader, leaderEnded: make(chan struct{}), empty: make(chan struct{})}
	go t.reap()
	return t
}

func (t *tree) reap() {
	defer close(t.empty)
	for {
		var status syscall.WaitStatus
		var spent syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, 0, &spent)
		if errors.Is(err, syscall.EINTR) {
			continue
		} else if err != nil {
			return
		}
		t.mu.Lock()
		t.spent.add(Usage{CPU: time.Duration(spent.Utime.Nano() + spent.Stime.Nano()), Written: bytesWritten(&spent)})
		t.mu.Unlock()
		if pid == t.leader {
			t.exitCode = exitCode(status)
			close(t.leaderEnded)
		}
	}
}

// reaped is what the processes that have ended used.
func (t *tree) reaped() Usage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.spent
}

func (t *tree) usage() Usage {
	total := t.reaped()
	for _, member := range t.members() {
		total.add(member.measure())
	}
	return total
}

// members lists the living processes. Where orphans aren't adopted, the leader's group still finds most of them.
func (t *tree) members() []process {
	children := map[int][]process{}
	self := os.Getpid()
	for _, p := range listProcesses() {
		if p.group == t.leader {
			p.parent = self
		}
		children[p.parent] = append(children[p.parent], p)
	}
	members := children[self]
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
		delete(children, members[i].pid) // the table isn't one instant's, so it could hold a cycle
	}
	return members
}

// end waits so long for the processes to end, then ends them, politely at first. It reports whether it had to.
func (t *tree) end(patience time.Duration) bool {
	if t.isEmptyWithin(patience) {
		return false
	}
	found := t.signal(syscall.SIGTERM)
	for wait := graceTime; !t.isEmptyWithin(wait); wait = killInterval {
		if !t.signal(syscall.SIGKILL) && t.hasLeaderEnded() && !t.isEmptyWithin(graceTime) {
			os.Exit(1) // what is left runs as another user, and would be taken for the next command's
		}
	}
	return found
}

func (t *tree) hasLeaderEnded() bool {
	select {
	case <-t.leaderEnded:
		return true
	default:
		return false
	}
}

func (t *tree) isEmptyWithin(wait time.Duration) bool {
	deadline := time.After(wait)
	select {
	case <-t.empty:
	case <-deadline:
		return false
	}
	if adoptsOrphans || syscall.Kill(-t.leader, 0) != nil {
		return true
	}
	<-deadline
	return syscall.Kill(-t.leader, 0) != nil
}

// signal reports whether it reached any process.
func (t *tree) signal(signal syscall.Signal) bool {
	if os.Getpid() == 1 { // in a PID namespace of its own, where no process can fork out of the way
		return syscall.Kill(-1, signal) == nil
	}
	reached := false
	for _, member := range t.members() {
		reached = syscall.Kill(member.pid, signal) == nil || reached
	}
	return reached
}
