package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// fixture is a host in this process, whose clients' work ends only when the test lets it.
type fixture struct {
	*host
	t        *testing.T
	environs chan []string // of each client that is served
	cleanUp  chan struct{} // a departed client is cleaned up once this is closed
	finished atomic.Bool
}

func newFixture(t *testing.T, user int) *fixture {
	address, err := newAddress()
	must(t, err)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
	must(t, err)
	t.Cleanup(func() {
		listener.Close()
		removeAddress(address)
	})
	f := &fixture{t: t, environs: make(chan []string, 8), cleanUp: make(chan struct{})}
	f.host = &host{
		place:  place(filepath.Join(t.TempDir(), "server")),
		record: record{Version: 1, Address: address, ClientSecret: "client", ServerSecret: "server"},
		user:   user, level: new(slog.LevelVar), done: make(chan struct{}), clients: map[socket]chan struct{}{},
		serve: func(_ context.Context, stream io.ReadWriter, environ []string) error {
			f.environs <- environ
			_, _ = io.Copy(stream, stream)
			<-f.cleanUp
			return errors.New("a parting problem")
		},
		finish: func() error {
			f.finished.Store(true)
			return nil
		},
	}
	must(t, f.place.publish(f.record))
	go f.accept(t.Context(), listener)
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) join() *Conn {
	f.t.Helper()
	conn, err := join(f.t.Context(), f.place, Options{})
	must(f.t, err)
	f.t.Cleanup(func() { conn.socket.Close() })
	return conn
}

func TestOnlyTheSameUserWithTheSecretIsServed(t *testing.T) {
	for name, c := range map[string]struct {
		user   int
		change func(*record)
	}{
		"another user":                  {os.Geteuid() + 1, func(*record) {}},
		"a wrong secret":                {os.Geteuid(), func(r *record) { r.ClientSecret = "guess" }},
		"no secret":                     {os.Geteuid(), func(r *record) { r.ClientSecret = "" }},
		"an endless secret":             {os.Geteuid(), func(r *record) { r.ClientSecret = strings.Repeat("x", 100_000) }},
		"a server that lacks the other": {os.Geteuid(), func(r *record) { r.ServerSecret = "expected" }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.user)
			known := f.record
			c.change(&known)
			must(t, f.place.publish(known))
			if _, err := join(t.Context(), f.place, Options{}); err == nil || len(f.environs) > 0 {
				t.Errorf("it was served, with the error %v", err)
			}
		})
	}
}

func TestAClientBringsItsEnvironmentAndIsToldHowItEnded(t *testing.T) {
	t.Setenv("TENON_SIDE", "not UTF-8: \xff")
	f := newFixture(t, os.Geteuid())
	close(f.cleanUp)
	f.join()
	conn := f.join()
	if environ := <-f.environs; !slices.Contains(environ, "TENON_SIDE=not UTF-8: \xff") {
		t.Errorf("the environment is %q", environ)
	}
	_, err := conn.Write([]byte("echo"))
	must(t, err)
	conn.CloseWrite()
	if echoed, _ := io.ReadAll(conn); string(echoed) != "echo" {
		t.Errorf("read %q", echoed)
	}
	if err := conn.Close(); err == nil || err.Error() != "a parting problem" || f.finished.Load() {
		t.Errorf("Close gave %v, and the project is closed: %v", err, f.finished.Load())
	}
}

func TestAnAttachWaitsForTheCleanUpOfAClientThatHasGone(t *testing.T) {
	f := newFixture(t, os.Geteuid())
	f.join()
	f.join().socket.Close()
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := join(brief, f.place, Options{}); err == nil {
		t.Fatal("a client was admitted before the clean-up")
	}
	close(f.cleanUp)
	f.join()
}

func TestAServerThatHasLostItsLastClientTakesNoMore(t *testing.T) {
	f := newFixture(t, os.Geteuid())
	close(f.cleanUp)
	f.join().socket.Close()
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := join(brief, f.place, Options{}); err == nil {
		t.Error("a client was admitted")
	}
	if <-f.done; !f.finished.Load() {
		t.Error("the project was not closed")
	}
}

func TestAServerIsOnlyForOneFolderAndHome(t *testing.T) {
	root := filepath.Join(t.TempDir(), "project")
	must(t, os.Mkdir(root, 0o755))
	var places []place
	for _, change := range []func(){
		func() {},
		func() { t.Setenv("HOME", t.TempDir()) },
		func() { t.Setenv("TENON_LANDLOCK", "off") },
		func() { must(t, errors.Join(os.Rename(root, root+"-old"), os.Mkdir(root, 0o755))) },
		func() { t.Setenv("OPENAI_API_KEY", "another") },
	} {
		change()
		at, err := placeOf(root)
		must(t, err)
		places = append(places, at)
	}
	if len(slices.Compact(slices.Clone(places))) != 4 || places[3] != places[4] {
		t.Errorf("each change but the key should name another server: %q", places)
	}
}
