package runner

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	adoptsOrphans = true
	// clockTick is the unit of the times in /proc.
	clockTick = 10 * time.Millisecond
)

// executable still names this program after an upgrade has replaced its file.
func executable() (string, error) {
	return "/proc/self/exe", nil
}

func isMainThread() bool {
	return unix.Gettid() == unix.Getpid()
}

func dyingWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// adoptOrphans makes this process the parent of any descendant that loses its own, and closes it to ptrace: the
// thread that forks a command has that command's rights, and shares this process's memory.
func adoptOrphans() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

func bytesWritten(spent *syscall.Rusage) int64 {
	return int64(spent.Oublock) * 512 //nolint:unconvert // 32 bits on some processors
}

func listProcesses() []process {
	entries, _ := os.ReadDir("/proc")
	var processes []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The fields follow the program's name, which may hold any byte. See proc_pid_stat(5), which counts from 1.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 15 {
			continue // it has just ended
		}
		field := func(n int) int {
			value, _ := strconv.Atoi(fields[n-3])
			return value
		}
		cpu := time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick
		processes = append(processes, process{pid, field(4), field(5), Usage{CPU: cpu, Processes: 1}})
	}
	return processes
}

// measure leaves out memory that is backed by files, which processes share and the kernel can take back.
func (p process) measure() Usage {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.pid))
	io, _ := os.ReadFile(fmt.Sprintf("/proc/%d/io", p.pid))
	p.usage.Memory = (numberAfter(status, "\nRssAnon:") + numberAfter(status, "\nRssShmem:")) << 10
	p.usage.Written = numberAfter(io, "\nwrite_bytes:")
	return p.usage
}

func numberAfter(text []byte, label string) (number int64) {
	_, rest, _ := bytes.Cut(text, []byte(label))
	_, _ = fmt.Sscan(string(rest), &number) // a process that has ended uses nothing
	return number
}
