package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"tenon/internal/paths"
	"tenon/internal/statefile"
)

const (
	// startLock keeps two clients from each starting a server.
	startLock     = "start.lock"
	startPatience = 15 * time.Second
	// admissionPatience outlasts an apply that waits for its editor.
	admissionPatience = 2 * time.Minute
	// mostTries bounds the attempts of a client that keeps meeting servers as they close.
	mostTries = 5
)

// ErrNoServer says that no server runs on the project.
var ErrNoServer = errors.New("no server is running")

// Options say which server to attach to.
type Options struct {
	Root, Version string
	// Start allows starting one.
	Start bool
	// Verbose has the server log more, and Log gets what it logs while this client is attached.
	Verbose bool
	Log     io.Writer
}

// Attach connects to the project's server. After an error, the caller should run its own.
func Attach(ctx context.Context, options Options) (conn *Conn, err error) {
	options.Root = paths.Real(options.Root)
	at, err := placeOf(options.Root)
	if err != nil {
		return nil, err
	}
	for range mostTries {
		if conn, err = join(ctx, at, options); errors.Is(err, ErrNoServer) && options.Start {
			conn, err = startAndJoin(ctx, at, options)
		}
		if !errors.Is(err, ErrNoServer) || !options.Start {
			break
		}
	}
	return conn, err
}

func startAndJoin(ctx context.Context, at place, options Options) (*Conn, error) {
	if err := os.MkdirAll(at.dir(), 0o700); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	lock, err := statefile.Acquire(waiting, filepath.Join(at.dir(), startLock), statefile.Exclusive)
	if err != nil {
		return nil, err
	}
	if s, _, err := dial(at); err == nil { // another client was first
		lock.Release()
		s.Close()
		return join(ctx, at, options)
	}
	exited := make(chan struct{})
	link, err := start(at, options, exited)
	lock.Release()
	if err != nil {
		return nil, err
	}
	defer link.Close()
	conn, err := join(ctx, at, options)
	if err == nil {
		conn.exited = exited
	}
	return conn, err
}

func dial(at place) (socket, record, error) {
	published, err := at.read()
	if err != nil {
		return socket{}, published, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: published.Address})
	if err != nil {
		return socket{}, published, err
	}
	s := newSocket(conn)
	if err := s.checkUser(os.Geteuid()); err != nil {
		s.Close()
		return socket{}, published, err
	}
	return s, published, nil
}

func join(ctx context.Context, at place, options Options) (*Conn, error) {
	s, published, err := dial(at)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoServer, err)
	}
	defer context.AfterFunc(ctx, func() { s.Close() })()
	switch err := introduce(s, published, options.Verbose); {
	case err == nil:
		return newConn(s, at, options.Log), nil
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, errStranger), ctx.Err() != nil:
		s.Close()
		return nil, fmt.Errorf("the project's server did not answer: %w", err)
	default:
		s.Close()
		return nil, fmt.Errorf("%w: %w", ErrNoServer, err)
	}
}

// introduce returns once the server has admitted the client.
func introduce(s socket, published record, verbose bool) error {
	if err := errors.Join(s.SetDeadline(time.Now().Add(greetingPatience)),
		s.writeLine(published.ClientSecret)); err != nil {
		return err
	}
	if err := s.expect(published.ServerSecret); err != nil {
		return err
	}
	said := hello{Verbose: verbose}
	for _, pair := range os.Environ() {
		said.Environ = append(said.Environ, []byte(pair))
	}
	if err := errors.Join(s.SetDeadline(time.Now().Add(admissionPatience)), s.writeJSON("", said)); err != nil {
		return err
	}
	if err := s.expect(""); err != nil {
		return err
	}
	return s.SetDeadline(time.Time{})
}
