package shelltools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/runner"
	"tenon/internal/runner/output"
	"tenon/internal/shadowrun"
	"tenon/internal/verdict/report"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	// shownBytes is how much output a result shows, of both streams together.
	shownBytes = 40 << 10
)

// ran is a command that has ended.
type ran struct {
	exit      runner.Exit
	printed   printed
	report    report.Report
	transient bool
}

func (r ran) status() int {
	return shadowrun.Status(r.exit)
}

func (r ran) kind() workspace.Kind {
	switch {
	case r.exit.TimedOut:
		return workspace.Timeout
	case r.exit.Cancelled:
		return workspace.Cancelled
	case r.status() != 0:
		return workspace.Failed
	}
	return ""
}

type runData struct {
	ExitCode  int    `json:"exitCode"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	Truncated bool   `json:"truncated"`
	Where     string `json:"where"`
	// OutputID is for reading what was cut, with job.
	OutputID string `json:"outputId,omitempty"`
}

func (c *command) result(r ran, notes notes) tool.Result {
	data := runData{ExitCode: r.status(), Where: c.where(), Truncated: !r.printed.fits()}
	if data.Truncated {
		data.OutputID = c.jobs.remember(r)
	}
	shown := r.printed.excerpt(data.OutputID)
	data.Stdout, data.Stderr = shown.stdout, shown.stderr
	if r.exit.Orphans {
		notes = notes.add("The command left processes running, which were ended. Start a server with background: true.")
	}
	headline := cmp.Or(c.interruption(r.exit), fmt.Sprintf("Exit code %d", data.ExitCode))
	opening := paragraphs(fmt.Sprintf("%s (%s).", headline, c.place()), strings.Join(notes, "\n"))
	result := tool.Result{Kind: r.kind(), Retryable: r.exit.TimedOut || r.transient, Data: data, Changeset: c.Changeset}
	result.Text = paragraphs(opening, r.report.String(), shown.String())
	if brief := c.brief(r, data.OutputID); brief != "" {
		result.Brief = paragraphs(opening, brief)
	}
	return result
}

// brief is what a model reads of a test run, or "" for another command. The output is kept under outputID, if
// it has one already.
func (c *command) brief(r ran, outputID string) string {
	run := report.Run{Command: c.Spelling(), Output: r.printed.both(), ExitCode: r.status(),
		Interrupted: !r.exit.Finished()}
	brief, shortened := r.report.Brief(run)
	if !shortened {
		return brief
	}
	if outputID == "" {
		outputID = c.jobs.remember(r)
	}
	return paragraphs(brief, fmt.Sprintf(`[All %d bytes: job {"id": %q, "action": "output"}]`, len(run.Output),
		outputID))
}

// failure is the result of a command that Tenon couldn't see through.
func (c *command) failure(err error) tool.Result {
	result := tool.Fail(err)
	result.Changeset = c.Changeset
	return result
}

func (c *command) place() string {
	switch {
	case c.isLive:
		return "live"
	case c.Network:
		return c.where() + " shadow, with the network"
	}
	return c.where() + " shadow"
}

// interruption says what ended a command that didn't come to its own end, or is "".
func (c *command) interruption(exit runner.Exit) string {
	switch {
	case exit.TimedOut && c.isVerification:
		return fmt.Sprintf("Timed out after %g s", c.Timeout.Seconds())
	case exit.TimedOut:
		return fmt.Sprintf("Timed out after %g s; raise timeout_s, or start a server with background: true",
			c.Timeout.Seconds())
	case exit.Cancelled:
		return "Cancelled"
	case exit.Limit != "":
		return "Stopped at the limit shell.limits." + exit.Limit + ", which only the person can raise"
	}
	return ""
}

func paragraphs(parts ...string) string {
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, "\n")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// printed is a command's output.
type printed struct {
	stdout, stderr string
}

func (p printed) both() string {
	return shadowrun.Both(p.stdout, p.stderr)
}

func (p printed) fits() bool {
	return len(p.stdout)+len(p.stderr) <= shownBytes
}

// excerpt cuts the middle out of what doesn't fit. One stream may use the room that the other leaves.
func (p printed) excerpt(jobID string) printed {
	cut := func(stream, text, other string) string {
		room := max(shownBytes/2, shownBytes-len(other))
		if len(text) <= room {
			return text
		}
		head, tail := output.Head(text, room/3), output.Tail(text, room-room/3)
		return fmt.Sprintf("%s\n[%d bytes cut. %s]\n%s", strings.TrimSuffix(head, "\n"), len(text)-len(head)-len(tail),
			howToRead(jobID, stream, len(head)), tail)
	}
	return printed{cut("stdout", p.stdout, p.stderr), cut("stderr", p.stderr, p.stdout)}
}

func howToRead(jobID, stream string, offset int) string {
	return fmt.Sprintf(`Read on with job {"id": %q, "action": "output", "stream": %q, "offset": %d}`, jobID, stream,
		offset)
}

func (p printed) String() string {
	if p.stderr == "" {
		return p.stdout
	}
	return paragraphs(p.stdout, "stderr:\n"+p.stderr)
}

// notes are the lines of a result that Tenon adds to a command's own output.
type notes []string

// add skips a line that is empty or there already.
func (n notes) add(lines ...string) notes {
	for _, line := range lines {
		if line != "" && !slices.Contains(n, line) {
			n = append(n, line)
		}
	}
	return n
}
