package runner

import (
	"cmp"
	"fmt"
	"time"
)

// Limits bound what one command and its children use together. They are polled, because the kernel's own limits
// bind address space, which Java and Node reserve freely, and don't bind root. A zero field takes its default.
type Limits struct {
	MemoryMB, CPUSeconds, Processes, WriteMB int
}

var defaultLimits = Limits{MemoryMB: 16 << 10, CPUSeconds: 4 * 3600, Processes: 2048, WriteMB: 32 << 10}

func (l Limits) orDefaults() Limits {
	return Limits{
		MemoryMB:   cmp.Or(max(l.MemoryMB, 0), defaultLimits.MemoryMB),
		CPUSeconds: cmp.Or(max(l.CPUSeconds, 0), defaultLimits.CPUSeconds),
		Processes:  cmp.Or(max(l.Processes, 0), defaultLimits.Processes),
		WriteMB:    cmp.Or(max(l.WriteMB, 0), defaultLimits.WriteMB),
	}
}

// Usage is what some processes use, in bytes where it is a size.
type Usage struct {
	Memory, Written int64
	CPU             time.Duration
	Processes       int
}

func (u *Usage) add(more Usage) {
	u.Memory += more.Memory
	u.Written += more.Written
	u.CPU += more.CPU
	u.Processes += more.Processes
}

// ExceededBy names the first limit that used is past, as its setting spells it, or returns "".
func (l Limits) ExceededBy(used Usage) string {
	switch l = l.orDefaults(); {
	case used.Memory>>20 > int64(l.MemoryMB):
		return fmt.Sprint("memoryMb = ", l.MemoryMB)
	case used.CPU.Seconds() > float64(l.CPUSeconds):
		return fmt.Sprint("cpuSeconds = ", l.CPUSeconds)
	case used.Processes > l.Processes:
		return fmt.Sprint("processes = ", l.Processes)
	case used.Written>>20 > int64(l.WriteMB):
		return fmt.Sprint("writeMb = ", l.WriteMB)
	}
	return ""
}
