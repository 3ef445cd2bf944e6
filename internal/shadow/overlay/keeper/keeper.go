//go:build linux

// Package keeper builds the namespaces and mounts of an overlay shadow.
//
//	server ── keeper ─────── supervisor ──────── command
//	          user, IPC      PID and network     its own mounts,
//	          caches, /dev   /proc               no capabilities
//
// A Go program can't join a user namespace, so the keeper holds one and starts every supervisor in it. The mounts
// of a command are made on the supervisor's thread that forks it, so no Go program starts on its way.
package keeper

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"tenon/internal/runner"
)

// Keeper is the server's end of a keeper. It is safe for concurrent use.
type Keeper struct {
	offline, online runner.Runner

	mu    sync.Mutex // guards the fields below
	link  *runner.Link
	ports []int
}

// Start starts a keeper, which ends on Close or with the server.
func Start(setup Setup) (*Keeper, error) {
	link, err := runner.StartHelper(&helper{Setup: setup}, runner.Spawn(namespaces()))
	if err != nil {
		return nil, err
	}
	k := &Keeper{link: link}
	k.offline = runner.Runner{Setup: processTable{},
		Launch: func(socket *os.File) error { return k.call(request{}, socket) }}
	k.online = runner.Runner{Setup: processTable{},
		Launch: func(socket *os.File) error { return k.call(request{Online: true}, socket) }}
	return k, nil
}

// namespaces keeps the person's own ids, so that files and programs look as they do outside. Capabilities must
// then be ambient to survive an exec.
func namespaces() syscall.SysProcAttr {
	attributes := syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWIPC,
		UidMappings: identity(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: identity(os.Getegid(), "/proc/self/gid_map"),
	}
	for capability := range uintptr(unix.CAP_SETFCAP + 1) {
		attributes.AmbientCaps = append(attributes.AmbientCaps, capability)
	}
	return attributes
}

// identity maps an id to itself. Root may map every id, without which the overlay can't copy up another user's file.
func identity(id int, ownMap string) []syscall.SysProcIDMap {
	if own, _ := os.ReadFile(ownMap); mayMapAll() && isWholeRange(string(own)) {
		return []syscall.SysProcIDMap{{Size: math.MaxInt32}}
	}
	return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
}

func mayMapAll() bool {
	const needed = 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID
	var held [2]unix.CapUserData
	return unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0]) == nil &&
		held[0].Effective&needed == needed
}

func isWholeRange(idMap string) bool {
	return slices.Equal(strings.Fields(idMap), []string{"0", "0", "4294967295"})
}

// Run starts a command behind walls. Unless it is online, its network is the loopback that the keeper's commands
// share, on which the given ports lead to the machine's own.
func (k *Keeper) Run(ctx context.Context, command runner.Command, walls Walls, ports []int) (*runner.Process, error) {
	command.Confinement = walls
	if walls.Online {
		return k.online.Start(ctx, command)
	}
	if err := k.forward(ports); err != nil {
		return nil, err
	}
	return k.offline.Start(ctx, command)
}

func (k *Keeper) forward(ports []int) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if slices.Equal(ports, k.ports) {
		return nil
	}
	err := k.link.Call(request{Ports: ports})
	if err == nil {
		k.ports = ports
	}
	return err
}

func (k *Keeper) call(r request, socket *os.File) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.link.Call(r, socket)
}

// Close ends the keeper and its idle supervisors.
func (k *Keeper) Close() error {
	k.offline.Close()
	k.online.Close()
	return k.link.Close()
}
