package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

const mib = 1 << 20

// The kernel ends a server that goes past these, which fails the benchmark.
var caps = []string{"prlimit", "--data=4294967296", "--cpu=120", "--"}

// trial is a capped server on a project of its own.
type trial struct {
	*harness.Editor
	b *testing.B
}

// limitTrials take a server to each limit in docs/limits.md, and past it.
var limitTrials = []struct {
	name    string
	prepare func(p *harness.Project)
	run     func(t trial)
}{
	{"text-at-64MiB", withFile(func() string { return numberedLines(64 * mib) }), editAndUndo},
	{"one-line-of-64MiB", withFile(func() string { return strings.Repeat("x", 64*mib-len(lastLine)) + lastLine }), editAndUndo},
	{"open-buffer-of-64MiB", withFile(func() string { return numberedLines(64 * mib) }), func(t trial) {
		t.Open("big")
		t.Type("big", "line 0", "LINE 0")
		editAndUndo(t)
	}},
	{"text-past-64MiB", withSparseFile(64*mib + 1), refuseAsText},
	{"text-of-16GiB", withSparseFile(16 << 30), func(t trial) {
		refuseAsText(t)
		t.want("too_large", "delete", harness.Object{"path": "big"})
		t.want("", "bash", harness.Object{"command": "true"})
	}},
	{"delete-256MiB", withSparseFile(256 * mib), func(t trial) { t.applyAndUndo(t.want("", "delete", harness.Object{"path": "big"})) }},
	{"write-200MiB", nil, func(t trial) {
		t.want("too_large", "write_file", harness.Object{"path": "big", "content": strings.Repeat("x", 200*mib)})
	}},
	{"message-past-256MiB", nil, func(t trial) {
		if err := t.SendRaw([]byte(`{"jsonrpc":"2.0","method":"x","params":"` + strings.Repeat("x", 256*mib) + `"}`)); err != nil {
			t.b.Fatal(err)
		}
		t.want("", "list_dir", harness.Object{})
	}},
	{"move-10000-files", withFiles(10_000 - 1), func(t trial) { t.applyAndUndo(t.want("", "move", harness.Object{"path": "src", "to": "lib"})) }},
	{"move-more-files", withFiles(10_001), func(t trial) { t.want("too_large", "move", harness.Object{"path": "src", "to": "lib"}) }},
	{"command-edits-10000-files", withFiles(10_000), func(t trial) {
		t.applyAndUndo(t.want("", "bash", harness.Object{"command": "sed -i s/text/prose/ src/*"}))
	}},
	{"command-writes-600MiB", nil, func(t trial) {
		t.wantText("Not staged", t.want("", "bash", harness.Object{"command": "for n in {1..10}; do head -c 60M /dev/urandom >$n; done"}))
	}},
	{"command-writes-64MiB-of-text", nil, func(t trial) {
		t.applyAndUndo(t.want("", "bash", harness.Object{"command": "for n in {1..8}; do seq -f \"$n %40g\" 1000000 | head -c 8M >$n; done"}))
	}},
	{"command-prints-1GiB", nil, func(t trial) {
		t.wantText("bytes cut", t.want("", "bash", harness.Object{"command": "yes a line of output | head -c 1G"}))
	}},
	{"command-past-120KiB", nil, func(t trial) {
		t.want("too_large", "bash", harness.Object{"command": ": " + strings.Repeat("x", 120<<10)})
	}},
	{"grep-100000-matches", withFile(func() string { return numberedLines(8 * mib) }), func(t trial) {
		if matches := t.want("", "grep", harness.Object{"pattern": "line", "max_results": 1e6}).Data["matches"].([]any); len(matches) != 100_000 {
			t.b.Fatalf("%d matches", len(matches))
		}
	}},
	{"outline-of-8MiB", withGoSource(8*mib - 100), func(t trial) { t.wantText("f0", t.want("", "outline", harness.Object{"path": "big.go"})) }},
	{"plan-of-1000-steps", nil, func(t trial) {
		var steps []harness.Object
		for n := range 1000 {
			steps = append(steps, harness.Object{"tool": "write_file", "arguments": harness.Object{"path": fmt.Sprint(n), "content": "text\n"}})
		}
		if done := t.Await(t.StartTask(harness.Object{"plan": steps}), "done", 1); done.Status != "completed" {
			t.b.Fatal(done.Message)
		}
		if t.Begin("tenon/task/start", harness.Object{"plan": append(steps, steps[0])}).Wait(nil) == nil {
			t.b.Fatal("a plan of 1,001 steps was taken")
		}
	}},
	{"workspace-of-100000-files", func(p *harness.Project) { writeTree(p, 100_000) }, func(t trial) {
		t.wantText("src/39/49/49.txt", t.want("", "glob", harness.Object{"pattern": "**/39/49/49.txt"}))
		t.AwaitIndex()
		changeset := t.Replace("", "src/0/0/0.txt", "text", "needle")
		t.wantText("src/0/0/0.txt", t.OK(t.Tool(changeset, "grep", harness.Object{"pattern": "needle"})))
		t.applyAndUndo(t.OK(t.Act("verify", changeset, harness.Object{"command": "grep needle src/0/0/0.txt"})))
	}},
}

