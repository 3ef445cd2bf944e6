//go:build containers

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

// startContainer opens a project with the image and the engine that .ci/with-podman provides.
func startContainer(t *testing.T, p *harness.Project) shadowRun {
	return startShadow(t, p, "container", harness.Object{
		"container": harness.Object{"image": "localhost/tenon-test-python", "engine": os.Getenv("TENON_TEST_ENGINE")},
	})
}

func (r shadowRun) wantVerdict(outcome string, phrases ...string) {
	r.t.Helper()
	result := r.Act("verify", r.changeset, harness.Object{"final": true})
	evidence, _ := result.Data["evidence"].(harness.Object)
	if evidence["outcome"] != outcome || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(result.Text, p) }) {
		r.t.Fatalf("want %s with %q, got %v:\n%s", outcome, phrases, evidence["outcome"], result.Text)
	}
}

func TestContainerJudgesARealPythonProject(t *testing.T) {
	p := harness.NewProject(t, nil)
	p.Run("cp", "-r", os.Getenv("TENON_TEST_PROJECT")+"/.", ".")
	p.Write(harness.Files{"pytest.ini": "[pytest]\npythonpath = src\n"})
	p.Commit()
	const keys, before = "src/cachetools/keys.py", "return hashkey(*args, **kwargs)"
	run := startContainer(t, p)
	run.wantOutput("pwd; git status -s", p.Root+"\n?? NOTES")
	run.Replace(run.changeset, keys, before, "return hashkey(self, *args, **kwargs)")
	run.stdout("python3 -m pytest tests/test_lru.py")
	run.wantVerdict("broken", "test_unhashable")
	if len(run.Asked()) > 0 {
		t.Errorf("asked %+v", run.Asked())
	}

	run.reject(keys)
	run.Replace(run.changeset, keys, before, "import six\n\n    "+before)
	run.wantVerdict("broken", "six")
	run.OK(run.bashWith(harness.Object{"command": "python3 -m pip install --no-index --find-links /wheels six", "network": true}))
	run.wantVerdict("passed")

	run.Close()
	p.Write(harness.Files{"tests/test_old.py": "def test_old():\n    assert False\n"})
	again := startContainer(t, p)
	again.changeset = run.changeset
	again.wantVerdict("no_new_failures", "test_old")
	if status := p.Run("git", "status", "--porcelain", "--ignored"); status != "?? tests/test_old.py\n" {
		t.Errorf("the real tree has changed:\n%s", status)
	}
}

func TestContainersEndWithTheServer(t *testing.T) {
	for _, end := range []string{"closed", "killed"} {
		p := harness.NewProject(t, harness.Files{"a": "1\n"})
		containers := func() []string {
			mounts := p.Run(os.Getenv("TENON_TEST_ENGINE"), "ps", "--format", "{{.Mounts}}")
			return slices.DeleteFunc(strings.Split(mounts, "\n"), func(line string) bool { return !strings.Contains(line, p.Root) })
		}
		run := startContainer(t, p)
		run.OK(run.bashWith(harness.Object{"command": "trap '' TERM; sleep 600", "background": true}))
		run.stdout("true")
		if running := containers(); len(running) != 2 {
			t.Fatalf("a job and a command run in %q", running)
		}
		if end == "killed" {
			run.Kill()
		} else {
			run.Close()
		}
		for deadline := time.Now().Add(time.Minute); len(containers()) > 0; time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the server was %s, and these still run: %q", end, containers())
			}
		}
	}
}

// BenchmarkContainerCommand compares a command in a changeset's container with the engine's own start of one.
// The target for a command is 300 ms.
func BenchmarkContainerCommand(b *testing.B) {
	p := harness.NewProject(b, harness.Files{"a": "1\n"})
	const image = "localhost/tenon-test-python"
	engine := os.Getenv("TENON_TEST_ENGINE")
	editor := p.Start(harness.Object{"shell": harness.Object{"shadow": "container", "container": harness.Object{"image": image, "engine": engine}}})
	changeset := editor.Replace("", "a", "1", "2")
	command := func() { editor.OK(editor.Tool(changeset, "bash", harness.Object{"command": "true"})) }
	command()
	began := time.Now()
	p.Run(engine, "run", "--rm", "--network=none", image, "true")
	byEngine := time.Since(began)
	for b.Loop() {
		command()
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/byEngine.Seconds(), "command/engine-run")
}
