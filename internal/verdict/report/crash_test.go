package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tenon/internal/toolchain/toolchaintest"
)

func TestGoingOnPastEachPanicFindsTheFailuresBehindIt(t *testing.T) {
	files := toolchaintest.Files{
		"go.mod": "module shop\n\ngo 1.22\n", "Makefile": "test:\n\tgo test -vet=off -v .\n",
		"a_test.go": `package shop
import "testing"
func TestFirst(t *testing.T) { panic(1) }
func TestCases(t *testing.T) {
	t.Run("a (b)", func(*testing.T) { panic(2) })
	t.Run("hidden", func(t *testing.T) { t.Fail() })
}
func TestLast(t *testing.T) {}
`}
	root := saved(t, files)
	got, more := runIn(root, files, "make test"), true
	for tries := 0; more && tries < 3; tries++ {
		got, more = got.Continued(runIn(root, files, got.PastCrash("make test")))
	}
	if !got.Complete || got.Failed != 3 || got.StatusOf(Test{File: "shop", Name: "TestCases/hidden"}) != Failed ||
		got.StatusOf(Test{File: "shop", Name: "TestLast"}) != Passed {
		t.Errorf("got\n%s", spell(got))
	}
}

// runIn really runs a line.
func runIn(root string, files toolchaintest.Files, line string) Report {
	command := exec.Command("bash", "-c", line)
	command.Dir = root
	output, _ := command.CombinedOutput() // the report says how it went
	return Parse(Run{Command: line, Output: string(output), ExitCode: command.ProcessState.ExitCode(), Root: root, Files: files})
}

func saved(t *testing.T, files toolchaintest.Files) (root string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}
