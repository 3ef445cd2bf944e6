//go:build linux

package keeper

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"tenon/internal/shadow/sandbox"
)

// Walls are one command's mounts. What they don't name is there as on the machine, read-only.
type Walls struct {
	// Dir is the shadow's folder, to which the paths of layers and sources may be relative.
	Dir string
	// Overlays are mounted anew for each command, since a mount doesn't notice changes in its layers.
	Overlays []Overlay
	// Caches are the targets of the keeper's own overlays.
	Caches []string
	// Replaced are attached first, then the overlays and caches, and then Hidden.
	Replaced, Hidden []Bind
	// Through are attached after Replaced and the overlays, as they are on the machine: sockets, and writable folders.
	Through []Bind
	// Online puts the command on the machine's own network.
	Online bool
}

// Targets lists the paths for which Enter may have to make a mount point.
func (w Walls) Targets() []string {
	targets := slices.Clone(w.Caches)
	for _, overlay := range w.Overlays {
		targets = append(targets, overlay.Target)
	}
	for _, bind := range slices.Concat(w.Replaced, w.Through) {
		targets = append(targets, bind.Target)
	}
	return targets
}

// Enter puts the calling thread behind the walls, for good.
func (w Walls) Enter() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return failed("making a mount namespace", err)
	}
	if err := unix.Chdir(w.Dir); err != nil {
		return failed("entering the shadow's folder", err)
	}
	writable := []string{"/proc", "/dev"}
	mountOverlays := func() error {
		for _, overlay := range w.Overlays {
			if err := overlay.mount(); err != nil {
				return err
			}
			writable = append(writable, overlay.Target)
		}
		return nil
	}
	if err := rebind(w.Through, mountOverlays); err != nil { // so that one inside the project is not covered
		return err
	}
	for _, cache := range w.Caches {
		if refresh(cache) {
			writable = append(writable, cache)
		}
	}
	binds := slices.Clone(w.Replaced)
	for _, path := range writable {
		binds = append(binds, Bind{Source: path, Target: path, Writable: true})
	}
	binds = append(binds, w.Through...)
	sealAll := func() error {
		return failed("making the machine read-only", seal(unix.AT_FDCWD, "/", unix.AT_RECURSIVE))
	}
	if err := rebind(append(binds, w.Hidden...), sealAll); err != nil {
		return err
	}
	if err := sandbox.OnlySocketsIn(writableTargets(binds)...); err != nil {
		return failed("blocking Unix sockets", err)
	}
	if w.Online { // abstract sockets, such as a display's, belong to the network
		if err := sandbox.OnlyOwnAbstractSockets(); err != nil {
			return failed("blocking abstract sockets", err)
		}
	}
	return failed("dropping capabilities", dropCapabilities())
}

func writableTargets(binds []Bind) (targets []string) {
	for _, bind := range binds {
		if bind.Writable {
			targets = append(targets, bind.Target)
		}
	}
	return targets
}

// refresh makes one of the keeper's overlays forget what it has looked up, so that it shows what has since come
// into the real cache. It is false if the path has no such overlay: only the keeper's may be reconfigured from here.
func refresh(path string) bool {
	context, err := unix.Fspick(unix.AT_FDCWD, path, unix.FSPICK_CLOEXEC)
	if err != nil {
		return false
	}
	defer unix.Close(context)
	return unix.FsconfigReconfigure(context) == nil
}

// dropCapabilities leaves the thread none, and no way to gain any: with one, a command could unmount its walls.
func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break // past the last that this kernel has
		} else if err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}
