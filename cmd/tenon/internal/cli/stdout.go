package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// takeStdout reserves standard output for a protocol, so that a library that prints can't corrupt the stream.
func takeStdout() *os.File {
	// Unless it is caught, a write to a client that has died ends the process before its clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	protocol := os.Stdout
	os.Stdout = os.Stderr
	return protocol
}
