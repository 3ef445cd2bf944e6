package daemon

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"os"
	"sync"
	"time"
)

const (
	// farewellPatience is how long a client that has stopped reading can keep its connection.
	farewellPatience = 5 * time.Second
	// republishEvery is how often a server looks whether its record has been deleted along with the state folder.
	republishEvery = 2 * time.Second
)

// host takes clients until it has lost the last one.
type host struct {
	place  place
	record record
	user   int // the only one who may attach
	level  *slog.LevelVar
	// serve answers one client, and returns when all of that client's work has ended.
	serve func(ctx context.Context, stream io.ReadWriter, environ []string) error
	// finish releases the project, after the last client and before its farewell.
	finish func() error
	done   chan struct{} // closed after that farewell

	mu       sync.Mutex               // guards the fields below
	clients  map[socket]chan struct{} // each is closed once its client is cleaned up
	starting bool                     // the client that started the server has yet to attach
	closing  bool
}

// accept answers connections until the listener is closed.
func (h *host) accept(ctx context.Context, listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // out of descriptors, for now
			time.Sleep(50 * time.Millisecond)
			continue
		}
		go h.answer(ctx, newSocket(conn))
	}
}

func (h *host) answer(ctx context.Context, s socket) {
	environ, err := h.greet(s)
	if err != nil {
		s.Close()
		return
	}
	if !h.admit(s) {
		return // the process's exit closes it, which tells the client that the project's locks are free
	}
	if err = s.writeLine(""); err == nil {
		err = h.serve(ctx, s, environ)
	}
	if ctx.Err() != nil {
		err = errors.Join(err, errors.New("the project's server was stopped by a signal"))
	}
	last := h.leave(func() {
		close(h.clients[s])
		delete(h.clients, s)
	})
	if last {
		err = errors.Join(err, h.finish())
		defer close(h.done)
	} else {
		defer s.Close()
	}
	goodbye := farewell{Last: last}
	if err != nil {
		goodbye.Problem = err.Error()
	}
	// A client that has gone needs no farewell.
	_, _ = s.SetWriteDeadline(time.Now().Add(farewellPatience)), s.writeJSON("\x00", goodbye)
}

// greet checks who has connected, and returns their environment.
func (h *host) greet(s socket) ([]string, error) {
	if err := errors.Join(s.checkUser(h.user), s.SetDeadline(time.Now().Add(greetingPatience))); err != nil {
		return nil, err
	}
	if err := s.expect(h.record.ClientSecret); err != nil {
		return nil, err
	}
	var said hello
	if err := errors.Join(s.writeLine(h.record.ServerSecret), s.readJSON(&said)); err != nil {
		return nil, err
	}
	if said.Verbose {
		h.level.Set(slog.LevelDebug)
	}
	environ := make([]string, len(said.Environ))
	for i, pair := range said.Environ {
		environ[i] = string(pair)
	}
	return environ, s.SetDeadline(time.Time{})
}

// admit waits until the clients that have gone are cleaned up, so that a restart never meets its own old task.
// It is false if that left none.
func (h *host) admit(s socket) bool {
	h.mu.Lock()
	others := maps.Clone(h.clients)
	h.mu.Unlock()
	for other, cleaned := range others {
		if other.hungUp() {
			<-cleaned
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closing {
		h.clients[s] = make(chan struct{})
	}
	return !h.closing
}

// leave makes a change under the lock, and reports whether that took away the last reason to run.
func (h *host) leave(change func()) (last bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	last = !h.closing && !h.starting && len(h.clients) == 0
	h.closing = h.closing || last
	return last
}

// started says that the client that started the server has attached, or never will.
func (h *host) started() error {
	if !h.leave(func() { h.starting = false }) {
		return nil
	}
	defer close(h.done)
	return h.finish()
}

// wait returns when the last client has left. Until then it keeps the server findable.
func (h *host) wait() {
	ticker := time.NewTicker(republishEvery)
	defer ticker.Stop()
	for {
		select {
		case <-h.done:
			return
		case <-ticker.C:
		}
		if _, err := os.Stat(h.place.recordFile()); errors.Is(err, fs.ErrNotExist) {
			// This fails until something else has made the state folder again.
			_, _ = os.Mkdir(h.place.dir(), 0o700), h.place.publish(h.record)
		}
	}
}
