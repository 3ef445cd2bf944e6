//go:build unix && !linux

package runner

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const adoptsOrphans = false

func executable() (string, error) { return os.Executable() }

// isMainThread needn't be right here, where no confinement changes a thread.
func isMainThread() bool { return false }

func dyingWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func adoptOrphans() error { return nil }

// bytesWritten is unknown: these systems count writes, not their size.
func bytesWritten(*syscall.Rusage) int64 { return 0 }

func listProcesses() []process {
	ps := exec.Command("/bin/ps", "-axo", "pid=,ppid=,pgid=,rss=,time=")
	table, _ := ps.Output() // fails if the tree's reaper took ps first, which leaves its output whole
	var processes []process
	for row := range strings.Lines(string(table)) {
		p := process{usage: Usage{Processes: 1}}
		var clock string
		if _, err := fmt.Sscan(row, &p.pid, &p.parent, &p.group, &p.usage.Memory, &clock); err != nil ||
			p.pid == ps.Process.Pid {
			continue
		}
		p.usage.Memory <<= 10
		for part := range strings.SplitSeq(clock, ":") {
			number, _ := strconv.ParseFloat(part, 64)
			p.usage.CPU = 60*p.usage.CPU + time.Duration(number*float64(time.Second))
		}
		processes = append(processes, p)
	}
	return processes
}

func (p process) measure() Usage { return p.usage }
