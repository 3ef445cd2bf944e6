package session

import (
	"context"
	"maps"

	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
)

const installSeconds = 600

// Do sends tenon/changeset/ACTION. More, which may be nil, holds its other params.
func (s *Session) Do(ctx context.Context, action, id string, more Object) (api.Result, error) {
	params := Object{"changesetId": id}
	maps.Copy(params, more)
	return Request[api.Result](ctx, s, "tenon/changeset/"+action, params)
}

// Act is Do that prints what came of it.
func (s *Session) Act(ctx context.Context, action, id string, more Object) error {
	result, err := s.Do(ctx, action, id, more)
	if err != nil {
		return err
	}
	return s.announce(ctx, id, Done{action, result})
}

// Decisions are the ids of the hunks that the person has accepted, rejected, and taken over their own lines.
type Decisions struct {
	Accept, Reject, Theirs []string
}

// Done is an action on a changeset, and its result.
type Done struct {
	Action string
	api.Result
}

// Decide carries out decisions on the changeset that the person saw. It stops after the first that fails.
func (s *Session) Decide(ctx context.Context, seen api.Changeset, decisions Decisions) (done []Done, _ error) {
	for _, step := range []struct {
		action string
		hunks  []string
	}{{"apply", decisions.Accept}, {"reject", decisions.Reject}, {"settle", decisions.Theirs}} {
		if len(step.hunks) == 0 {
			continue
		}
		params := Object{"hunkIds": step.hunks}
		if step.action == "apply" {
			params["revision"] = seen.Revision
		}
		result, err := s.Do(ctx, step.action, seen.ID, params)
		if err != nil {
			return done, err
		}
		if done = append(done, Done{step.action, result}); !result.OK {
			break
		}
	}
	return done, nil
}

// CarryOut is Decide that prints what came of it.
func (s *Session) CarryOut(ctx context.Context, seen api.Changeset, decisions Decisions) error {
	done, decideErr := s.Decide(ctx, seen, decisions)
	for _, step := range done {
		if err := s.announce(ctx, seen.ID, step); err != nil {
			return err
		}
	}
	if left := seen.HunkCount() - len(decisions.Accept) - len(decisions.Reject); left > 0 && decideErr == nil {
		s.term.Err.Linef(terminal.Plain, "%s still pending. To go on: tenon review %s",
			words.Count(left, "hunk"), seen.ID)
	}
	return decideErr
}

func (s *Session) announce(ctx context.Context, id string, done Done) error {
	log, applied := s.term.Err, Data[api.Applied](done.Result)
	if err := s.Report(done.Result, log); err != nil {
		if done.Action == "apply" && FailedWith(done.Result, "stale") {
			log.Linef(terminal.Plain, "To go through it hunk by hunk: tenon review %s", id)
		}
		return err
	}
	if !s.term.Interactive {
		return nil
	}
	switch {
	case done.Action == "apply" && applied.ApplyID != "":
		log.Linef(terminal.Dim, "To take it back: tenon undo %s %s", id, applied.ApplyID)
	case done.Action == "reject":
		log.Linef(terminal.Dim, "To take it back: tenon restore %s", id)
	}
	for _, command := range applied.Installs {
		text, err := s.Install(ctx, command)
		if err != nil {
			return err
		}
		if text != "" {
			log.Linef(terminal.Plain, "%s", text)
		}
	}
	return nil
}

// Install offers to repeat, in the real tree, an install that an apply has left in the shadow. The offer is the
// approval that any live command needs. It returns how the install went, or "" if the person declined.
func (s *Session) Install(ctx context.Context, command string) (string, error) {
	result, err := Request[api.Result](ctx, s, "tenon/tool/call",
		Object{"name": "bash", "arguments": Object{"command": command, "live": true, "timeout_s": installSeconds}})
	if FailedWith(result, "denied") {
		return "", nil
	}
	return result.Text, err
}
