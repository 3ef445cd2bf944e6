package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"tenon/internal/paths"
)

const (
	// queryTimeout is generous: the monitor answers only once it has seen a file of its own change.
	queryTimeout = 5 * time.Second
	// maxAnswerBytes bounds a list of paths.
	maxAnswerBytes = 256 << 20
)

// MonitorFolder is where git's monitor keeps the files by which it knows that it has heard of every earlier write,
// if the root has a .git. It is no part of the tree.
const MonitorFolder = ".git/fsmonitor--daemon"

// Launch runs a program until ctx ends, and never longer than this process. While it is nil there is no monitor.
// The runner sets it at start-up, since no other package starts processes.
var Launch func(ctx context.Context, args ...string) error

// monitor is a client of git's fsmonitor--daemon, in git 2.37 or later. Until that answers, all may have changed.
type monitor struct {
	root      string
	withGit   bool
	threshold int
	token     string // names the moment of the last answer

	mu      sync.Mutex // guards the fields below
	folders map[string]bool
	daemon  *daemon
}

// newMonitor returns a watcher that starts the daemon once the tree has more folders than threshold.
func newMonitor(root string, options Options, threshold int) (Watcher, error) {
	if Launch == nil {
		return nil, errors.New("this program can't start git's file monitor")
	}
	return &monitor{root: root, withGit: options.WithGit, threshold: threshold, folders: map[string]bool{}}, nil
}

func (m *monitor) Add(dir string) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.daemon != nil {
		return nil
	}
	if m.folders[dir] = true; len(m.folders) > m.threshold {
		m.daemon, err = shareDaemon(m.root)
	}
	return err
}

func (*monitor) Remove(string) {}

func (m *monitor) Drain(touched func(path string)) error {
	if m.daemon == nil {
		touched("")
		return nil
	}
	select {
	case <-m.daemon.ended:
		return fmt.Errorf("git's file monitor, which needs git 2.37 or later, has ended: %w", m.daemon.err)
	default:
	}
	answer, err := query(filepath.Join(m.daemon.gitDir, "fsmonitor--daemon.ipc"), m.token)
	if err != nil && m.token == "" { // it is still starting
		touched("")
		return nil
	} else if err != nil {
		return fmt.Errorf("asking git's file monitor: %w", err)
	}
	if m.token = answer[0]; m.withGit {
		touched(".git") // of which the monitor says nothing
	}
	// A rename that changes only case or Unicode form leaves both spellings valid, and only a listing tells which is
	// stored.
	spellings := map[string]string{}
	for _, name := range answer[1:] {
		name = strings.TrimSuffix(name, "/") // a lone slash means everything
		folded := paths.Fold(name)
		if other, seen := spellings[folded]; seen && other != name {
			touched(sharedFolder(name, other))
		}
		spellings[folded] = name
		touched(name)
	}
	return nil
}

func sharedFolder(a, b string) string {
	for a != b {
		a, b = path.Dir(a), path.Dir(b)
	}
	if a == "." {
		return ""
	}
	return a
}

func (m *monitor) Close() {
	if m.daemon != nil {
		m.daemon.release()
	}
}

// query sends a token in git's pkt-line framing. The answer is a new token and the paths touched since the old one.
func query(socket, token string) ([]string, error) {
	conn, err := net.DialTimeout("unix", socket, queryTimeout)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if token == "" {
		token = "builtin:none:0" // from no session, so the answer is "everything"
	}
	_ = conn.SetDeadline(time.Now().Add(queryTimeout)) // fails only on a closed connection, as the write then does
	if _, err := fmt.Fprintf(conn, "%04x%s0000", len(token)+4, token); err != nil {
		return nil, err
	}
	var answer strings.Builder
	for header := make([]byte, 4); answer.Len() < maxAnswerBytes; {
		if _, err := io.ReadFull(conn, header); err != nil {
			return nil, err
		}
		length, err := strconv.ParseUint(string(header), 16, 16)
		if err != nil {
			return nil, err
		}
		if length == 0 && strings.HasSuffix(answer.String(), "\x00") {
			return strings.Split(strings.TrimSuffix(answer.String(), "\x00"), "\x00"), nil
		} else if length < 4 {
			break
		}
		if _, err := io.CopyN(&answer, conn, int64(length-4)); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("its answer is not a list of paths")
}

// daemons holds the running daemons by root, and guards their counts of users.
var daemons = struct {
	sync.Mutex
	byRoot map[string]*daemon
}{byRoot: map[string]*daemon{}}

// daemon is one fsmonitor--daemon. It has an empty git folder of its own, so it works on any tree and reads
// none of a repository's settings.
type daemon struct {
	root, gitDir string
	users        int
	stop         context.CancelFunc
	ended        chan struct{}
	err          error // set before ended closes
}

// daemonScript removes the git folder when the daemon ends, even if the server has crashed.
const daemonScript = `trap 'rm -rf "$1"' EXIT; trap exit TERM PIPE
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q --bare --template= "$1" && cd "$2" &&
git --git-dir="$1" --work-tree="$2" fsmonitor--daemon run --ipc-threads=2`

func shareDaemon(root string) (*daemon, error) {
	daemons.Lock()
	defer daemons.Unlock()
	if d := daemons.byRoot[root]; d != nil {
		d.users++
		return d, nil
	}
	gitDir, err := os.MkdirTemp("/tmp", "tenon-watch-") // short enough for a socket
	if err != nil {
		return nil, err
	}
	// The daemon knows that it has heard of every earlier write when it hears of its own, but only on one volume.
	if !onOneVolume(gitDir, root) {
		return nil, errors.Join(errors.New("the tree is not on the volume of /tmp"), os.Remove(gitDir))
	}
	ctx, stop := context.WithCancel(context.Background())
	d := &daemon{root: root, gitDir: gitDir, users: 1, stop: stop, ended: make(chan struct{})}
	daemons.byRoot[root] = d
	go func() {
		defer close(d.ended)
		d.err = errors.Join(Launch(ctx, "/bin/sh", "-c", daemonScript, "sh", gitDir, root), os.RemoveAll(gitDir))
	}()
	return d, nil
}

func (d *daemon) release() {
	daemons.Lock()
	defer daemons.Unlock()
	if d.users--; d.users == 0 {
		delete(daemons.byRoot, d.root)
		d.stop()
	}
}
