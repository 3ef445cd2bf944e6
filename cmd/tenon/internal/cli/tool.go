package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

type toolSpec struct{ Name, Description string }

var availableTools = listing[toolSpec]{
	method: "tenon/tool/list", field: "tools", header: []string{"TOOL", "WHAT IT DOES"},
	row: func(t toolSpec) []any {
		sentence, _, _ := strings.Cut(t.Description, ". ")
		return []any{t.Name, sentence}
	},
}

// toolCall is the flags of a command that makes one tool call.
type toolCall struct {
	*app
	changeset string
	asJSON    *bool
	apply     bool
}

func (a *app) newToolCall(command *cobra.Command) *toolCall {
	c := &toolCall{app: a, asJSON: jsonFlag(command)}
	command.Flags().StringVar(&c.changeset, "changeset", "", "work on the staged text of the changeset with this `id`")
	return c
}

func (c *toolCall) run(ctx context.Context, s *session.Session, name string, arguments any) error {
	params := session.Object{"name": name, "arguments": arguments}
	if *c.asJSON {
		params["omit"] = []api.Part{} // scripts get the whole changeset
	}
	if c.changeset != "" {
		params["changesetId"] = c.changeset
	}
	raw, err := session.Request[json.RawMessage](ctx, s, "tenon/tool/call", params)
	if err != nil {
		return err
	}
	var result api.Result
	if err := json.Unmarshal(raw, &result); err != nil {
		return err
	}
	if *c.asJSON {
		if err = printJSON(c.term.Out, raw); !result.OK {
			err = session.ErrReported
		}
	} else {
		err = s.Report(result, c.term.Out)
	}
	staged := result.Changeset
	switch {
	case staged == nil || staged.HunkCount() == 0:
	case c.apply && err == nil:
		return s.Act(ctx, "apply", staged.ID, session.Object{"revision": staged.Revision})
	case !*c.asJSON:
		c.term.Err.Linef(terminal.Plain, "Staged, not applied. To review it: tenon review %s", staged.ID)
	}
	return err
}

func (a *app) toolCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tool [NAME [JSON]]",
		Short: "Call one tool by hand, or list the tools",
		Example: `  tenon tool str_replace '{"path": "a.go", "old_str": "foo()", "new_str": "bar()"}'` + "\n" +
			`  tenon tool bash - --changeset ID <<< '{"command": "go test ./..."}'`,
		Args: cobra.MaximumNArgs(2),
	}
	call := a.newToolCall(command)
	command.Flags().BoolVar(&call.apply, "apply", false, "apply what the call stages")
	a.addYesFlag(command)
	command.RunE = a.connected(func(ctx context.Context, s *session.Session, args []string) error {
		if len(args) == 0 {
			return availableTools.print(ctx, s, a.term, *call.asJSON)
		}
		arguments, err := readArguments(args[1:])
		if err != nil {
			return err
		}
		return call.run(ctx, s, args[0], arguments)
	})
	return command
}

// readArguments takes JSON from the command line, or from standard input for "-".
func readArguments(args []string) (arguments json.RawMessage, err error) {
	text := []byte("{}")
	if len(args) > 0 {
		text = []byte(args[0])
	}
	if string(text) == "-" {
		if text, err = io.ReadAll(os.Stdin); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal(text, &arguments); err != nil {
		return nil, fmt.Errorf(`the arguments are not JSON (%w); write them like '{"path": "main.go"}'`, err)
	}
	return arguments, nil
}

// lookCommand is a shorthand for one tool. Its positional arguments and the flags that define adds
// become the tool's arguments, with _ for -.
func (a *app) lookCommand(use, short string, positional []string, define func(*pflag.FlagSet)) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.RangeArgs(1, len(positional))}
	call, options := a.newToolCall(command), pflag.NewFlagSet(use, pflag.ContinueOnError)
	define(options)
	command.Flags().AddFlagSet(options)
	command.RunE = a.connected(func(ctx context.Context, s *session.Session, args []string) error {
		arguments := session.Object{}
		for i, value := range args {
			arguments[positional[i]] = value
		}
		options.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				arguments[strings.ReplaceAll(flag.Name, "-", "_")] = flagValue(flag)
			}
		})
		return call.run(ctx, s, command.Name(), arguments)
	})
	return command
}

func flagValue(flag *pflag.Flag) any {
	if flag.Value.Type() == "string" {
		return flag.Value.String()
	}
	return json.RawMessage(flag.Value.String()) // numbers and booleans print as JSON
}

func (a *app) grepCommand() *cobra.Command {
	const short = "Search the project; each hit names its symbol"
	return a.lookCommand("grep PATTERN [PATH]", short, []string{"pattern", "path"}, func(flags *pflag.FlagSet) {
		flags.StringP("glob", "g", "", "only files that match, such as '*.go'")
		flags.BoolP("literal", "F", false, "take the pattern as plain text, not RE2")
		flags.BoolP("case-insensitive", "i", false, "ignore case")
		flags.String("role", "", "only hits that are a definition, reference, comment or string")
		flags.Int("context", 0, "lines to show around each hit")
		flags.IntP("max-results", "m", 50, "the most lines to list")
	})
}

func (a *app) viewCommand() *cobra.Command {
	const short = "Print a file's lines, or one symbol"
	return a.lookCommand("view PATH [SYMBOL]", short, []string{"path", "symbol"}, func(flags *pflag.FlagSet) {
		flags.Int("start-line", 0, "the first line, counted from 1")
		flags.Int("end-line", 0, "the last line")
		flags.String("symbol", "", "a `name`, or Outer.name")
		flags.Int("around", 0, "the symbol that encloses this `line`")
		flags.String("anchor", "", "an anchor from an earlier view")
	})
}

func (a *app) outlineCommand() *cobra.Command {
	return a.lookCommand("outline PATH", "List a file's symbols", []string{"path"}, func(*pflag.FlagSet) {})
}
