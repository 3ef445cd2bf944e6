//go:build unix

package daemon

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"tenon/internal/project"
	"tenon/internal/runner"
	"tenon/lsp/internal/server"
)

// process is the server's process. It is a helper of the runner's, so any program that calls tools.Reexec can be it.
type process struct {
	Root, Version, Place string

	host     *host
	listener *net.UnixListener
	log      *slog.Logger
}

func init() { gob.Register(&process{}) }

// inherited are the beginnings of the variables that a server takes from the client that starts it. Keys are not
// among them: whatever works for a client reads that client's environment.
var inherited = strings.Fields(`
	HOME= PATH= TMPDIR= USER= LOGNAME= SHELL= TZ= LANG= LC_ XDG_ GIT_CONFIG_GLOBAL= GIT_CONFIG_SYSTEM=
	GIT_CONFIG_NOSYSTEM= TENON_WATCH= TENON_LANDLOCK= TENON_SEATBELT= LD_LIBRARY_PATH=
	GODEBUG= GOGC= GOMAXPROCS= GOMEMLIMIT= GOTRACEBACK= GORACE= GOCOVERDIR=`)

// start starts a server, which stays at least until the link is closed. The caller holds the start lock.
func start(at place, options Options, exited chan<- struct{}) (*runner.Link, error) {
	if dead, err := at.read(); err == nil {
		removeAddress(dead.Address)
	}
	at.prune()
	_ = os.Remove(at.logFile()) // and not emptied: a dead server's clients may still be reading it
	log, err := os.OpenFile(at.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return !slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(pair, prefix) })
	})
	launch := runner.Detached([]string{"server", options.Root}, append([]string{}, env...), log, exited)
	return runner.StartHelper(&process{Root: options.Root, Version: options.Version, Place: string(at)}, launch)
}

// Prepare opens the project and publishes the server.
func (p *process) Prepare() error {
	closeInheritedFiles()
	level := new(slog.LevelVar)
	level.Set(slog.LevelWarn)
	p.log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	shared, err := project.Open(p.Root, p.log)
	if err != nil {
		return err
	}
	address, err := newAddress()
	if err == nil {
		p.listener, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
	}
	if err != nil {
		return errors.Join(err, shared.Close())
	}
	p.host = &host{
		place:  place(p.Place),
		record: record{Version: 1, Address: address, ClientSecret: rand.Text(), ServerSecret: rand.Text()},
		user:   os.Geteuid(), level: level, finish: shared.Close,
		serve: func(ctx context.Context, stream io.ReadWriter, environ []string) error {
			options := server.Options{Version: p.Version, Log: p.log, Project: shared, Environ: environ}
			return server.Serve(ctx, stream, stream, options)
		},
		done: make(chan struct{}), clients: map[socket]chan struct{}{}, starting: true,
	}
	if err := p.host.place.publish(p.host.record); err != nil {
		removeAddress(address)
		return errors.Join(err, shared.Close())
	}
	return nil
}

// Serve runs until the last client has left.
func (p *process) Serve(starter *runner.Link) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go p.host.accept(ctx, p.listener)
	_, _ = starter.Receive(new(string)) // it only hangs up
	starter.Close()
	if err := p.host.started(); err != nil {
		p.log.Warn("closing the project", "error", err)
	}
	p.host.wait()
	p.host.place.withdraw(p.host.record)
	removeAddress(p.host.record.Address)
	stop()
	os.Exit(0) // unlike a helper's exit, this writes coverage data
}

// closeInheritedFiles lets go of what the starter's own parent left open, such as a script's lock or a pipe that
// someone reads to its end. Whatever Go opens is close-on-exec.
func closeInheritedFiles() {
	for fd := 3; fd < 256; fd++ {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
