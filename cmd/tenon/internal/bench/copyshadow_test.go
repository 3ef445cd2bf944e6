package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

// BenchmarkCopyShadow compares the first command on 100,000 files with later ones, each of which follows one edit
// and writes one file. The target for second/first is 0.05, and 0.1 for "walk", which has no watcher.
func BenchmarkCopyShadow(b *testing.B) {
	p := harness.NewProject(b, harness.Files{"edited.txt": "0\n"})
	for i := range 100_000 {
		p.Write(harness.Files{fmt.Sprintf("d%d/d%d/f%d.txt", i/2000, i/20, i): strings.Repeat(fmt.Sprintln("line", i), 100)})
	}
	for _, mode := range []struct{ name, env string }{{"inotify", "TENON_WATCH="}, {"walk", "TENON_WATCH=off"}} {
		b.Run(mode.name, func(b *testing.B) {
			project := *p
			project.T, project.Env = b, append(slices.Clone(p.Env), mode.env)
			editor := project.Start(harness.Object{"shell": harness.Object{"shadow": "copy"}})
			changeset := ""
			editAndRun := func(n int) time.Duration {
				changeset = editor.Replace(changeset, "edited.txt", fmt.Sprint(n), fmt.Sprint(n+1))
				began := time.Now()
				result := editor.OK(editor.Tool(changeset, "bash", harness.Object{"command": "tee written.txt <edited.txt"}))
				took := time.Since(began)
				if result.Data["stdout"] != fmt.Sprintln(n+1) || len(result.Changeset.Files) != 2 {
					b.Fatalf("the command missed the edit, or its write was missed: %s", result.Text)
				}
				return took
			}
			first, second := editAndRun(0), editAndRun(1)
			var later []time.Duration
			for n := 2; n < 5; n++ {
				later = append(later, editAndRun(n))
			}
			slices.Sort(later)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(first.Seconds()*1000, "first-ms")
			b.ReportMetric(second.Seconds()*1000, "second-ms")
			b.ReportMetric(later[len(later)/2].Seconds()*1000, "later-ms")
			b.ReportMetric(second.Seconds()/first.Seconds(), "second/first")
		})
	}
}
