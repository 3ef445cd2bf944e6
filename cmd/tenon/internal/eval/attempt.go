package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"tenon/agent"
	"tenon/lsp"
	"tenon/workspace"
)

type object = map[string]any

// project is a task's files in a scratch folder, with a server on them. Nothing is ever applied,
// so whatever the model wrote runs only in the shadow, under the hidden check too.
type project struct {
	*lsp.Client
	root        string
	done        chan struct{}
	changesetID string
}

func openProject(ctx context.Context, t task, settings object) (*project, error) {
	root, err := os.MkdirTemp("", "tenon-eval-")
	if err != nil {
		return nil, err
	}
	p := &project{root: root, done: make(chan struct{})}
	if err = txtar.Write(&txtar.Archive{Files: t.project}, root); err == nil {
		p.Client, err = lsp.Connect(ctx, lsp.ClientOptions{Root: p.root, Settings: settings, Approve: approveShadow, OnEvent: func(e lsp.Event) {
			if e.Type == string(agent.EventDone) {
				close(p.done)
			}
		}})
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.root))
	}
	return p, nil
}

// approveShadow allows what stays in a shadow, and nothing live or on the network.
func approveShadow(_ context.Context, approval lsp.Approval) string {
	if approval.Where == "overlay" || approval.Where == "copy" {
		return "once"
	}
	return "deny"
}

func (p *project) close() {
	_ = p.Close()
	_ = os.RemoveAll(p.root)
}

// attempt has the model work on a task, then scores it and saves its transcript.
func attempt(ctx context.Context, t task, o options) (score, error) {
	p, err := openProject(ctx, t, o.settings())
	if err != nil {
		return score{}, err
	}
	defer p.close()
	began := time.Now()
	events, err := p.work(ctx, t.prompt, o.timeout)
	if err != nil {
		return score{}, err
	}
	s := tally(events)
	if s.took = time.Since(began); s.took >= o.timeout && s.status == string(agent.Cancelled) {
		s.status = "timed out"
	}

	var status struct{ Model string }
	var changeset struct{ Diff string }
	if err := errors.Join(p.Call(ctx, "tenon/status", object{}, &status),
		p.Call(ctx, "tenon/changeset/get", object{"changesetId": p.changesetID}, &changeset)); err != nil {
		return score{}, err
	}
	passed, output, err := p.check(ctx, t)
	if err != nil {
		return score{}, err
	}
	if s.model = status.Model; passed {
		s.solved = 1
	}
	text := fmt.Sprintf("%s\n\n== diff\n%s\n== hidden check\n%s\n", transcript(events), changeset.Diff, output)
	return s, os.WriteFile(filepath.Join(o.transcripts, t.name+".txt"), []byte(text), 0o644)
}

// work runs one turn, cancelling it when time is up.
func (p *project) work(ctx context.Context, prompt string, timeout time.Duration) ([]agent.Event, error) {
	var task struct {
		TaskID, ChangesetID string
		Events              []agent.Event
	}
	if err := p.Call(ctx, "tenon/task/start", object{"prompt": prompt}, &task); err != nil {
		return nil, err
	}
	p.changesetID = task.ChangesetID
	id := object{"taskId": task.TaskID}
	timer := time.AfterFunc(timeout, func() { _ = p.Call(ctx, "tenon/task/cancel", id, nil) })
	defer timer.Stop()
	select {
	case <-p.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	err := p.Call(ctx, "tenon/task/get", id, &task)
	return task.Events, err
}

type result struct {
	OK        bool
	Text      string
	Changeset struct{ ID string }
}

func (p *project) stage(ctx context.Context, files []txtar.File) error {
	for _, file := range files {
		params := object{"name": "write_file", "arguments": object{"path": file.Name, "content": string(file.Data)}}
		if p.changesetID != "" {
			params["changesetId"] = p.changesetID
		}
		var written result
		if err := p.Call(ctx, "tenon/tool/call", params, &written); err != nil {
			return err
		}
		if !written.OK {
			return errors.New(written.Text)
		}
		if p.changesetID == "" {
			p.changesetID = written.Changeset.ID
		}
	}
	return nil
}

// check adds the hidden files and runs the task's check.
func (p *project) check(ctx context.Context, t task) (passed bool, output string, err error) {
	if err := p.stage(ctx, t.hidden); err != nil {
		return false, "", err
	}
	var verified result
	err = p.Call(ctx, "tenon/changeset/verify", object{"changesetId": p.changesetID, "command": t.check}, &verified)
	return verified.OK, verified.Text, err
}

// tally counts a task's events. A call is well formed if it names a tool and its arguments suit that tool.
func tally(events []agent.Event) score {
	s := score{tasks: 1}
	for _, e := range events {
		switch e.Type {
		case agent.EventUsage:
			s.steps++
			s.inputTokens += e.InputTokens
			s.outputTokens += e.OutputTokens
		case agent.EventToolResult:
			s.calls++
			if e.Kind != string(workspace.InvalidArgument) {
				s.wellFormed++
			}
		case agent.EventDone:
			s.status = string(e.Status)
		}
	}
	return s
}

// transcript renders events for reading, with each stream of deltas joined.
func transcript(events []agent.Event) string {
	var text strings.Builder
	var previous agent.EventType
	for _, e := range events {
		switch {
		case e.Type == agent.EventUsage || e.Type == agent.EventToolOutput:
			continue
		case e.Type != previous || e.Delta == "":
			fmt.Fprintf(&text, "\n\n== %s\n", strings.TrimSpace(fmt.Sprintf("%s %s%s%s", e.Type, e.Name, e.Kind, e.Status)))
		}
		text.WriteString(e.Delta + e.Text + e.Message + string(e.Arguments))
		previous = e.Type
	}
	return strings.TrimSpace(text.String())
}