// BenchmarkLimits gives the time and the server's peak memory for each trial.
func BenchmarkLimits(b *testing.B) {
	for _, limit := range limitTrials {
		report(b, limit.name, func(b *testing.B) map[string]float64 {
			p := harness.NewProject(b, nil)
			if p.Wrapper = caps; limit.prepare != nil {
				limit.prepare(p)
			}
			t, began := trial{p.Start(nil), b}, time.Now()
			limit.run(t)
			return map[string]float64{"s": time.Since(began).Seconds(), "peak-MB": memoryBytes(b, t.PID(), "VmHWM") / 1e6}
		})
	}
}

func (t trial) want(kind, tool string, arguments harness.Object) harness.Result {
	t.b.Helper()
	result := t.Tool("", tool, arguments)
	if result.Error.Kind != kind {
		t.b.Fatalf("%s gave kind %q, want %q: %.500s", tool, result.Error.Kind, kind, result.Text)
	}
	return result
}

func (t trial) wantText(phrase string, result harness.Result) {
	t.b.Helper()
	if !strings.Contains(result.Text, phrase) {
		t.b.Fatalf("want %q in: %.500s", phrase, result.Text)
	}
}

func (t trial) applyAndUndo(staged harness.Result) {
	t.b.Helper()
	t.OK(t.Act("apply", staged.Changeset.ID, nil))
	t.OK(t.Act("undo", staged.Changeset.ID, nil))
}

func editAndUndo(t trial) {
	t.want("", "view", harness.Object{"path": "big"})
	t.wantText("the end", t.want("", "grep", harness.Object{"pattern": "the end"}))
	t.applyAndUndo(t.want("", "str_replace", harness.Object{"path": "big", "old_str": "the end", "new_str": "THE END"}))
}

func refuseAsText(t trial) {
	t.want("too_large", "view", harness.Object{"path": "big"})
	t.want("too_large", "str_replace", harness.Object{"path": "big", "old_str": "line", "new_str": "row"})
	t.wantText("big", t.want("", "grep", harness.Object{"pattern": "line"}))
}

const lastLine = " the end\n"

func numberedLines(size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintln(&text, "line", n, "of a file that is as large as it may be")
	}
	return text.String()[:size-len(lastLine)] + lastLine
}

func withFile(text func() string) func(*harness.Project) {
	return func(p *harness.Project) { p.Write(harness.Files{"big": text()}) }
}

// withSparseFile makes a file that starts as text and takes little disk.
func withSparseFile(size int64) func(*harness.Project) {
	return func(p *harness.Project) {
		p.Write(harness.Files{"big": numberedLines(mib)})
		if err := os.Truncate(p.Path("big"), size); err != nil {
			p.T.Fatal(err)
		}
	}
}

func withFiles(count int) func(*harness.Project) {
	return func(p *harness.Project) {
		for n := range count {
			p.Write(harness.Files{fmt.Sprint("src/", n): fmt.Sprintln("text", n)})
		}
	}
}

func withGoSource(size int) func(*harness.Project) {
	return func(p *harness.Project) {
		var text strings.Builder
		text.WriteString("package big\n")
		for n := 0; text.Len() < size; n++ {
			fmt.Fprintf(&text, "\nfunc f%d(a, b int) int {\n\treturn a*%d + b\n}\n", n, n)
		}
		p.Write(harness.Files{"big.go": text.String()})
	}
}
