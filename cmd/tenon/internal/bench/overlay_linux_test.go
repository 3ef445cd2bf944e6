package bench

import (
	"fmt"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

// BenchmarkOverlay measures what the overlay shadow adds to a command, through the protocol.
func BenchmarkOverlay(b *testing.B) {
	report(b, "true", func(b *testing.B) map[string]float64 {
		p := projectOfSize(b, 1000)
		bubblewrap := func() {
			p.Run("bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "true")
		}
		ours, theirs := takeTurns(200, overlayCommand(p, "true"), bubblewrap)
		return map[string]float64{"tenon-ms": ours, "bwrap-ms": theirs, "x-bwrap": ours / theirs}
	})
	report(b, "files", func(b *testing.B) map[string]float64 {
		large, small := takeTurns(200, overlayCommand(projectOfSize(b, 100_000), "true"), overlayCommand(projectOfSize(b, 1000), "true"))
		return map[string]float64{"100k-ms": large, "1k-ms": small, "x-1k": large / small}
	})
	report(b, "go-test", func(b *testing.B) map[string]float64 {
		p := harness.NewProject(b, harness.Files{
			"go.mod":      "module sum\n\ngo 1.26\n",
			"sum.go":      "package sum\n\nfunc Sum(a, b int) int { return a + b }\n",
			"sum_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
		})
		p.ShareGoCaches()
		outside := func() { p.Run("go", "test", "-count=1", "./...") }
		outside()
		ours, theirs := takeTurns(20, overlayCommand(p, "go test -count=1 ./..."), outside)
		return map[string]float64{"shadow-ms": ours, "outside-ms": theirs, "x-outside": ours / theirs}
	})
}

func projectOfSize(b *testing.B, count int) *harness.Project {
	p := harness.NewProject(b, nil)
	writeTree(p, count)
	return p
}

func writeTree(p *harness.Project, count int) {
	files := harness.Files{".gitignore": "build/\n", "build/out": "", ".env": "A=1\n"}
	for n := range count {
		files[fmt.Sprintf("src/%d/%d/%d.txt", n/2500, n/50%50, n%50)] = "text\n"
	}
	p.Write(files)
}

// overlayCommand starts a server with one staged file, and returns what runs a line in that changeset.
func overlayCommand(p *harness.Project, line string) func() {
	editor := p.Start(harness.Object{"shell": harness.Object{"shadow": "overlay"}})
	changeset := editor.OK(editor.Tool("", "write_file", harness.Object{"path": "notes.txt", "content": "staged\n"})).Changeset.ID
	return func() { editor.OK(editor.Tool(changeset, "bash", harness.Object{"command": line})) }
}

// takeTurns gives the median milliseconds of two actions, after one run of each to warm up.
func takeTurns(rounds int, first, second func()) (firstMS, secondMS float64) {
	var times [2][]time.Duration
	for range rounds + 1 {
		for i, action := range []func(){first, second} {
			began := time.Now()
			action()
			times[i] = append(times[i], time.Since(began))
		}
	}
	return middle(times[0][1:]), middle(times[1][1:])
}
