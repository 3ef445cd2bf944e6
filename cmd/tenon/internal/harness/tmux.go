package harness

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Window is a real terminal: a program in a tmux server of its own.
type Window struct {
	project *Project
	socket  string
}

// OpenWindow runs a line of shell, in which `tenon` is the binary under test. When it ends, the window says how.
func (p *Project) OpenWindow(width, height int, line string) *Window {
	p.T.Helper()
	// A socket's path must be short, which a test's own folder is not.
	dir, err := os.MkdirTemp("", "tmux")
	must(p.T, err)
	must(p.T, os.Symlink(Binary, filepath.Join(dir, "tenon")))
	w := &Window{p, filepath.Join(dir, "socket")}
	// Every process in the window inherits this pipe, so its end says that none still writes to the project.
	must(p.T, syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600))
	alive, err := os.OpenFile(filepath.Join(dir, "alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(p.T, err)
	p.T.Cleanup(func() {
		_ = p.Command("tmux", "-S", w.socket, "kill-server").Run()
		_ = alive.SetReadDeadline(time.Now().Add(patience / 3))
		if _, err := io.ReadAll(alive); err != nil {
			p.T.Errorf("a process outlived its terminal: %v", err)
		}
		alive.Close()
		os.RemoveAll(dir)
	})
	// With a background of its own, tmux answers a program that asks for it.
	w.Tmux("-f", "/dev/null", "start-server", ";", "set", "-g", "status", "off", ";",
		"set", "-s", "escape-time", "0", ";", "set", "-g", "window-style", "bg=#101010", ";",
		"new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height),
		"bash", "--norc", "-c", `exec 9>"$0/alive"; PATH=$0:$PATH; `+line+`; echo "[exit $?]"; exec cat >/dev/null`, dir)
	return w
}

// Tmux sends a command to the window's server.
func (w *Window) Tmux(args ...string) string {
	w.project.T.Helper()
	return w.project.Run("tmux", append([]string{"-u", "-S", w.socket}, args...)...)
}

// Press sends keys by tmux's names for them.
func (w *Window) Press(keys ...string) *Window {
	w.project.T.Helper()
	w.Tmux(append([]string{"send-keys"}, keys...)...)
	return w
}

// Type types text.
func (w *Window) Type(text string) *Window {
	w.project.T.Helper()
	return w.Press("-l", "--", text)
}

// Enter types text and presses Enter.
func (w *Window) Enter(text string) *Window {
	w.project.T.Helper()
	return w.Type(text).Press("Enter")
}

// Paste pastes text.
func (w *Window) Paste(text string) *Window {
	w.project.T.Helper()
	w.Tmux("set-buffer", "--", text, ";", "paste-buffer", "-p")
	return w
}

// Resize changes the window's size.
func (w *Window) Resize(width, height int) *Window {
	w.project.T.Helper()
	w.Tmux("resize-window", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height))
	return w
}

// Screen is the text in view.
func (w *Window) Screen() string {
	w.project.T.Helper()
	return w.Tmux("capture-pane", "-p")
}

// History is the scrollback and the text in view, with the lines that the terminal wrapped joined again.
func (w *Window) History() string {
	w.project.T.Helper()
	return w.Tmux("capture-pane", "-p", "-J", "-S", "-")
}

// See waits until every phrase is in view at once.
func (w *Window) See(phrases ...string) *Window {
	w.project.T.Helper()
	return w.Until(strings.Join(phrases, " and "), func(screen string) bool {
		for _, phrase := range phrases {
			if !strings.Contains(screen, phrase) {
				return false
			}
		}
		return true
	})
}

// SeeNo waits until a phrase is out of view.
func (w *Window) SeeNo(phrase string) *Window {
	w.project.T.Helper()
	return w.Until("no "+phrase, func(screen string) bool { return !strings.Contains(screen, phrase) })
}

// Until looks until the screen is as wanted, since a screen announces nothing.
func (w *Window) Until(what string, wanted func(screen string) bool) *Window {
	w.project.T.Helper()
	for deadline := time.Now().Add(patience / 3); !wanted(w.Screen()); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.project.T.Fatalf("never saw %q. The screen:\n%s", what, w.Screen())
		}
	}
	return w
}
