package runner

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

// OfferStdio lets the server, which is another process, take copies of a program's three standard files.
// The socket serves one connection, in a folder that only this user can enter. Call remove when it isn't needed.
func OfferStdio(stdio [3]*os.File) (socket string, remove func(), _ error) {
	dir, err := os.MkdirTemp("/tmp", "tenon-run-") // TMPDIR may be too long for a socket's path
	if err != nil {
		return "", nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "stdio")})
	if err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	remove = func() {
		listener.Close()
		_ = os.Remove(dir)
	}
	go func() {
		conn, err := listener.AcceptUnix()
		if remove(); err != nil {
			return
		}
		link := newLinkOn(conn)
		defer link.Close()
		_ = link.Send(true, stdio[:]...) // TakeStdio reports what didn't come
	}()
	return listener.Addr().String(), remove, nil
}

// TakeStdio is the other side of OfferStdio. The caller closes the files.
func TakeStdio(socket string) ([]*os.File, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, fmt.Errorf("the program's input and output can't be had: %w", err)
	}
	link := newLinkOn(conn)
	defer link.Close()
	_ = conn.SetReadDeadline(time.Now().Add(10 * time.Second))
	files, err := link.Receive(new(bool))
	if err != nil || len(files) != 3 {
		closeAll(files)
		return nil, fmt.Errorf("%s did not pass three files", socket)
	}
	return files, nil
}
