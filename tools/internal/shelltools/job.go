package shelltools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tenon/internal/runner/output"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

type jobArgs struct {
	ID     string `json:"id" jsonschema:"The id that bash gave."`
	Action string `json:"action" enum:"output,stop"`
	Stream string `json:"stream,omitempty" enum:"stdout,stderr" jsonschema:"The stream that offset is in. Default: stdout."`
	Offset *int   `json:"offset,omitempty" jsonschema:"Read from this byte on, rather than the head and tail."`
}

type jobData struct {
	Running   bool   `json:"running"`
	ExitCode  *int   `json:"exitCode,omitempty"`
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	Truncated bool   `json:"truncated"`
	// NextOffset is where the page after this one starts.
	NextOffset *int `json:"nextOffset,omitempty"`
}

func (s *Shell) jobTool() tool.Tool {
	return tool.Define("job", "Read all the output so far of a background command, or stop it. Also reads the part "+
		"that was cut from a bash result.", tool.Runs, s.job)
}

func (s *Shell) job(ctx context.Context, _ *tool.Request, args jobArgs) tool.Result {
	j := s.jobs.find(args.ID)
	if j == nil {
		return tool.Failf(workspace.NotFound, "There is no job %.40q. Jobs end with the server, and only the last %d "+
			"that have ended are remembered. Running now: %s.",
			args.ID, keptOutputs, cmp.Or(strings.Join(s.jobs.running(), ", "), "none"))
	}
	if args.Action == "stop" {
		j.stop()
		select {
		case <-j.ended:
		case <-ctx.Done():
			return tool.Fail(fmt.Errorf("waiting for %s to stop: %w", j.id, ctx.Err()))
		}
	}
	return j.describe(args)
}

func (j *job) describe(args jobArgs) tool.Result {
	data, state := jobData{Running: j.isRunning()}, j.id+" is running."
	var all printed
	if data.Running {
		all = j.logs.read(false)
	} else {
		all, data.ExitCode = j.printed, new(j.status())
		state = paragraphs(fmt.Sprintf("%s has ended, with exit code %d.", j.id, j.status()),
			strings.Join(j.notes, "\n"))
	}
	if args.Offset == nil {
		shown := all.excerpt(j.id)
		data.Stdout, data.Stderr, data.Truncated = shown.stdout, shown.stderr, !all.fits()
		return tool.Result{Text: paragraphs(state, shown.String()), Data: data}
	}
	stream, text, page := "stdout", all.stdout, &data.Stdout
	if args.Stream == "stderr" {
		stream, text, page = args.Stream, all.stderr, &data.Stderr
	}
	if *args.Offset < 0 || *args.Offset > len(text) {
		return tool.Failf(workspace.InvalidArgument,
			"offset %d is outside the %s of %s, which has %d bytes. Give one from 0 to that.",
			*args.Offset, stream, j.id, len(text))
	}
	rest := text[*args.Offset:]
	*page = output.Head(rest, shownBytes)
	data.NextOffset, data.Truncated = new(*args.Offset+len(*page)), len(*page) < len(rest)
	more := ""
	if data.Truncated {
		more = fmt.Sprintf("[%d bytes more. %s]", len(rest)-len(*page), howToRead(j.id, stream, *data.NextOffset))
	}
	*page = strings.ToValidUTF8(*page, "") // the offset may be inside a character
	return tool.Result{Text: paragraphs(state, *page, more), Data: data}
}
