// Package setup gets a new user going: a first settings file, and a check of the whole installation.
package setup

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
)

type doctor struct {
	out      *terminal.Stream
	problems []string
}

// Doctor reports on the settings, the model, the tests, the shadow and Tenon's folders.
// It fails if anything needs mending.
func Doctor(ctx context.Context, term *terminal.Terminal, options session.Options) error {
	options.Warn = nil // the report has each warning in its place
	s, err := session.Open(ctx, term, options)
	if err != nil {
		return err
	}
	defer s.Close()
	settings, err := session.Request[api.SettingsReport](ctx, s, "tenon/settings", nil)
	if err != nil {
		return err
	}
	status, err := session.Request[api.Status](ctx, s, "tenon/status", nil)
	if err != nil {
		return err
	}
	d := &doctor{out: term.Out}
	d.out.Linef(terminal.Plain, "tenon %s in %s", options.Version, status.Root)
	d.settings(settings)
	d.model(ctx, s)
	d.check(settings.Check)
	d.shadow(status)
	d.commands(ctx, s)
	d.servers(settings, status.Root)
	d.folders(status)
	if len(d.problems) > 0 {
		d.out.Linef(terminal.Red, "\n%s to mend, marked ✗.", words.Count(len(d.problems), "problem"))
		return session.ErrReported
	}
	d.out.Linef(terminal.Green, "\nNothing to mend.")
	return nil
}

func (d *doctor) section(title string) {
	d.out.Linef(terminal.Bold, "\n%s", title)
}

func (d *doctor) fail(problems ...string) {
	for _, problem := range problems {
		if !slices.Contains(d.problems, problem) {
			d.problems = append(d.problems, problem)
			d.out.Linef(terminal.Red, "  ✗ %s", problem)
		}
	}
}

func (d *doctor) settings(report api.SettingsReport) {
	d.section("Settings (" + report.File + ")")
	table, unset := tabwriter.NewWriter(d.out, 0, 0, 2, ' ', 0), 0
	for _, setting := range report.Settings {
		if setting.Source == "default" {
			unset++
		} else {
			fmt.Fprintf(table, "  %s\t%s\tfrom %s\n", setting.Key, asJSON(setting.Value), setting.Source)
		}
	}
	table.Flush()
	d.out.Linef(terminal.Dim, "  %s at the default", words.Count(unset, "setting"))
	d.fail(report.Problems...)
}

func (d *doctor) model(ctx context.Context, s *session.Session) {
	d.section("Model")
	switch result, err := session.Request[api.Result](ctx, s, "tenon/model/test", nil); {
	case err != nil:
		d.fail(err.Error())
	case session.FailedWith(result, "not_found"):
		d.out.Linef(terminal.Yellow,
			"  ! None is set, so only plans and tools work. Run `tenon init`, "+
				"or set ANTHROPIC_API_KEY or OPENAI_API_KEY.")
	case !result.OK:
		d.fail(result.Text)
	default:
		d.out.Linef(terminal.Green, "  ✓ %s", result.Text)
	}
}

func (d *doctor) check(command string) {
	d.section("Tests")
	if command == "" {
		d.out.Linef(terminal.Yellow, "  ! No test command is known. Set task.check in .tenon.toml.")
		return
	}
	d.out.Linef(terminal.Plain, "  • %s", command)
	d.out.Linef(terminal.Dim, "    Each change is judged by this. To use another, set task.check in .tenon.toml.")
}

func (d *doctor) shadow(status api.Status) {
	d.section("Shadow")
	switch status.Shadow {
	case "overlay":
		d.out.Linef(terminal.Green, "  ✓ overlay: commands run at the project's real path, and need no approval")
	case "copy":
		d.out.Linef(terminal.Yellow,
			"  ! copy: commands run in a private copy, and most ask first unless it is confined")
	default:
		d.out.Linef(terminal.Plain, "  • %s", status.Shadow)
	}
	if status.ShadowReason != "" {
		d.out.Linef(terminal.Plain, "    %s", status.ShadowReason)
	}
}

// commands lists the saved commands and the skills, and says why any file of theirs is not used.
func (d *doctor) commands(ctx context.Context, s *session.Session) {
	list, err := session.Request[api.CommandList](ctx, s, "tenon/command/list", nil)
	if err == nil && len(list.Commands)+len(list.Skills)+len(list.Ignored) == 0 {
		return
	}
	d.section("Commands and skills")
	if err != nil {
		d.fail(err.Error())
	}
	table := tabwriter.NewWriter(d.out, 0, 0, 2, ' ', 0)
	for _, command := range list.Commands {
		fmt.Fprintf(table, "  command\t/%s\tfrom %s\n", command.Name, command.Source)
	}
	for _, skill := range list.Skills {
		fmt.Fprintf(table, "  skill\t%s\tfrom %s\n", skill.Name, skill.Source)
	}
	table.Flush()
	for _, reason := range list.Ignored {
		d.out.Linef(terminal.Yellow, "  ! %s", reason)
	}
}

func (d *doctor) folders(status api.Status) {
	d.section("Folders")
	d.out.Linef(terminal.Plain, "  state  %s\n  index  %s", status.StateDir, status.Index.Dir)
	d.fail(status.Problems...)
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it was decoded from JSON
	return strings.TrimSpace(text.String())
}
