//go:build linux

package e2e

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"tenon/agent/agenttest"
	"tenon/cmd/tenon/internal/harness"
)

var soakFor = flag.Duration("soak", 3*time.Second, "how long TestSoak keeps the server busy")

const (
	soakWorkers = 8
	// soakVisitors is how many of the files are worked on by clients that come and go.
	soakVisitors = 3
)

// soakFile is a file in which tasks raise a count while a person adds lines: by typing, and now and then
// saving, if it is open, else by saving from outside.
type soakFile struct {
	name          string
	open, visited bool
	count, added  int
	disk          sync.Mutex // keeps a save out of the instant between an apply's last check and its rename
}

func (f *soakFile) text() string {
	var lines strings.Builder
	for n := range f.added {
		fmt.Fprintf(&lines, "added %d\n", n)
	}
	return fmt.Sprintf("%s<cursor>\n\ncount = %d;\n", &lines, f.count)
}

type soak struct {
	*harness.Editor
	t        *testing.T
	project  *harness.Project
	model    *agenttest.Model
	settings harness.Object
	files    []*soakFile
}

// TestSoak runs tasks at once under constant typing and outside writes, while clients come and go.
// `make soak` runs it long, with the race detector.
func TestSoak(t *testing.T) {
	s := &soak{t: t, project: harness.NewProject(t, nil), model: agenttest.New(t)}
	settings := s.model.Settings("openai")
	settings["task"] = harness.Object{"check": "grep -q count f0.txt"}
	s.Editor, s.settings = s.project.Start(settings), settings
	for n := range soakWorkers {
		file := &soakFile{name: fmt.Sprintf("f%d.txt", n), open: n%2 == 0, visited: n%2 == 1 && n/2 < soakVisitors}
		s.files = append(s.files, file)
		if s.project.Write(harness.Files{file.name: file.text()}); file.open {
			s.Open(file.name)
		}
	}
	s.run(*soakFor / 20) // so that what starts lazily is part of the resting level
	resting := s.settle(nil)
	s.run(*soakFor)
	t.Logf("at rest before: %+v; after: %+v", resting, s.settle(&resting))

	for _, file := range s.files {
		t.Logf("%s: %d accepted tasks, %d added lines", file.name, file.count, file.added)
		if !file.open {
			s.project.WantFile(file.name, file.text())
		} else if got := s.Text(file.name); got != file.text() {
			t.Errorf("%s holds\n%s\nwant\n%s", file.name, got, file.text())
		}
	}
	if log := s.Close(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
		t.Errorf("the server logged:\n%s", log)
	}
}

func (s *soak) run(duration time.Duration) {
	ctx, stop := context.WithTimeout(s.t.Context(), duration)
	defer stop()
	var group sync.WaitGroup
	for _, file := range s.files {
		group.Go(func() {
			for round := 0; round == 0 || ctx.Err() == nil; round++ {
				if file.visited {
					s.visit(file, round)
				} else {
					s.work(s.Editor, file, round)
				}
			}
		})
		group.Go(func() {
			for keystroke := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-keystroke {
				s.addLine(file)
			}
		})
	}
	group.Wait()
}

func (s *soak) addLine(file *soakFile) {
	line := fmt.Sprintf("added %d\n<cursor>", file.added)
	file.added++
	if file.open {
		if s.Type(file.name, "<cursor>", line); file.added%50 == 0 {
			s.save(file, s.Text(file.name))
		}
		return
	}
	file.disk.Lock()
	defer file.disk.Unlock()
	s.save(file, strings.Replace(s.project.Read(file.name), "<cursor>", line, 1))
}

func (s *soak) save(file *soakFile, text string) {
	saved := filepath.Join(s.project.Scratch, file.name)
	s.project.Write(harness.Files{saved: text})
	if err := os.Rename(saved, s.project.Path(file.name)); err != nil {
		s.t.Error(err)
	}
}

