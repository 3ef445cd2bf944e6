package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is how long a test waits for the server before it calls that a hang.
const patience = 3 * time.Minute

// Editor is a stand-in editor with a running `tenon serve`. It approves everything once, until told otherwise.
type Editor struct {
	connection
	t       testing.TB
	project *Project
	server  *exec.Cmd
	stdin   io.Closer
	log     bytes.Buffer
	gone    chan struct{}

	state   sync.Mutex // guards the fields below, and keeps a buffer's changes in order on the wire
	buffers map[string]*buffer
	decide  func(Approval) string
	asked   []Approval
	events  map[string][]Event
	arrived chan struct{} // closed and replaced at each event
}

// Start runs a server on the project with the given initializationOptions.
func (p *Project) Start(settings Object) *Editor {
	p.T.Helper()
	argv := slices.Concat(p.Wrapper, []string{Binary, "serve"})
	e := &Editor{
		t: p.T, project: p, server: p.Command(argv[0], argv[1:]...), gone: make(chan struct{}),
		buffers: map[string]*buffer{}, events: map[string][]Event{}, arrived: make(chan struct{}),
		decide: func(Approval) string { return "once" },
	}
	stdin, err := e.server.StdinPipe()
	must(e.t, err)
	stdout, err := e.server.StdoutPipe()
	must(e.t, err)
	e.stdin, e.out, e.waiting = stdin, stdin, map[string]chan message{}
	e.server.Stderr, e.server.WaitDelay = &e.log, time.Second
	must(e.t, e.server.Start())
	go func() {
		defer close(e.gone)
		_ = e.read(stdout, e.handle) // whoever waits for an answer reports the end
		_ = e.server.Wait()
	}()
	e.t.Cleanup(func() {
		if e.Close(); e.t.Failed() && e.log.Len() > 0 {
			e.t.Logf("the server's log:\n%s", &e.log)
		}
	})
	e.Call("initialize", Object{
		"processId": nil, "rootUri": p.URI(""), "initializationOptions": settings,
		"capabilities": Object{
			"general": Object{"positionEncodings": []string{"utf-8"}},
			"workspace": Object{"applyEdit": true, "workspaceEdit": Object{
				"documentChanges": true, "resourceOperations": []string{"create", "rename", "delete"}}},
			"experimental": Object{"tenon": Object{"approve": true, "review": true}},
		},
	}, nil)
	e.Notify("initialized", Object{})
	return e
}

// PID is the id of the process that holds the project.
func (e *Editor) PID() int {
	e.t.Helper()
	var status struct{ PID int }
	e.Call("tenon/status", Object{}, &status)
	return status.PID
}

// Close ends the server as an editor that quits does, and returns what it logged.
func (e *Editor) Close() string {
	e.stdin.Close()
	select {
	case <-e.gone:
	case <-time.After(patience):
		e.t.Error("the server outlived its editor")
		e.KillClient()
	}
	return e.log.String()
}

// Kill crashes the process that holds the project, and waits for `tenon serve` to notice.
func (e *Editor) Kill() {
	e.t.Helper()
	must(e.t, syscall.Kill(e.PID(), syscall.SIGKILL))
	<-e.gone
}

// KillClient ends only `tenon serve`, as an editor's crash does.
func (e *Editor) KillClient() {
	_ = e.server.Process.Kill()
	<-e.gone
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.t.Helper()
	must(e.t, e.send(Object{"method": method, "params": params}))
}

