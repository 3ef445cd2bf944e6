// Package demo shows the whole path, from a failing test to an applied diff, on a scratch project.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/txtar"

	"tenon/agent"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
	"tenon/lsp"
)

//go:embed project.txtar
var archive []byte

const (
	planFile    = "plan.json"
	testCommand = "go test ./..."
	prompt      = "TestSharesAddUpToTheTotal fails. Fix the bug without changing that test, and add a test."
)

type demo struct {
	*session.Session
	out      *terminal.Stream
	root     string
	files    map[string]string // the project as it was written
	plan     []agent.Step
	chosen   bool // a model was named on the command line
	chapters int
}

// Run plays the demo with the configured model, or with a plan if there is none. It needs no input.
func Run(ctx context.Context, term *terminal.Terminal, version string, model session.Object) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the demo runs a Go project's tests, and `go` is not on PATH; install Go and run it again")
	}
	scratch, err := os.MkdirTemp("", "tenon-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	d := &demo{out: term.Out, root: filepath.Join(scratch, "bill"), files: map[string]string{}, chosen: len(model) > 0}
	// The scratch project's changesets and history go when it does.
	if err := errors.Join(d.unpack(), os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state"))); err != nil {
		return err
	}
	d.Session, err = session.Open(ctx, &terminal.Terminal{Out: term.Out, Err: term.Out}, session.Options{
		Dir: d.root, Version: version, Approve: approveOnlyThePlan,
		Settings: session.Object{
			"model": model,
			"task":  session.Object{"check": testCommand},
			"shell": session.Object{"allow": []string{"go test", "go vet", "go build", "gofmt"}},
		},
	})
	if err != nil {
		return err
	}
	defer d.Close()
	return d.play(ctx)
}

// approveOnlyThePlan keeps a model to the allowed commands, since nobody is there to judge any other.
func approveOnlyThePlan(_ context.Context, question lsp.Approval) string {
	if question.Kind == "plan" {
		return "once"
	}
	return "deny"
}

func (d *demo) unpack() (err error) {
	if err := os.Mkdir(d.root, 0o755); err != nil {
		return err
	}
	for _, file := range txtar.Parse(archive).Files {
		if file.Name == planFile {
			d.plan, err = agent.ParsePlan(file.Data)
		} else {
			d.files[file.Name] = string(file.Data)
			err = os.WriteFile(filepath.Join(d.root, file.Name), file.Data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) chapter(title string) {
	d.chapters++
	d.out.Linef(terminal.Bold, "\n%d. %s", d.chapters, title)
}

func (d *demo) play(ctx context.Context) error {
	d.out.Linef(terminal.Plain, "A small Go project with a real bug is in %s for the length of this demo.", d.root)
	d.chapter("Its test fails")
	if err := d.test(ctx, false); err != nil {
		return err
	}
	changeset, err := d.fix(ctx)
	if err != nil {
		return err
	}
	d.chapter("All that was in a shadow: the files on disk are unchanged")
	if err := d.compareDisk(); err != nil {
		return err
	}
	d.chapter("The diff and its evidence, for you to review")
	d.ShowDiff(changeset)
	d.chapter("Accepting it is what changes the disk")
	if err := d.Act(ctx, "apply", changeset.ID, session.Object{"revision": changeset.Revision}); err != nil {
		return err
	}
	if err := d.test(ctx, true); err != nil {
		return err
	}
	d.out.Linef(terminal.Plain,
		"\nNext: `tenon init` picks a model, and `tenon task \"PROMPT\"` puts it to work in your project.")
	return nil
}

func (d *demo) test(ctx context.Context, wantPass bool) error {
	d.out.Linef(terminal.Cyan, "> bash %s", testCommand)
	result, err := session.Request[api.Result](ctx, d.Session, "tenon/tool/call",
		session.Object{"name": "bash", "arguments": session.Object{"command": testCommand, "timeout_s": 600}})
	if err != nil {
		return err
	}
	d.out.Linef(terminal.Plain, "%s", result.Text)
	if result.OK != wantPass {
		return errors.New("the demo's test gave the wrong result; `tenon doctor` may say why")
	}
	return nil
}

func (d *demo) fix(ctx context.Context) (api.Changeset, error) {
	status, err := session.Request[api.Status](ctx, d.Session, "tenon/status", nil)
	if err != nil {
		return api.Changeset{}, err
	}
	task := session.Object{"prompt": prompt}
	if status.Model != "" || d.chosen {
		d.chapter("The configured model is asked: " + prompt)
	} else {
		d.chapter("A plan file finds the bug, fixes it, and adds and runs a test")
		d.out.Linef(terminal.Yellow,
			"No model was used: none is set up. The steps are written in advance, and really run.")
		task = session.Object{"plan": d.plan}
	}
	turn, err := d.Start(ctx, task)
	if err != nil {
		return api.Changeset{}, err
	}
	if _, isPlan := task["plan"]; isPlan && turn.Status == api.Completed { // a model's turn ends with this by itself
		d.chapter("Tenon runs the check itself in a clean shadow, and then the new test without the fix")
		result, err := d.Do(ctx, "verify", turn.ChangesetID, nil)
		if err != nil {
			return api.Changeset{}, err
		}
		d.out.Linef(terminal.Plain, "%s", session.Data[struct{ Evidence api.Evidence }](result).Evidence.Summary())
	}
	changeset, err := d.Changeset(ctx, turn.ChangesetID)
	if err == nil && (turn.Status != api.Completed || changeset.Tested != api.TestsPassed) {
		err = errors.New("the task did not end with a passing check, so there is nothing to accept; " +
			"`tenon doctor` checks the model and the shadow")
	}
	return changeset, err
}

func (d *demo) compareDisk() error {
	for name, original := range d.files {
		content, err := os.ReadFile(filepath.Join(d.root, name))
		if err != nil {
			return err
		}
		if string(content) != original {
			return fmt.Errorf("%s changed on disk before it was accepted, which is a fault in Tenon", name)
		}
	}
	d.out.Linef(terminal.Green, "Read back %s: each is byte for byte as it was.", words.Count(len(d.files), "file"))
	return nil
}
