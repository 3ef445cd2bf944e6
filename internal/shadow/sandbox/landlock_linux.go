package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The Landlock versions that brought the rights used here.
const (
	abiRefer       = 2
	abiTruncate    = 3
	abiScopes      = 6
	abiUnixSockets = 9
)

const (
	read       = ll.AccessFSExecute | ll.AccessFSReadFile
	changeFile = ll.AccessFSWriteFile | ll.AccessFSTruncate
	changeDir  = ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym | ll.AccessFSRefer | ll.AccessFSResolveUnix
	makeDevice = ll.AccessFSMakeChar | ll.AccessFSMakeBlock
	scopes     = ll.ScopeAbstractUnixSocket
)

// devices are what ordinary programs write to.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty",
	"/dev/ptmx", "/dev/pts", "/dev/shm",
}

var abi = sync.OnceValue(func() int {
	version, _ := ll.LandlockGetABIVersion() // a kernel without Landlock gives -1
	return version
})

// Available reports whether Rules can be enforced here. Before Linux 6.2, Landlock lets any file be truncated,
// which is no confinement worth the name.
func Available() bool { return abi() >= abiTruncate }

// BlocksSockets reports whether OnlySocketsIn covers sockets here, and not only pipes.
func BlocksSockets() bool { return abi() >= abiUnixSockets }

// OnlySocketsIn keeps the calling goroutine, which it locks to its thread, and the programs that it starts from
// reaching Unix sockets and writing to named pipes outside the given folders: a read-only mount stops neither.
// It forbids mounting too, so call it last.
func OnlySocketsIn(dirs ...string) error {
	if abi() < abiRefer {
		return nil
	}
	const channels = ll.AccessFSResolveUnix | ll.AccessFSWriteFile
	// Any rule about files forbids renames across folders, unless they are granted.
	return enforce(landlock.Config{HandledAccessFS: channels | ll.AccessFSRefer}.BestEffort(),
		landlock.PathAccess(ll.AccessFSRefer, "/"),
		landlock.PathAccess(channels, dirs...).IgnoreIfMissing())
}

// OnlyOwnAbstractSockets is OnlySocketsIn for the sockets that have no path, and come with the machine's network.
func OnlyOwnAbstractSockets() error {
	if abi() < abiScopes {
		return nil
	}
	return enforce(landlock.Config{Scoped: scopes})
}

// Enter confines the calling goroutine, which it locks to its thread, and the programs that it starts.
func (r Rules) Enter() error {
	var rules []landlock.Rule
	grant := func(paths []string, onFile, onDir landlock.AccessFSSet) {
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				rules = append(rules, landlock.PathAccess(onDir, path).IgnoreIfMissing())
			} else if err == nil {
				rules = append(rules, landlock.PathAccess(onFile, path).IgnoreIfMissing())
			}
		}
	}
	hidden := resolved(r.Hidden)
	grant(allBut("/", hidden), read, read)
	grant(r.Readable, read, read)
	spared := slices.Concat(hidden, resolved(r.Frozen))
	for _, path := range resolved(slices.Concat(r.Writable, devices)) {
		grant(allBut(path, strictlyInside(path, spared)), read|changeFile|ll.AccessFSResolveUnix, read|changeFile|changeDir)
	}
	config := landlock.Config{HandledAccessFS: read | changeFile | changeDir | makeDevice, Scoped: scopes}
	return enforce(config.BestEffort(), rules...)
}

// allBut covers path with as few paths as leave out the hidden ones: Landlock can only grant, never take away.
func allBut(path string, hidden []string) []string {
	if slices.Contains(hidden, path) {
		return nil
	}
	if hidden = strictlyInside(path, hidden); len(hidden) == 0 {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // what can't be listed stays out of reach
	var cover []string
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 { // a rule on a link would grant its target
			cover = append(cover, allBut(filepath.Join(path, entry.Name()), hidden)...)
		}
	}
	return cover
}

func strictlyInside(dir string, paths []string) []string {
	prefix := strings.TrimSuffix(dir, "/") + "/"
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasPrefix(path, prefix) })
}

// resolved follows symlinks, and drops the paths that don't exist.
func resolved(paths []string) []string {
	var found []string
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			found = append(found, target)
		}
	}
	return found
}

func enforce(config landlock.Config, rules ...landlock.Rule) error {
	runtime.LockOSThread() // for good: no other goroutine may inherit the limits
	fd, flags, err := config.NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	if fd < 0 {
		return unix.ENOSYS
	}
	defer unix.Close(fd)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return ll.LandlockRestrictSelf(fd, flags)
}
