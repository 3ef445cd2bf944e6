package session

import (
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/words"
)

// Report prints a result's text: a success to the given stream, a failure to standard error.
func (s *Session) Report(result Result, success *terminal.Stream) error {
	if !result.OK {
		s.term.Err.Linef(terminal.Red, "%s", result.Text)
		return ErrReported
	}
	success.Linef(terminal.Plain, "%s", result.Text)
	return nil
}

// ShowDiff prints a changeset's diff on standard output, and its size and test result on standard error.
func (s *Session) ShowDiff(changeset Changeset) {
	s.term.Out.Diff(changeset.Diff)
	s.term.Err.Linef(terminal.Bold, "%s in %s", words.Count(changeset.HunkCount(), "hunk"), words.Count(len(changeset.Files), "file"))
	for _, file := range changeset.Files {
		for _, hunk := range file.Hunks {
			if hunk.Conflicts() {
				s.term.Err.Linef(terminal.Yellow, "Not in the diff: a hunk at %s:%d conflicts with a later change.", file.Path, hunk.Range.Start.Line+1)
			}
		}
	}
	s.showTested(changeset)
}

func (s *Session) showTested(changeset Changeset) {
	switch changeset.Tested {
	case "passed":
		s.term.Err.Linef(terminal.Green, "Tests passed: %s", changeset.TestCommand)
	case "failed":
		s.term.Err.Linef(terminal.Red, "Tests failed: %s", changeset.TestCommand)
	case "stale":
		s.term.Err.Linef(terminal.Yellow, "Not tested since the last change: %s", changeset.TestCommand)
	default:
		s.term.Err.Linef(terminal.Yellow, "Not tested")
	}
}
