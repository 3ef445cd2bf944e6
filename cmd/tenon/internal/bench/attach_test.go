package bench

import (
	"strings"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

// BenchmarkAttach times a short command alone and with a server to attach to, and an editor's whole session with a
// server of its own and with a shared one that it has to start.
func BenchmarkAttach(b *testing.B) {
	alone, shared := harness.NewProject(b, harness.Files{"a.txt": "one\n"}), harness.NewProject(b, harness.Files{"a.txt": "one\n"})
	shared.Start(nil)
	// No server can be published where a file has the folder's name.
	unshared := harness.NewProject(b, nil)
	unshared.Write(harness.Files{unshared.Home + "/.local/state/tenon/servers": ""})
	work := map[string]func(){
		"alone":    func() { alone.Tenon("view", "a.txt").Want(0, "one") },
		"attached": func() { shared.Tenon("view", "a.txt").Want(0, "one") },
		"starting": func() { alone.Start(nil).Close() },
		"own": func() {
			if log := unshared.Start(nil).Close(); !strings.Contains(log, "of its own") {
				b.Fatalf("the reference shared a server: %q", log)
			}
		},
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for range 21 {
			for name, do := range work {
				began := time.Now()
				do()
				times[name] = append(times[name], time.Since(began))
			}
		}
	}
	ms := func(name string) float64 { return middle(times[name]) }
	b.ReportMetric(ms("alone"), "command-ms")
	b.ReportMetric(ms("attached")-ms("alone"), "attach-adds-ms")
	b.ReportMetric(ms("starting")-ms("own"), "start-adds-ms")
}
