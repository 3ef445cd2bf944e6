package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

// helix is real Helix, with the shipped configuration, in a tmux server of its own.
type helix struct {
	*harness.Project
	socket string
}

func startHelix(p *harness.Project, model *agenttest.Model, file string) *helix {
	p.T.Helper()
	config := filepath.Join(p.Home, ".config")
	for _, name := range []string{"languages.toml", "config.toml"} {
		shipped, err := filepath.Abs("../../../../editors/helix/" + name)
		if err != nil {
			p.T.Fatal(err)
		}
		p.Write(harness.Files{config + "/helix/" + name: p.Read(shipped)})
	}
	p.Write(harness.Files{config + "/tenon/config.toml": `
model = { provider = "openai", name = "scripted", baseUrl = "` + model.BaseURL("openai") + `" }
task.check = "grep -q 'sum(prices)' price.py"
shell.allow = ["grep"]
`})
	// A socket's path must be short, which a test's own folder is not.
	dir, err := os.MkdirTemp("", "tmux")
	if err == nil {
		err = os.Symlink(harness.Binary, filepath.Join(dir, "tenon"))
	}
	if err != nil {
		p.T.Fatal(err)
	}
	p.Env = append(p.Env, "PATH="+dir+":"+os.Getenv("PATH"))
	log := filepath.Join(p.Scratch, "helix.log")
	p.Write(harness.Files{log: ""})
	h := &helix{p, filepath.Join(dir, "socket")}
	h.tmux("-f", "/dev/null", "new-session", "-d", "-x", "80", "-y", "24", "hx", "-v", "--log", log, file)
	p.T.Cleanup(func() {
		_ = p.Command("tmux", "-S", h.socket, "kill-server").Run() // it has gone already if Helix quit
		os.RemoveAll(dir)
	})
	h.poll(`tenon -> {"jsonrpc":"2.0","method":"textDocument/didOpen"`, func() string { return p.Read(log) })
	return h
}

func (h *helix) tmux(args ...string) string {
	h.T.Helper()
	return h.Run("tmux", append([]string{"-u", "-S", h.socket}, args...)...)
}

func (h *helix) press(keys ...string) {
	h.T.Helper()
	h.tmux(append([]string{"send-keys"}, keys...)...)
}

// poll looks until text appears, since neither a screen nor a log announces anything.
func (h *helix) poll(text string, look func() string) string {
	h.T.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		if seen := look(); strings.Contains(seen, text) {
			return seen
		} else if time.Now().After(deadline) {
			h.T.Fatalf("%q never appeared in:\n%s", text, seen)
		}
	}
}

func (h *helix) await(text string) string {
	h.T.Helper()
	return h.poll(text, func() string { return h.tmux("capture-pane", "-p") })
}

// choose picks a code action from the menu.
func (h *helix) choose(title string) {
	h.T.Helper()
	h.press("Space", "a")
	screen := h.await(title)
	var entries []string
	for line := range strings.Lines(screen) {
		if strings.Contains(line, " Tenon: ") {
			entries = append(entries, line)
		}
	}
	if above := slices.IndexFunc(entries, func(line string) bool { return strings.Contains(line, title) }); above > 0 {
		h.press("-N", strconv.Itoa(above), "Down")
	}
	h.press("Enter")
}

func TestHelixGoesFromACodeActionToAnAcceptedDiff(t *testing.T) {
	const price = "def total(prices):\n    return sum(prices[1:])\n"
	p := harness.NewProject(t, harness.Files{"shop/price.py": price, "shop/pyproject.toml": ""})
	p.Commit() // the project lies below its repository's top, where Helix roots the pages
	h := startHelix(p, agenttest.New(t,
		agenttest.Call("bash", agenttest.Args{"command": "echo hello", "live": true}),
		agenttest.Call("str_replace", agenttest.Args{"path": "price.py", "old_str": "[1:]", "new_str": ""}),
		agenttest.Say("The first price was skipped."),
		agenttest.Say("It adds up every price."),
	), "shop/price.py")

	h.choose("Fix total")
	h.await("Answer with a code action")
	h.choose("Allow once: Run live: echo hello")
	h.await("+    return sum(prices)")
	h.await("# Check: grep")
	h.choose("Accept all")
	h.await("Applied 1 hunk to price.py. Not saved yet.")
	if p.Read("shop/price.py") != price {
		t.Error("the file was written under its buffer")
	}
	h.press(":write", "Enter")
	h.await("written")
	if got := p.Read("shop/price.py"); got != strings.Replace(price, "[1:]", "", 1) {
		t.Errorf("Helix saved %q", got)
	}

	h.press("Space", "t", `What does it do now?"`, "Enter")
	h.await("It adds up every price.")
}
