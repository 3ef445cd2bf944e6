package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

// keyboard is a person at a terminal in which tenon runs.
type keyboard struct {
	t      *testing.T
	tty    *os.File
	tenon  *exec.Cmd
	screen []byte
	read   int // how much of the screen earlier waits have passed
}

func atTerminal(t *testing.T, p *harness.Project, args ...string) *keyboard {
	t.Helper()
	k := &keyboard{t: t, tenon: p.Command(harness.Binary, args...)}
	var err error
	if k.tty, err = pty.Start(k.tenon); err != nil {
		t.Fatal(err)
	}
	hang := time.AfterFunc(3*time.Minute, func() { _ = k.tenon.Process.Kill() })
	t.Cleanup(func() {
		hang.Stop()
		k.tty.Close()
	})
	return k
}

// answer waits for text to appear, then types keys.
func (k *keyboard) answer(text, keys string) {
	k.t.Helper()
	for chunk := make([]byte, 4096); !bytes.Contains(k.screen[k.read:], []byte(text)); {
		n, err := k.tty.Read(chunk)
		if k.screen = append(k.screen, chunk[:n]...); err != nil {
			k.t.Fatalf("%q never appeared:\n%s", text, k.screen)
		}
	}
	k.read += bytes.Index(k.screen[k.read:], []byte(text)) + len(text)
	if _, err := k.tty.WriteString(keys); err != nil {
		k.t.Fatal(err)
	}
}

func (k *keyboard) wantExit(code int) {
	k.t.Helper()
	if err := k.tenon.Wait(); k.tenon.ProcessState.ExitCode() != code {
		k.t.Fatalf("want exit status %d, got %v:\n%s", code, err, k.screen)
	}
}

func TestInATerminalTaskAsksAndShowsAColouredDiff(t *testing.T) {
	p, plan := projectToFix(t)
	k := atTerminal(t, p, "task", "--plan", plan)
	k.answer("Run this plan?", "y\n")
	k.answer("\x1b[32m+good", "")
	k.answer("Apply it?", "")
	p.WantFile("a.txt", "bad\n")
	k.answer("]", "y\n")
	k.wantExit(0)
	p.WantFile("a.txt", "good\n")
	// The libraries that draw the conversation must not query the terminal for any other command.
	if other := regexp.MustCompile(`\x1b\[[0-9;]*m`).ReplaceAll(k.screen, nil); bytes.Contains(other, []byte("\x1b")) {
		t.Errorf("the terminal got more than colours:\n%q", other)
	}
}

func TestAnInterruptKeepsTheStagedWorkAndAModelCannotDriveTheTerminal(t *testing.T) {
	p, _ := projectToFix(t)
	hold := make(chan struct{})
	defer close(hold)
	model := agenttest.New(t, agenttest.Call("write_file", agenttest.Args{"path": "b.txt", "content": "\x1b[2Jhidden\n"}),
		agenttest.Reply{Text: "Pondering" + strings.Repeat(" and so on", 20), Hold: hold})
	k := atTerminal(t, p, append([]string{"task", "Write it"}, modelFlags(model)...)...)
	k.answer("Pondering", "\x03")
	k.answer("tenon task --resume", "")
	k.wantExit(130)
	if bytes.Contains(k.screen, []byte("\x1b[2J")) || !bytes.Contains(k.screen, []byte("␛[2Jhidden")) {
		t.Errorf("the escape sequence was not shown as text:\n%q", k.screen)
	}
	p.Tenon("changes").Want(0, "Write it")
}
