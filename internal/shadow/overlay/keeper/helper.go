//go:build linux

package keeper

import (
	"encoding/gob"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"tenon/internal/runner"
)

func init() {
	gob.Register(&helper{})
	gob.Register(processTable{})
	gob.Register(Walls{})
}

// request asks a keeper for a supervisor on the socket that comes with it or, with no socket, to forward Ports.
type request struct {
	Online bool
	Ports  []int
}

// helper is the keeper's own process. It stays on the machine's network, so that it can forward ports.
type helper struct {
	Setup Setup

	loopback *loopback
}

func (h *helper) Prepare() (err error) {
	if err := h.Setup.mount(); err != nil {
		return err
	}
	h.loopback, err = newLoopback()
	return err
}

func (h *helper) Serve(server *runner.Link) {
	for {
		var next request
		sockets, err := server.Receive(&next)
		if err != nil {
			return
		}
		if len(sockets) == 0 {
			err = h.loopback.forward(next.Ports)
		} else {
			err = h.launch(sockets[0], next.Online)
		}
		if server.Answer(err) != nil {
			return
		}
	}
}

func (h *helper) launch(socket *os.File, online bool) error {
	defer socket.Close()
	spawn := func() error {
		// Leave the person's session keyring behind, where the kernel has keyrings.
		_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
		return runner.Spawn(syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNS})(socket)
	}
	if online {
		return runner.OnOwnThread(spawn)
	}
	return h.loopback.inside(spawn)
}

// processTable gives a supervisor the /proc of its own PID namespace.
type processTable struct{}

func (processTable) Enter() error {
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return failed("mounting /proc", err)
	}
	// Root needs no capability to write to these.
	var binds []Bind
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi", "driver"} {
		if _, err := os.Stat("/proc/" + name); err == nil {
			binds = append(binds, Bind{Source: "/proc/" + name, Target: "/proc/" + name})
		}
	}
	return rebind(binds, func() error { return nil })
}