// Call sends a request that must be answered without a JSON-RPC error.
func (e *Editor) Call(method string, params, result any) {
	e.t.Helper()
	if err := e.Begin(method, params).Wait(result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Tool calls a tool, in a changeset unless that is "".
func (e *Editor) Tool(changeset, name string, arguments Object) (result Result) {
	e.t.Helper()
	params := Object{"name": name, "arguments": arguments}
	if changeset != "" {
		params["changesetId"] = changeset
	}
	e.Call("tenon/tool/call", params, &result)
	return result
}

// OK fails the test unless the result is a success.
func (e *Editor) OK(result Result) Result {
	e.t.Helper()
	if !result.OK {
		e.t.Fatalf("%s: %s", result.Error.Kind, result.Text)
	}
	return result
}

// Replace stages a replacement that must succeed, and returns the changeset's id.
func (e *Editor) Replace(changeset, path, oldText, newText string) string {
	e.t.Helper()
	return e.OK(e.Tool(changeset, "str_replace", Object{"path": path, "old_str": oldText, "new_str": newText})).Changeset.ID
}

// Act sends tenon/changeset/ACTION. More, which may be nil, holds its other params.
func (e *Editor) Act(action, changeset string, more Object) (result Result) {
	e.t.Helper()
	params := Object{"changesetId": changeset}
	maps.Copy(params, more)
	e.Call("tenon/changeset/"+action, params, &result)
	return result
}

// Changeset gets a changeset.
func (e *Editor) Changeset(id string) (changeset Changeset) {
	e.t.Helper()
	e.Call("tenon/changeset/get", Object{"changesetId": id}, &changeset)
	return changeset
}

// StartTask sends tenon/task/start.
func (e *Editor) StartTask(params Object) (task Task) {
	e.t.Helper()
	e.Call("tenon/task/start", params, &task)
	return task
}

// Await waits for the task's nth event of a type, counted from 1.
func (e *Editor) Await(task Task, eventType string, n int) Event {
	e.t.Helper()
	deadline := time.After(patience)
	for {
		e.state.Lock()
		arrived := e.arrived
		e.state.Unlock()
		if events := e.Events(task, eventType); len(events) >= n {
			return events[n-1]
		}
		select {
		case <-arrived:
		case <-e.gone:
			e.t.Fatalf("the server ended before %s event %d", eventType, n)
		case <-deadline:
			e.t.Fatalf("no %s event %d among %+v", eventType, n, e.Events(task, ""))
		}
	}
}

// Events lists the task's events of a type so far, or all of them for "".
func (e *Editor) Events(task Task, eventType string) []Event {
	e.state.Lock()
	defer e.state.Unlock()
	return slices.DeleteFunc(slices.Clone(e.events[task.TaskID]), func(event Event) bool {
		return event.Type != cmp.Or(eventType, event.Type)
	})
}

// Decide sets how approvals are answered: "once", "always" or "deny".
func (e *Editor) Decide(decide func(Approval) string) {
	e.state.Lock()
	defer e.state.Unlock()
	e.decide = decide
}

// Asked lists the approval requests so far.
func (e *Editor) Asked() []Approval {
	e.state.Lock()
	defer e.state.Unlock()
	return slices.Clone(e.asked)
}

func (e *Editor) handle(m message) {
	switch {
	case m.ID != nil:
		go func() { _ = e.send(Object{"id": m.ID, "result": e.answer(m)}) }()
	case m.Method == "tenon/task/event":
		event := decode[Event](e.t, m.Params)
		e.state.Lock()
		defer e.state.Unlock()
		e.events[event.TaskID] = append(e.events[event.TaskID], event)
		close(e.arrived)
		e.arrived = make(chan struct{})
	}
}

func (e *Editor) answer(m message) any {
	switch m.Method {
	case "tenon/approve":
		approval := decode[Approval](e.t, m.Params)
		e.state.Lock()
		e.asked = append(e.asked, approval)
		decide := e.decide
		e.state.Unlock()
		return Object{"decision": decide(approval)}
	case "workspace/applyEdit":
		if err := e.applyEdit(decode[struct{ Edit workspaceEdit }](e.t, m.Params).Edit); err != nil {
			return Object{"applied": false, "failureReason": err.Error()}
		}
		return Object{"applied": true}
	}
	return nil
}

func decode[T any](t testing.TB, raw json.RawMessage) (value T) {
	if err := json.Unmarshal(raw, &value); err != nil {
		t.Errorf("the server sent %s: %v", raw, err)
	}
	return value
}
