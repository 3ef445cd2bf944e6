//go:build linux

package keeper

import (
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"tenon/internal/runner"
)

var loopbackAddresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}

// loopback is a network namespace with no interface but lo.
type loopback struct {
	namespace int
	listeners map[int][]*net.TCPListener // by forwarded port
}

func newLoopback() (*loopback, error) {
	l := &loopback{listeners: map[int][]*net.TCPListener{}}
	err := runner.OnOwnThread(func() (err error) {
		if err = unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return err
		}
		if l.namespace, err = unix.Open("/proc/thread-self/ns/net", unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
			return err
		}
		return raise("lo")
	})
	return l, failed("making a private network", err)
}

func raise(name string) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// inside runs work on a thread in the namespace. The sockets and processes that it makes stay there.
func (l *loopback) inside(work func() error) error {
	return runner.OnOwnThread(func() error {
		if err := unix.Setns(l.namespace, unix.CLONE_NEWNET); err != nil {
			return failed("joining the private network", err)
		}
		return work()
	})
}

// forward makes exactly these ports lead to the same ones on the machine's loopback.
func (l *loopback) forward(ports []int) error {
	for port, listeners := range l.listeners {
		if !slices.Contains(ports, port) {
			for _, listener := range listeners {
				listener.Close()
			}
			delete(l.listeners, port)
		}
	}
	return l.inside(func() error {
		for _, port := range ports {
			if l.listeners[port] == nil {
				l.listen(port)
			}
		}
		return nil
	})
}

// listen does without an address that it can't have: IPv6 may be off, and a job may be serving that port itself.
func (l *loopback) listen(port int) {
	for _, address := range loopbackAddresses {
		listener, err := net.ListenTCP("tcp", tcpAddress(address, port))
		if err != nil {
			continue
		}
		l.listeners[port] = append(l.listeners[port], listener)
		go func() {
			for {
				client, err := listener.AcceptTCP()
				if err != nil {
					return
				}
				go relay(client, port)
			}
		}()
	}
}

// relay runs on an ordinary thread, so it dials on the machine's network.
func relay(client *net.TCPConn, port int) {
	defer client.Close()
	for _, address := range loopbackAddresses {
		server, err := net.DialTCP("tcp", nil, tcpAddress(address, port))
		if err != nil {
			continue
		}
		defer server.Close()
		var both sync.WaitGroup
		both.Go(func() { pour(server, client) })
		both.Go(func() { pour(client, server) })
		both.Wait()
		return
	}
	_ = client.SetLinger(0) // a reset is the nearest thing to the refusal that it would have had
}

func pour(to, from *net.TCPConn) {
	_, _ = io.Copy(to, from) // either way the stream has ended
	_ = to.CloseWrite()
}

func tcpAddress(address netip.Addr, port int) *net.TCPAddr {
	return &net.TCPAddr{IP: address.AsSlice(), Port: port}
}
