package e2e

import (
	"crypto/rand"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

// walledProject lies outside the temp folder, which a shadow replaces: there a missing wall wouldn't show.
func walledProject(t *testing.T, files harness.Files) *harness.Project {
	t.Helper()
	outside, err := os.MkdirTemp(os.Getenv("HOME"), ".tenon-test-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(outside) })
	t.Setenv("GOTMPDIR", outside) // for t.TempDir
	return harness.NewProject(t, files)
}

// overlayShell runs commands in one changeset's overlay. It refuses whatever the server asks.
type overlayShell struct {
	*harness.Editor
	t         *testing.T
	changeset string
}

func startOverlay(t *testing.T, p *harness.Project, shell harness.Object) overlayShell {
	t.Helper()
	settings := harness.Object{"shadow": "overlay"}
	for key, value := range shell {
		settings[key] = value
	}
	editor := p.Start(harness.Object{"shell": settings})
	editor.Decide(func(harness.Approval) string { return "deny" })
	staged := editor.OK(editor.Tool("", "write_file", harness.Object{"path": "staged.txt", "content": "staged\n"}))
	return overlayShell{editor, t, staged.Changeset.ID}
}

func (s overlayShell) bash(line string) harness.Result {
	s.t.Helper()
	return s.Tool(s.changeset, "bash", harness.Object{"command": line})
}

func (s overlayShell) prints(line, want string) {
	s.t.Helper()
	if result := s.bash(line); !result.OK || strings.TrimSpace(result.Data["stdout"].(string)) != want {
		s.t.Errorf("%s: want %q, got %s", line, want, result.Text)
	}
}

func (s overlayShell) isRefused(line, why string) {
	s.t.Helper()
	if result := s.bash(line); result.OK || !strings.Contains(strings.ToLower(result.Text), why) {
		s.t.Errorf("%s: want %q, got %s", line, why, result.Text)
	}
}

// startJob returns once the job has printed something.
func (s overlayShell) startJob(line string) {
	s.t.Helper()
	id := s.OK(s.Tool(s.changeset, "bash", harness.Object{"command": line, "background": true})).Data["jobId"].(string)
	for ; ; time.Sleep(10 * time.Millisecond) { // a job has no event to await
		result := s.OK(s.Tool("", "job", harness.Object{"id": id, "action": "output"}))
		if result.Data["stdout"] != "" {
			return
		} else if result.Data["running"] == false {
			s.t.Fatal(result.Text)
		}
	}
}

func buildSocket(t *testing.T, p *harness.Project) string {
	t.Helper()
	program := filepath.Join(p.Scratch, "socket")
	if output, err := exec.Command("go", "build", "-o", program, "./testdata/socket").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

// answering listens until the test ends, and says "outside" to each connection.
func answering(t *testing.T, network, address string) net.Addr {
	t.Helper()
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = io.WriteString(conn, "outside")
			conn.Close()
		}
	}()
	return listener.Addr()
}

func TestOverlayLeavesTheMachineReadOnly(t *testing.T) {
	p := walledProject(t, nil)
	beside := filepath.Join(p.Scratch, "beside")
	p.Write(harness.Files{beside: "real\n", p.Home + "/.profile": "real\n"})
	shell := startOverlay(t, p, nil)
	for _, line := range []string{"echo x > " + beside, "rm " + beside, "touch ../new", "echo x >> ~/.profile", "touch ~/new", "ln -s ../beside link; echo x > link"} {
		shell.isRefused(line, "read-only file system")
	}
	p.WantFile(beside, "real\n")
	if err := syscall.Mkfifo(filepath.Join(p.Scratch, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	shell.isRefused("exec 3<> ../pipe", "permission denied")
	shell.prints("cat ~/.profile", "real")
	shell.prints(`grep -E '^(Cap|NoNewPrivs)' /proc/self/status | cut -f2 | sort -u`, "0000000000000000\n1")
	shell.prints("test ! -w /proc/sys/kernel/hostname && find /dev -type b", "")
	shell.prints("set -- /proc/[0-9]*; echo $#", "2") // the supervisor and bash
}

func TestOverlayHasItsOwnTempAndCaches(t *testing.T) {
	theirs, err := os.CreateTemp("/tmp", "tenon-test-")
	if err != nil {
		t.Fatal(err)
	}
	theirs.Close()
	defer os.Remove(theirs.Name())
	p := walledProject(t, nil)
	cache := p.Home + "/.cache/go-build/"
	p.Write(harness.Files{cache + "entry": "warm\n"})
	shell := startOverlay(t, p, nil)
	shell.prints("test ! -e "+theirs.Name()+" && echo mine > "+theirs.Name(), "")
	shell.prints("cat "+theirs.Name(), "mine")
	p.WantFile(theirs.Name(), "")

	shell.prints("cd "+cache+"; cat entry; echo mine > entry; test ! -e later; mkdir -p ~/.npm/x ~/go/pkg/mod", "warm")
	p.Write(harness.Files{cache + "later": "later\n"})
	shell.prints("cd "+cache+"; cat entry later; ls ~/.npm", "mine\nlater\nx")
	p.WantFile(cache+"entry", "warm\n")
	if _, err := os.Stat(p.Home + "/.npm"); err == nil {
		t.Error("a cache was made in the real home")
	}
	shell.changeset = ""
	shell.prints("cd "+cache+"; cat entry; echo mine > entry", "warm")
	shell.prints("cat "+cache+"entry; touch "+theirs.Name(), "warm")
	shell.prints("test ! -e "+theirs.Name(), "")
}

func TestOverlayHidesSecrets(t *testing.T) {
	for name, newProject := range map[string]func(*testing.T, harness.Files) *harness.Project{
		"at home": walledProject,
		"in temp": func(t *testing.T, files harness.Files) *harness.Project { return harness.NewProject(t, files) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, harness.Files{".env": "A=quince\n", "build/.env.test": "A=quince\n", ".gitignore": "build\n"})
			p.Write(harness.Files{
				p.Home + "/.ssh/id": "quince\n", p.Home + "/.netrc": "quince\n", p.Home + "/.cargo/credentials.toml": "quince\n",
				p.Home + "/.config/tenon/config.toml": "# quince\n", p.Home + "/.local/state/tenon/note": "quince\n",
				p.Home + "/.npmrc": "registry=https://r.example/\n_authToken=quince\n", p.Home + "/.pgpass": "quince\n",
			})
			shell := startOverlay(t, p, harness.Object{"exposeFiles": []string{"~/.pgpass"}})
			shell.prints("grep -rl quince . ~; head -1 ~/.npmrc", p.Home+"/.pgpass\nregistry=https://r.example/")
			shell.prints("echo A=mine > .env", "")
			shell.prints("wc -c < .env", "7")
			p.WantFile(".env", "A=quince\n")
			if paths := shell.Changeset(shell.changeset).Paths(); len(paths) != 1 {
				t.Errorf("staged %q", paths)
			}
		})
	}
}

func TestOverlayReachesOnlyItsOwnSocketsAndGrantedPorts(t *testing.T) {
	p := walledProject(t, nil)
	socket := buildSocket(t, p)
	granted, other := answering(t, "tcp", "127.0.0.1:0"), answering(t, "tcp", "127.0.0.1:0")
	outside := answering(t, "unix", filepath.Join(p.Scratch, "s"))
	shell := startOverlay(t, p, harness.Object{"exposePorts": []int{granted.(*net.TCPAddr).Port}})
	shell.prints(socket+" dial tcp "+granted.String(), "outside")
	shell.isRefused(socket+" dial tcp "+other.String(), "connection refused")
	shell.isRefused(socket+" dial unix "+outside.String(), "connect: ")

	shell.startJob(socket + " serve unix /tmp/own staged.txt")
	shell.startJob(socket + " serve tcp " + other.String() + " staged.txt")
	shell.Replace(shell.changeset, "staged.txt", "staged", "edited since")
	shell.prints(socket+" dial unix /tmp/own; "+socket+" dial tcp "+other.String()+"; cat staged.txt", "staged\nstaged\nedited since")

	shell.Decide(func(harness.Approval) string { return "once" })
	online := shell.OK(shell.Tool(shell.changeset, "bash", harness.Object{"command": socket + " dial tcp " + other.String(), "network": true}))
	if online.Data["stdout"] != "outside" {
		t.Errorf("with the network: %s", online.Text)
	}
}

// Landlock can't tell this socket from the shadow's own in /tmp, so it is covered as all are on older kernels.
func TestOverlayCoversASocketInATemporaryHome(t *testing.T) {
	t.Setenv("GOTMPDIR", "/tmp")
	p := harness.NewProject(t, nil)
	outside := answering(t, "unix", filepath.Join(p.Home, "s"))
	startOverlay(t, p, nil).prints("test -e "+outside.String()+" && test ! -S "+outside.String(), "")
}

func TestCommandsDieWithTheServer(t *testing.T) {
	for _, call := range []harness.Object{{}, {"live": true}, {"background": true}} {
		marker := "sleeper-" + rand.Text()
		call["command"] = "trap '' TERM; setsid bash -c 'exec -a " + marker + " sleep 300' & wait"
		editor := harness.NewProject(t, nil).Start(nil)
		editor.Begin("tenon/tool/call", harness.Object{"name": "bash", "arguments": call})
		awaitProcess(t, marker, true)
		editor.Kill()
		awaitProcess(t, marker, false)
	}
}

// awaitProcess waits until a process of the given name exists, or until none does.
func awaitProcess(t *testing.T, name string, exists bool) {
	t.Helper()
	isNamed := func(cmdline string) bool {
		args, _ := os.ReadFile(cmdline)
		return strings.HasPrefix(string(args), name)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if all, _ := filepath.Glob("/proc/[0-9]*/cmdline"); slices.ContainsFunc(all, isNamed) == exists {
			return
		}
	}
	t.Fatalf("%s: exists is still %v", name, !exists)
}

func TestOverlayOfAFolderInARepository(t *testing.T) {
	p := walledProject(t, harness.Files{"app/a": "one\n", "lib/x": "lib\n", ".gitignore": "dist\n.env\n"})
	p.Commit()
	p.Write(harness.Files{"lib/.env": "A=quince\n"})
	p.Root = p.Path("app")
	shell := startOverlay(t, p, nil)
	result := shell.OK(shell.bash("echo two | tee a ../lib/x; mkdir ../lib/dist ../node_modules; touch ../lib/dist/x ../node_modules/x; git add a"))
	for _, want := range []string{"Staged: a.", "outside the workspace's root", ": lib/x.", ".git stay in this shadow"} {
		if !strings.Contains(result.Text, want) {
			t.Errorf("no %q in %s", want, result.Text)
		}
	}
	shell.prints("cat ../lib/x ../lib/dist/x ../node_modules/x; git status -s a; test ! -e ../lib/.env", "lib\nM  a")
}

func TestOverlayOfALinkedWorktree(t *testing.T) {
	p := walledProject(t, harness.Files{"a": "one\n"})
	p.Commit()
	linked := filepath.Join(p.Scratch, "odd, name: here")
	p.Run("git", "worktree", "add", "-b", "linked", linked)
	p.Root = linked
	shell := startOverlay(t, p, nil)
	if result := shell.OK(shell.bash("git add staged.txt && git status -s")); !strings.Contains(result.Text, ".git stay in this shadow") {
		t.Error(result.Text)
	}
	if result := shell.OK(shell.bash("git status -s")); result.Data["stdout"] != "A  staged.txt\n" || strings.Contains(result.Text, ".git") {
		t.Error(result.Text)
	}
}

func TestOverlayCountsWhatACommandWrites(t *testing.T) {
	shell := startOverlay(t, walledProject(t, nil), harness.Object{"limits": harness.Object{"writeMb": 2}})
	shell.isRefused("head -c 4M /dev/zero > /tmp/quick", "writemb = 2")
	shell.isRefused("exec 3> /tmp/slow; printf '%4000000s' '' >&3; sleep 100; true", "writemb = 2")
	shell.prints("head -c 4M /dev/zero | wc -c", "4194304")
}
