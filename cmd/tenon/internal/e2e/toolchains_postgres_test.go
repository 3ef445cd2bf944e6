//go:build toolchains

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

// startPostgres runs a server of the test's own on loopback, and returns its port.
func startPostgres(t *testing.T) int {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program, err := exec.LookPath("postgres")
	check(err)
	program, err = filepath.EvalSymlinks(program)
	check(err)
	data, err := os.MkdirTemp("", "tenon-postgres-")
	check(err)
	t.Cleanup(func() { os.RemoveAll(data) })
	attributes := &syscall.SysProcAttr{}
	if os.Getuid() == 0 { // which PostgreSQL refuses to run as
		const nobody = 65534
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		check(os.Chown(data, nobody, nobody))
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(program), name), append(args, "-D", data)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = data, []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}, attributes
		return cmd
	}
	if output, err := command("initdb", "--no-sync", "--auth=trust", "--username=app", "--encoding=UTF8").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	port := listener.Addr().(*net.TCPAddr).Port
	check(listener.Close())
	server := command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", "", "-F")
	log, err := server.StderrPipe()
	check(err)
	check(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGINT)
		_ = server.Wait()
	})
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if t.Log(lines.Text()); strings.Contains(lines.Text(), "ready to accept connections") {
			go io.Copy(io.Discard, log) //nolint:errcheck // ends with the server
			return port
		}
	}
	t.Fatal("PostgreSQL did not start")
	return 0
}

func TestToolchainPytestWithAnEnvFileAndPostgreSQL(t *testing.T) {
	p := pythonProject(t, "src", harness.Files{
		"tests/test_calc.py": "import os\n\nimport calc\nimport dotenv\nimport psycopg\n\ndotenv.load_dotenv()\n\n\ndef test_add():\n" +
			"    with psycopg.connect(os.environ['DATABASE_URL']) as db:\n" +
			"        assert (calc.add(2, 1),) == db.execute('select 2 + 1').fetchone(), 'wrong sum'\n",
	}, "python-dotenv", "psycopg[binary]")
	port := startPostgres(t)
	p.Write(harness.Files{".env": fmt.Sprintf("DATABASE_URL=postgresql://app:made-up-secret@127.0.0.1:%d/postgres\n", port)})
	sum := fix{"pytest -q", "src/calc/__init__.py", "a - b", "a + b", "wrong sum"}
	isOffer := func(approval harness.Approval) bool {
		return strings.Contains(approval.Summary+approval.Reason, ".env")
	}

	inBothShadows(t, p, p.Root, func(run shadowRun) {
		run.Decide(func(approval harness.Approval) string {
			return map[bool]string{true: "deny", false: "once"}[isOffer(approval)]
		})
		for range 2 {
			run.expect(sum.command, "untested", "shell.exposeFiles")
		}
		if offers := slices.DeleteFunc(run.Asked(), func(a harness.Approval) bool { return !isOffer(a) }); len(offers) > 1 {
			run.t.Errorf("the file was offered more than once: %+v", offers)
		}
		granted := startShadow(run.t, p, run.shadow, harness.Object{"exposeFiles": []string{".env"}, "exposePorts": []int{port}})
		granted.prove(sum)
		if text := granted.bash("cat .env").Text; strings.Contains(text, "made-up-secret") {
			run.t.Errorf("the password is in the output: %s", text)
		}
	})

	t.Run("offered", func(t *testing.T) {
		p.Env = append(p.Env, "XDG_STATE_HOME="+t.TempDir())
		run := startShadow(t, p, "overlay", nil)
		run.prove(sum)
		if asked := run.Asked(); len(asked) != 2 || !isOffer(asked[0]) || !strings.Contains(asked[1].Summary+asked[1].Reason, "database") {
			t.Errorf("want an offer of the file, then one of the port with its warning: %+v", asked)
		}
	})
}
