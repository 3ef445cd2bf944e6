// Package harness drives the real tenon binary from tests and benchmarks: a scratch project and home,
// and a strict stand-in for an editor.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Binary is the path of the tenon under test. Main sets it.
var Binary string

// Main is the TestMain of a package that uses the harness. It takes $TENON_BINARY, or else builds one.
func Main(m *testing.M) int {
	if Binary = os.Getenv("TENON_BINARY"); Binary != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "tenon-binary-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "tenon")
	if output, err := exec.Command("go", "build", "-ldflags", "-s -w", "-o", Binary, "tenon/cmd/tenon").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building tenon: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}
