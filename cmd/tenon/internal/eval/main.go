// Command eval scores the configured model on small coding tasks, each with a check that the model can't see.
// It prints the tasks solved, well-formed calls, steps and tokens. `make eval` leaves each transcript in dist/eval.
//
// The result in docs/models.md, 27 steps in 11 minutes, is from SmolLM2-135M-Instruct at Q8_0 on llama.cpp b9222:
//
//	llama-server -m smol-q8.gguf --host 127.0.0.1 --port 8080 -t 1 -tb 1 -c 8192 -np 1 --jinja \
//	  -fa off -ctk f32 -ctv f32 --seed 1
//	make eval EVAL='-provider openai -base-url http://127.0.0.1:8080/v1 -model SmolLM2-135M-Instruct
//	  -steps 4 -output-tokens 200 -timeout 2m'
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"time"

	"tenon/tools"
)

// options are the command's flags.
type options struct {
	provider, model, baseURL           string
	steps, contextTokens, outputTokens int
	timeout                            time.Duration
	only, transcripts                  string
}

func main() {
	tools.Reexec()
	var o options
	flag.StringVar(&o.provider, "provider", "", "model.provider, if not the configured one")
	flag.StringVar(&o.model, "model", "", "model.name")
	flag.StringVar(&o.baseURL, "base-url", "", "model.baseUrl")
	flag.IntVar(&o.contextTokens, "context-tokens", 0, "model.contextTokens")
	flag.IntVar(&o.outputTokens, "output-tokens", 0, "model.maxOutputTokens")
	flag.IntVar(&o.steps, "steps", 30, "the most model calls for a task")
	flag.DurationVar(&o.timeout, "timeout", 10*time.Minute, "the most time for a task")
	flag.StringVar(&o.only, "run", "", "run only the tasks whose names match this `regexp`")
	flag.StringVar(&o.transcripts, "transcripts", "dist/eval", "the `folder` for each task's events and diff")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := evaluate(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func (o options) settings() object {
	model := object{}
	for key, value := range (object{
		"provider": o.provider, "name": o.model, "baseUrl": o.baseURL,
		"contextTokens": o.contextTokens, "maxOutputTokens": o.outputTokens,
	}) {
		if value != "" && value != 0 {
			model[key] = value
		}
	}
	return object{"model": model, "task": object{"maxSteps": o.steps}}
}

const row = "%-22s %-8s %-10s %11s %6d %10d %10d %8v\n"

// evaluate prints a row as each task ends. A task that isn't solved is a result, not an error.
func evaluate(ctx context.Context, o options, out io.Writer) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	tasks, err := loadTasks(only)
	if err != nil {
		return err
	}
	state, err := os.MkdirTemp("", "tenon-eval-state-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(state)
	if err := errors.Join(os.Setenv("XDG_STATE_HOME", state), os.MkdirAll(o.transcripts, 0o755)); err != nil {
		return err
	}

	fmt.Fprintf(out, "%-22s %-8s %-10s %11s %6s %10s %10s %8s\n", "task", "solved", "status", "well-formed", "steps", "tokens in", "tokens out", "time")
	var total score
	for _, t := range tasks {
		s, err := attempt(ctx, t, o)
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		s.print(out, t.name)
		total.add(s)
	}
	total.print(out, "total")
	fmt.Fprintf(out, "\nModel: %s. At most %d steps and %v a task. Transcripts are in %s.\n", total.model, o.steps, o.timeout, o.transcripts)
	return nil
}

// score is the outcome of one task, or the sum of several.
type score struct {
	model, status             string
	tasks, solved             int
	calls, wellFormed, steps  int
	inputTokens, outputTokens int
	took                      time.Duration
}

func (s *score) add(other score) {
	s.model = other.model
	s.tasks += other.tasks
	s.solved += other.solved
	s.calls += other.calls
	s.wellFormed += other.wellFormed
	s.steps += other.steps
	s.inputTokens += other.inputTokens
	s.outputTokens += other.outputTokens
	s.took += other.took
}

func (s score) print(out io.Writer, name string) {
	fmt.Fprintf(out, row, name, fmt.Sprintf("%d/%d", s.solved, s.tasks), s.status, fmt.Sprintf("%d/%d", s.wellFormed, s.calls),
		s.steps, s.inputTokens, s.outputTokens, s.took.Round(time.Second))
}
