package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/agent"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/plaintext"
	"tenon/lsp"
)

// maxInputRead only keeps an endless input from filling memory. The server has the real limits, which are lower.
const maxInputRead = 64 << 20

// startFlags say which task a prompt goes to, and in which mode.
type startFlags struct {
	resume, mode string
	latest       bool
}

func (f *startFlags) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVarP(&f.latest, "continue", "c", false, "go on with the latest task")
	flags.StringVar(&f.resume, "resume", "", "go on with the task that has this `id`")
	flags.StringVar(&f.mode, "mode", "", "edit (the default), ask (change nothing) or plan (propose steps first)")
}

func (f *startFlags) check() error {
	switch {
	case !slices.Contains([]string{"", "edit", "ask", "plan"}, f.mode):
		return fmt.Errorf("--mode is edit, ask or plan, not %q", f.mode)
	case f.latest && f.resume != "":
		return errors.New("--continue takes the latest task and --resume names one; give only one of them")
	}
	return nil
}

func (f *startFlags) goesOn() bool { return f.latest || f.resume != "" }

type taskFlags struct {
	startFlags
	ending
	plan   string
	attach []string
	json   bool
}

func (a *app) taskCommand() *cobra.Command {
	var f taskFlags
	command := &cobra.Command{
		Use:   "task {PROMPT | - | --plan FILE | --continue [PROMPT] | --resume ID [PROMPT]}",
		Short: "Have the agent do something, then review its diff",
		Long: "Run a task. Progress goes to standard error and the diff to standard output, and then Tenon asks\n" +
			"whether to apply it. With no terminal, nothing changes unless you pass --apply.\n\n" +
			"The exit status is 0 if the task completed and no current test failed.",
		Example: `  tenon task "Fix the failing test in ./parser"` + "\n" +
			`  tenon task --mode ask "Where are retries configured?"` + "\n" +
			`  make 2>&1 | tenon task --attach - "Fix the build"` + "\n" +
			"  tenon task --plan steps.json --yes > change.diff",
		Args: func(_ *cobra.Command, args []string) error { return f.check(prompt(args)) },
		PreRun: func(command *cobra.Command, _ []string) {
			if f.goesOn() {
				a.findWork(command, nil)
			}
		},
		RunE: a.sharing(lsp.StartOrJoin, func(ctx context.Context, s *session.Session, args []string) error {
			return a.runTask(ctx, s, &f, prompt(args))
		}),
	}
	flags := command.Flags()
	f.startFlags.addFlags(command)
	flags.StringVar(&f.plan, "plan", "", "run the steps in a plan `file` (- for standard input), with no model")
	flags.StringArrayVar(&f.attach, "attach", nil, "send a `file` or image with the prompt (- for standard input)")
	flags.BoolVar(&f.json, "json", false, "print each event as a line of JSON, and then the result")
	f.ending.addFlags(command)
	a.addYesFlag(command)
	a.addModelFlags(command)
	return command
}

func prompt(args []string) string {
	return strings.TrimSpace(strings.Join(args, " "))
}

// inputUses counts the arguments that read standard input.
func (f *taskFlags) inputUses(prompt string) int {
	sources := append([]string{prompt, f.plan}, f.attach...)
	return len(slices.DeleteFunc(sources, func(source string) bool { return source != "-" && source != "/dev/stdin" }))
}

func (f *taskFlags) check(prompt string) error {
	switch {
	case f.plan != "" && (prompt != "" || f.goesOn() || len(f.attach) > 0):
		return errors.New("--plan takes neither a prompt nor --resume, --continue or --attach")
	case f.plan == "" && !f.goesOn() && prompt == "" && terminal.HasPipedInput() && f.inputUses("") == 0:
		return errors.New("say what to do, or give --plan FILE; to take the prompt from standard input, give -")
	case f.plan == "" && !f.goesOn() && prompt == "":
		return errors.New("say what to do, or give --plan FILE")
	case f.inputUses(prompt) > 1:
		return errors.New("standard input can be read only once; give - in one place")
	}
	return f.startFlags.check()
}

func (a *app) runTask(ctx context.Context, s *session.Session, f *taskFlags, prompt string) error {
	s.JSON = f.json
	// The writer of a pipe may be slower to start than Tenon is, so look again after the turn.
	unread := f.inputUses(prompt) == 0
	hint := func() {
		if unread && terminal.HasPipedInput() {
			unread = false
			a.term.Err.Linef(terminal.Yellow, "Standard input is not read. To send it with the prompt, add --attach -")
		}
	}
	hint()
	turn, err := a.firstTurn(ctx, s, f, prompt)
	hint()
	for err == nil {
		var reply string
		if reply, err = a.conclude(ctx, s, turn, f.ending); reply == "" {
			break
		}
		turn, err = s.Resume(ctx, api.SendParams{TaskID: turn.TaskID, Prompt: reply})
	}
	return err
}

func (a *app) firstTurn(ctx context.Context, s *session.Session, f *taskFlags, prompt string) (session.Turn, error) {
	mode := api.Mode(f.mode)
	if f.plan != "" {
		steps, err := readPlan(f.plan)
		if err != nil {
			return session.Turn{}, fmt.Errorf("%s: %w", f.plan, err)
		}
		return s.Start(ctx, session.Object{"plan": steps, "mode": mode})
	}
	attached, err := readAttachments(f.attach)
	if err != nil {
		return session.Turn{}, err
	}
	if f.inputUses(prompt) > 0 {
		a.term.UseKeyboard()
	}
	if prompt == "-" {
		if prompt, err = readPrompt(); err != nil {
			return session.Turn{}, err
		}
	}
	if !f.goesOn() {
		return s.Start(ctx, session.Object{"prompt": prompt, "mode": mode, "context": attached})
	}
	id := f.resume
	if f.latest {
		if id, err = s.LatestTask(ctx); err != nil {
			return session.Turn{}, err
		}
	}
	prompt = cmp.Or(prompt, "Go on with the task.")
	return s.Resume(ctx, api.SendParams{TaskID: id, Prompt: prompt, Mode: mode, Model: a.model, Context: attached})
}

func readPrompt() (string, error) {
	content, err := io.ReadAll(io.LimitReader(os.Stdin, maxInputRead+1))
	text, isText := plaintext.Decode(content)
	switch prompt := strings.TrimSpace(text); {
	case err != nil:
		return "", fmt.Errorf("reading the prompt from standard input: %w", err)
	case len(content) > maxInputRead:
		return "", fmt.Errorf("the prompt on standard input is larger than %d MiB", maxInputRead>>20)
	case !isText:
		return "", errors.New("standard input is not text, so it can't be the prompt; to send an image, use --attach -")
	case prompt == "":
		return "", errors.New("standard input is empty, so there is no prompt")
	default:
		return prompt, nil
	}
}

func readAttachments(paths []string) ([]api.Location, error) {
	attached := make([]api.Location, len(paths))
	for i, path := range paths {
		var err error
		if path == "-" {
			attached[i], err = session.AttachContent("standard input", os.Stdin)
		} else {
			attached[i], err = session.AttachFile(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return attached, nil
}

func readPlan(path string) ([]agent.Step, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
	}
	content, err := io.ReadAll(io.LimitReader(file, maxInputRead))
	if err != nil {
		return nil, err
	}
	return agent.ParsePlan(content)
}
