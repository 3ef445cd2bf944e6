package daemon

import (
	"crypto/rand"
	"os"

	"golang.org/x/sys/unix"
)

// newAddress is an abstract socket's: it is short wherever the state folder is, and a crash leaves no file.
func newAddress() (string, error) { return "@tenon-" + rand.Text(), nil }

func removeAddress(string) {}

func peerUser(socket int) (int, error) {
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Uid), nil
}

// openExecutable still finds this program after an upgrade has replaced its file.
func openExecutable() (*os.File, error) { return os.Open("/proc/self/exe") }
