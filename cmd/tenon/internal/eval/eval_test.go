//go:build toolchains

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/tools"
)

func TestMain(m *testing.M) {
	tools.Reexec()
	os.Exit(m.Run())
}

func isolate(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
}

func TestEachCheckFailsUntilItsReferenceFix(t *testing.T) {
	isolate(t)
	tasks, err := loadTasks(regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		t.Run(task.name, func(t *testing.T) {
			p, err := openProject(t.Context(), task, nil)
			if err != nil {
				t.Fatal(err)
			}
			defer p.close()
			if passed, output, err := p.check(t.Context(), task); passed || err != nil {
				t.Fatalf("before the fix: passed %v, %v\n%s", passed, err, output)
			}
			if err := p.stage(t.Context(), task.fix); err != nil {
				t.Fatal(err)
			}
			if passed, output, err := p.check(t.Context(), task); !passed || err != nil {
				t.Fatalf("after the fix: passed %v, %v\n%s", passed, err, output)
			}
		})
	}
}

func TestScoresASolvedAndAnUnsolvedTask(t *testing.T) {
	isolate(t)
	model := agenttest.New(t,
		agenttest.Say("It looks right to me."),
		agenttest.Call("view", agenttest.Args{"file": "cart.py"}),
		agenttest.Call("str_replace", agenttest.Args{"path": "cart.py", "old_str": "= items", "new_str": "= list(items)"}),
		agenttest.Say("Each cart has its own list now."))
	o := options{provider: "openai", model: "scripted", baseURL: model.BaseURL("openai"), steps: 5, timeout: time.Minute,
		only: "python-(median|shared-list)", transcripts: t.TempDir()}
	var report strings.Builder
	if err := evaluate(t.Context(), o, &report); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`(?s)python-median +0/1 .*\ntotal +1/2 +1/2 +4 +\d+ +80 .*openai/scripted`).MatchString(report.String()) {
		t.Errorf("the report is:\n%s", &report)
	}
	if saved, err := os.ReadFile(filepath.Join(o.transcripts, "python-shared-list.txt")); !strings.Contains(string(saved), "+        self.items = list(items)") {
		t.Errorf("the transcript is %q, %v", saved, err)
	}
}

func TestATaskThatRunsOutOfTimeSaysSo(t *testing.T) {
	isolate(t)
	model := agenttest.New(t, agenttest.Reply{Text: "Let me think about this for a good long while.", Hold: make(chan struct{})})
	o := options{provider: "openai", model: "scripted", baseURL: model.BaseURL("openai"), steps: 5, timeout: time.Millisecond,
		only: "python-median", transcripts: t.TempDir()}
	var report strings.Builder
	if err := evaluate(t.Context(), o, &report); err != nil || !strings.Contains(report.String(), "timed out") {
		t.Errorf("%v; the report is:\n%s", err, &report)
	}
}
