//go:build unix

package runner

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"tenon/internal/watch"
)

// helperName is the first argument of a re-executed copy of this program, and linkDescriptor is its link.
const (
	helperName     = "tenon-helper"
	linkDescriptor = 3
)

// Helper is the work of a re-executed copy of this program. It travels by gob, as a Confinement does.
type Helper interface {
	// Prepare runs before StartHelper returns, which reports its error.
	Prepare() error
	// Serve runs until the server hangs up.
	Serve(server *Link)
}

// Launch starts a helper process that has socket as its link.
type Launch func(socket *os.File) error

// Reexec does a helper's work and exits if this process was started as one. Otherwise it returns at once.
func Reexec() {
	if len(os.Args) == 0 || os.Args[0] != helperName {
		watch.Launch = runInBackground // which needs this program to be able to supervise
		return
	}
	runtime.LockOSThread() // keeps OnOwnThread off the main thread
	server, err := linkOver(os.NewFile(linkDescriptor, "link"))
	if err != nil {
		os.Exit(2)
	}
	var helper Helper
	if _, err = server.Receive(&helper); err == nil {
		err = helper.Prepare()
	}
	if server.Answer(err) == nil && err == nil {
		helper.Serve(server)
	}
	syscall.Exit(0) // os.Exit would first let a race-detector build sleep for a second
}

// StartHelper launches a helper and waits until it is ready. Closing the link ends it.
func StartHelper(helper Helper, launch Launch) (*Link, error) {
	link, socket, err := newLink()
	if err != nil {
		return nil, err
	}
	err = launch(socket)
	socket.Close()
	if err == nil {
		err = link.Call(&helper)
	}
	if err != nil {
		link.Close()
		return nil, err
	}
	return link, nil
}

// Spawn launches helpers as children of this process, with the given attributes. Each has a session of its own,
// so that a signal to the server's process group leaves it to clean up.
func Spawn(attributes syscall.SysProcAttr) Launch {
	attributes.Setsid = true
	return func(socket *os.File) error {
		self, err := executable()
		if err != nil {
			return err
		}
		cmd := &exec.Cmd{
			Path: self, Args: []string{helperName}, Dir: "/", Env: []string{"GOMAXPROCS=2"},
			ExtraFiles: []*os.File{socket}, SysProcAttr: &attributes,
		}
		if err := cmd.Start(); err != nil {
			return err
		}
		go cmd.Wait() //nolint:errcheck // only reaps: the link reports a helper's end
		return nil
	}
}

// Call sends a request and returns the error that the other side gives to Answer.
func (l *Link) Call(request any, files ...*os.File) error {
	if err := l.Send(request, files...); err != nil {
		return fmt.Errorf("a helper process can't be reached: %w", err)
	}
	return l.awaitAnswer()
}

func (l *Link) awaitAnswer() error {
	var problem string
	switch _, err := l.Receive(&problem); {
	case err != nil:
		return fmt.Errorf("a helper process ended unexpectedly: %w", err)
	case problem != "":
		return errors.New(problem)
	}
	return nil
}

// Answer ends the other side's Call.
func (l *Link) Answer(err error) error {
	if err != nil {
		return l.Send(err.Error())
	}
	return l.Send("")
}

// OnOwnThread runs work on a thread that ends with it, so that work may change the thread's namespaces and rights.
func OnOwnThread(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if isMainThread() { // which can't end, so hold it while another takes the work
			defer runtime.UnlockOSThread()
			done <- OnOwnThread(work)
			return
		}
		done <- work()
	}()
	return <-done
}
