package daemon

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// newAddress is in a private folder under /tmp, since a socket's path holds about 100 bytes.
func newAddress() (string, error) {
	dir, err := os.MkdirTemp("/tmp", "tenon-")
	return filepath.Join(dir, "socket"), err
}

func removeAddress(address string) {
	// What is left goes when the system clears /tmp.
	_, _ = os.Remove(address), os.Remove(filepath.Dir(address))
}

func peerUser(socket int) (int, error) {
	peer, err := unix.GetsockoptXucred(socket, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Uid), nil
}

func openExecutable() (*os.File, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}
