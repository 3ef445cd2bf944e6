package session

import (
	"strings"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
)

// Report prints a result's text: a success to the given stream, a failure to standard error.
func (s *Session) Report(result api.Result, success *terminal.Stream) error {
	if !result.OK {
		s.term.Err.Linef(terminal.Red, "%s", result.Text)
		return ErrReported
	}
	success.Linef(terminal.Plain, "%s", result.Text)
	return nil
}

// ShowDiff prints a changeset's diff on standard output, and its size and evidence on standard error.
func (s *Session) ShowDiff(changeset api.Changeset) {
	s.term.Out.Diff(changeset.Diff)
	s.term.Err.Linef(terminal.Bold, "%s in %s",
		words.Count(changeset.HunkCount(), "hunk"), words.Count(len(changeset.Files), "file"))
	s.showConflicts(changeset)
	s.ShowEvidence(changeset)
}

// ShowSummary is ShowDiff with a list of the files in place of the diff.
func (s *Session) ShowSummary(changeset api.Changeset) {
	width, height := s.term.Err.Size()
	s.term.Err.Show(draw.Basic.Files(changeset, width, height/2)...)
	s.showConflicts(changeset)
	s.ShowEvidence(changeset)
}

func (s *Session) showConflicts(changeset api.Changeset) {
	for _, file := range changeset.Files {
		for _, hunk := range file.Hunks {
			if hunk.Conflicts() {
				s.term.Err.Linef(terminal.Yellow, "Not in the diff: a hunk at %s:%d conflicts with a later change.",
					file.Path, hunk.Range.Start.Line+1)
			}
		}
	}
}

// ShowEvidence prints the verdict, and what lies behind it, on standard error.
func (s *Session) ShowEvidence(changeset api.Changeset) {
	if !s.term.Err.IsTerminal() {
		s.term.Err.Linef(terminal.Plain, "%s", testedLine(changeset))
	}
	s.ShowFindings(changeset.Evidence, s.said)
}

// ShowFindings prints evidence on standard error, without what said, which has been printed, holds already.
func (s *Session) ShowFindings(evidence api.Evidence, said string) {
	width, _ := s.term.Err.Size()
	if !strings.Contains(said, evidence.Headline) {
		s.term.Err.Show(draw.Basic.Headline(evidence, width)...)
	}
	for _, text := range []*string{&evidence.Detail, &evidence.Output} {
		if strings.Contains(said, strings.TrimSpace(*text)) {
			*text = ""
		}
	}
	s.term.Err.Show(draw.Basic.Findings(evidence, width, false)...)
}

// testedLine is the line that scripts look for.
func testedLine(changeset api.Changeset) string {
	switch changeset.Tested {
	case api.TestsPassed:
		return "Tests passed: " + changeset.TestCommand
	case api.TestsFailed:
		return "Tests failed: " + changeset.TestCommand
	case api.TestsStale:
		return "Not tested since the last change: " + changeset.TestCommand
	}
	return "Not tested"
}
