package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/paths"
	"tenon/internal/policy"
	"tenon/lsp"
)

// selfTest plays the main path on a scratch project.
type selfTest struct {
	*session.Session
	root, outside string
	changesetID   string
}

// SelfTest prints a report for a bug report. It uses the person's choice of shadow, and no model.
func SelfTest(ctx context.Context, term *terminal.Terminal, version string) error {
	scratch, err := os.MkdirTemp("", "tenon-self-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// Not in the temp folder, which a shadow may replace or leave writable.
	outside, err := os.MkdirTemp(os.Getenv("HOME"), ".tenon-self-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(outside)
	t := &selfTest{root: filepath.Join(scratch, "project"), outside: outside}
	if err := errors.Join(
		os.Mkdir(t.root, 0o755), os.WriteFile(filepath.Join(t.root, "a.txt"), []byte("old\n"), 0o644),
		os.WriteFile(filepath.Join(t.root, ".env"), []byte("KEY=made-up-value\n"), 0o600),
		os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state")),
	); err != nil {
		return err
	}
	t.Session, err = session.Open(ctx, term, session.Options{
		Dir: t.root, Version: version, Yes: true, Approve: func(context.Context, lsp.Approval) string { return "deny" },
		Settings: session.Object{"task": session.Object{"check": "grep -q new a.txt", "format": ""}},
	})
	if err != nil {
		return err
	}
	defer t.Close()
	return t.report(ctx, term.Out, version)
}

func (t *selfTest) report(ctx context.Context, out *terminal.Stream, version string) (failure error) {
	status, err := session.Request[api.Status](ctx, t.Session, "tenon/status", nil)
	if err != nil {
		return err
	}
	out.Linef(terminal.Bold, "tenon %s, %s/%s, %s shadow", version, runtime.GOOS, runtime.GOARCH, status.Shadow)
	if status.ShadowReason != "" {
		out.Linef(terminal.Plain, "%s", status.ShadowReason)
	}
	for _, step := range []struct {
		name     string
		run      func(context.Context) error
		confines bool // a copy may fail such a step, and then asks before commands
	}{
		{name: "An edit is staged", run: t.stage},
		{name: "A command sees it, and its writes are staged", run: t.command},
		{name: "The check passes", run: t.verdict},
		{name: "An apply changes the files", run: func(ctx context.Context) error {
			return t.decide(ctx, "apply", "new\n")
		}},
		{name: "An undo puts them back", run: func(ctx context.Context) error {
			return t.decide(ctx, "undo", "old\n")
		}},
		{"A command can't write outside", t.writeOutside, true},
		{"A command can't read a private file", t.readPrivate, true},
		{"A command can't connect to this machine", t.connect, true},
	} {
		began := time.Now()
		switch err := step.run(ctx); {
		case err == nil:
			out.Linef(terminal.Green, "✓ %s (%v)", step.name, time.Since(began).Round(time.Millisecond))
		case step.confines && status.Shadow == "copy":
			out.Linef(terminal.Yellow, "! %s: not so in this copy: %v", step.name, err)
		default:
			out.Linef(terminal.Red, "✗ %s: %v", step.name, err)
			failure = session.ErrReported
		}
	}
	return failure
}

func (t *selfTest) call(ctx context.Context, name string, arguments session.Object) (api.Result, error) {
	encoded, _ := json.Marshal(arguments) // strings always marshal
	call := api.ToolCall{Name: &name, Arguments: encoded, ChangesetID: t.changesetID}
	result, err := session.Request[api.Result](ctx, t.Session, "tenon/tool/call", call)
	if err == nil && !result.OK {
		err = errors.New(result.Text)
	}
	return result, err
}

func (t *selfTest) wantOnDisk(want string) error {
	if got, _ := os.ReadFile(filepath.Join(t.root, "a.txt")); string(got) != want {
		return fmt.Errorf("a.txt holds %q, not %q", got, want)
	}
	return nil
}

func (t *selfTest) stage(ctx context.Context) error {
	result, err := t.call(ctx, "str_replace", session.Object{"path": "a.txt", "old_str": "old", "new_str": "new"})
	if err != nil {
		return err
	}
	t.changesetID = result.Changeset.ID
	return t.wantOnDisk("old\n")
}

func (t *selfTest) command(ctx context.Context) error {
	result, err := t.call(ctx, "bash", session.Object{"command": "cp a.txt b.txt"})
	if err != nil {
		return err
	}
	onDisk := paths.Exists(filepath.Join(t.root, "b.txt"))
	if result.Changeset == nil || strings.Count(result.Changeset.Diff, "+new") != 2 || onDisk {
		return errors.New("its copy of a.txt was not staged, or is on the disk")
	}
	return nil
}

func (t *selfTest) verdict(ctx context.Context) error {
	result, err := t.Do(ctx, "verify", t.changesetID, nil)
	if err == nil && (result.Changeset == nil || result.Changeset.Evidence.Outcome != api.OutcomePassed) {
		return errors.New(result.Text)
	}
	return err
}

func (t *selfTest) decide(ctx context.Context, action, want string) error {
	result, err := t.Do(ctx, action, t.changesetID, nil)
	if err == nil && !result.OK {
		err = errors.New(result.Text)
	}
	return errors.Join(err, t.wantOnDisk(want))
}

// refused runs a line that must fail. The line around it succeeds, so that no grant is offered.
func (t *selfTest) refused(ctx context.Context, line string) error {
	result, err := t.call(ctx, "bash", session.Object{"command": "(" + line + ") 2>/dev/null; echo status=$?"})
	if err == nil && strings.Contains(result.Text, "status=0") {
		return errors.New("it could")
	}
	return err
}

func (t *selfTest) writeOutside(ctx context.Context) error {
	target := filepath.Join(t.outside, "written")
	_, err := t.call(ctx, "bash", session.Object{"command": "touch " + policy.Quote(target) + " 2>/dev/null; true"})
	if paths.Exists(target) {
		return errors.New("it could")
	}
	return err
}

func (t *selfTest) readPrivate(ctx context.Context) error {
	// Through a link, since a copy rewrites the project's real path where a command spells it.
	link := filepath.Join(t.outside, "link")
	if err := os.Symlink(filepath.Join(t.root, ".env"), link); err != nil {
		return err
	}
	return t.refused(ctx, "grep -q KEY .env || grep -q KEY "+policy.Quote(link))
}

func (t *selfTest) connect(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	return t.refused(ctx, fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port))
}