// visit does one round's work in a client of its own, which then quits or is killed with a buffer and a task open.
func (s *soak) visit(file *soakFile, round int) {
	visitor, draft := s.project.Start(s.settings), file.name+".draft"
	s.project.Write(harness.Files{draft: "saved\n"})
	visitor.Open(draft)
	visitor.Type(draft, "saved", "typed")
	s.work(visitor, file, round)
	left := visitor.StartTask(harness.Object{"plan": []harness.Object{
		{"tool": "write_file", "arguments": harness.Object{"path": draft + ".new", "content": "new\n"}},
		{"tool": "bash", "arguments": harness.Object{"command": "cat " + draft + "; sleep 600"}},
	}})
	if printed := s.Await(left, "toolOutput", 1).Delta; printed != "typed\n" {
		s.t.Errorf("the visitor's command printed %q", printed)
	}
	if round%2 == 0 {
		visitor.KillClient()
	} else {
		visitor.Close()
	}
	if done := s.Await(left, "done", 1); done.Status != "cancelled" {
		s.t.Errorf("the task of a client that left ended with %+v", done)
	}
	if text := s.Act("reject", left.ChangesetID, nil).Text; text != "Rejected 1 hunk." {
		s.t.Errorf("rejecting what it had staged gave %q", text)
	}
}

// work runs one task, then rejects it, accepts it, or accepts, undoes and accepts it.
func (s *soak) work(client *harness.Editor, file *soakFile, round int) {
	step := agenttest.Reply{Func: soakReply}
	s.model.Then(step, step, step, step)
	task := client.StartTask(harness.Object{"prompt": fmt.Sprintf("Raise %s from %d to %d.", file.name, file.count, file.count+1)})
	if done := client.Await(task, "done", 1); done.Status != "completed" {
		s.t.Fatalf("%+v", client.Events(task, ""))
	}
	for _, action := range [][]string{{"apply"}, {"reject"}, {"apply", "undo", "apply"}}[round%3] {
		s.persist(file, action, task.ChangesetID)
	}
	if round%3 != 1 {
		file.count++
	}
}

// persist repeats an action that the editor refuses because a keystroke overtook it.
func (s *soak) persist(file *soakFile, action, changeset string) {
	file.disk.Lock()
	defer file.disk.Unlock()
	result := s.Act(action, changeset, nil)
	for tries := 0; file.open && result.Error.Kind == "failed" && tries < 100; tries++ {
		result = s.Act(action, changeset, nil)
	}
	s.OK(result)
}

var soakPrompt = regexp.MustCompile(`Raise (\S+) from (\d+) to (\d+)\.`)

func soakReply(request agenttest.Request) agenttest.Reply {
	order := soakPrompt.FindStringSubmatch(request.Text)
	path, from, to := order[1], "count = "+order[2]+";", "count = "+order[3]+";"
	return []agenttest.Reply{
		agenttest.Call("grep", agenttest.Args{"pattern": "count = "}),
		agenttest.Call("str_replace", agenttest.Args{"path": path, "old_str": from, "new_str": to}),
		agenttest.Call("bash", agenttest.Args{"command": fmt.Sprintf("grep '%s' %s", to, path)}),
		agenttest.Say("Raised."),
	}[strings.Count(request.Body, `"tool_call_id"`)]
}

// resources is what a server holds.
type resources struct {
	Goroutines, HeapBytes          int
	Descriptors, Mounts, Processes int
}

// settle waits for clean-up in the background to bring the server back to its resting level.
// With none known, that is two equal readings.
func (s *soak) settle(resting *resources) resources {
	const slack, heapSlack = 24, 32 << 20 // idle connections to the model; caches
	previous, deadline := resources{}, time.Now().Add(2*time.Minute)
	for range time.Tick(250 * time.Millisecond) {
		now := s.measure()
		switch {
		case resting == nil && now.Goroutines == previous.Goroutines && now.Descriptors == previous.Descriptors:
			return now
		case resting != nil && now.Goroutines <= resting.Goroutines+slack && now.Descriptors <= resting.Descriptors+slack &&
			now.Mounts == resting.Mounts && now.Processes <= resting.Processes+1 && now.HeapBytes <= resting.HeapBytes+heapSlack:
			return now
		case time.Now().After(deadline):
			s.t.Fatalf("the server holds %+v; at rest it held %+v", now, resting)
		}
		previous = now
	}
	return previous
}

func (s *soak) measure() (r resources) {
	s.Call("tenon/debug", harness.Object{}, &r)
	proc := fmt.Sprintf("/proc/%d/", s.PID())
	descriptors, _ := filepath.Glob(proc + "fd/*")
	r.Descriptors, r.Mounts = len(descriptors), strings.Count(s.project.Read(proc+"mountinfo"), s.project.Scratch)
	threads, _ := filepath.Glob(proc + "task/*/children")
	for _, thread := range threads {
		children, _ := os.ReadFile(thread) // a thread may have ended
		r.Processes += len(strings.Fields(string(children)))
	}
	return r
}
