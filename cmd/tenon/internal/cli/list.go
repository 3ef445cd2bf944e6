package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
)

// minTableWidth leaves the last column some room. In a narrower window the rows wrap.
const minTableWidth = 80

// listing is a request whose answer holds a list, and how to print that as a table.
type listing[Item any] struct {
	method, field string
	params        func() session.Object // optional
	empty         string
	header        []string
	row           func(Item) []any
	// personHeader and personRow, if set, are for a terminal. Scripts go on getting the columns that they know.
	personHeader []string
	personRow    func(Item) []any
}

func listCommand[Item any](a *app, use, short string, l listing[Item]) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, PreRun: a.findWork}
	asJSON := jsonFlag(command)
	command.RunE = a.connected(func(ctx context.Context, s *session.Session, _ []string) error {
		return l.print(ctx, s, a.term, *asJSON)
	})
	return command
}

func jsonFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print the server's answer as JSON")
}

func (l listing[Item]) print(ctx context.Context, s *session.Session, term *terminal.Terminal, asJSON bool) error {
	params := session.Object{}
	if l.params != nil {
		params = l.params()
	}
	answer, err := session.Request[map[string]json.RawMessage](ctx, s, l.method, params)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(term.Out, answer)
	}
	var problems []string
	if json.Unmarshal(answer["problems"], &problems) == nil && len(problems) > 0 {
		term.Err.Linef(terminal.Yellow, "%s", strings.Join(problems, "\n"))
	}
	var items []Item
	if err := json.Unmarshal(answer[l.field], &items); err != nil {
		return err
	}
	if len(items) == 0 {
		term.Err.Linef(terminal.Plain, "%s", l.empty)
		return nil
	}
	if l.personRow != nil && term.Out.IsTerminal() {
		l.header, l.row = l.personHeader, l.personRow
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(l.header, "\t"))
	for _, item := range items {
		var cells []string
		for _, cell := range l.row(item) {
			cells = append(cells, strings.Join(strings.Fields(fmt.Sprint(cell)), " "))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if l.personRow == nil || !term.Out.IsTerminal() {
		term.Out.Print(terminal.Plain, text.String())
		return nil
	}
	width, _ := term.Out.Size()
	style := terminal.Dim // of the header
	for row := range strings.Lines(text.String()) {
		term.Out.Show(style.Line(strings.TrimSuffix(row, "\n")).Cut(max(width, minTableWidth)))
		style = terminal.Plain
	}
	return nil
}

func printJSON(out *terminal.Stream, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
