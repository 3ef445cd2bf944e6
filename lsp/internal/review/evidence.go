package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/workspace"
)

const (
	outputLines = 15 // of a failed check
	mostTests   = 10 // of each list
)

var outcomes = map[api.Outcome]string{
	api.OutcomePassed: "tests passed", api.OutcomeNoNewFailures: "no new failures", api.OutcomeBroken: "BREAKS TESTS",
	api.OutcomeFailing: "tests FAILED", api.OutcomeStale: "tests out of date", api.OutcomeUntested: "untested",
}

// label is the evidence in a few words, for a menu.
func label(evidence api.Evidence) string {
	if len(evidence.Warnings) > 0 {
		return outcomes[evidence.Outcome] + ", WARNING"
	}
	return outcomes[evidence.Outcome]
}

// addEvidence puts the verdict at the top of a diff.
func (p *page) addEvidence(evidence api.Evidence) {
	if p.comment(evidence.Headline); evidence.Command != "" {
		p.comment("Check: " + evidence.Command)
	}
	for _, warning := range evidence.Warnings {
		p.comment("WARNING: " + warning.Message)
	}
	failure := "New failure"
	if evidence.Outcome != api.OutcomeBroken {
		failure = "Failure" // it hasn't been compared
	}
	p.addTests(failure, evidence.NewFailures)
	p.addTests("Failed before too", evidence.KnownFailures)
	p.addTests("Fixed", evidence.Fixed)
	p.addTests("Fails without the change", evidence.Proven)
	p.comment(evidence.Detail)
	if len(evidence.NewFailures) > 0 || len(evidence.KnownFailures) == 0 {
		lines := slices.Collect(strings.Lines(evidence.Output))
		p.add("#   ", strings.Join(lines[max(0, len(lines)-outputLines):], ""))
	}
}

func (p *page) addTests(kind string, tests []api.Test) {
	for _, test := range tests[:min(len(tests), mostTests)] {
		line := fmt.Sprintf("# %s: %s", kind, shorten(test.Name, pageWidth))
		if test.Path != "" {
			at := place{test.Path, max(1, test.Line)}
			p.links[len(p.lines)] = at
			line += "  " + oneLine(at.String())
		}
		if p.lines = append(p.lines, line); test.Message != "" {
			p.lines = append(p.lines, "#   "+shorten(test.Message, pageWidth-4))
		}
	}
	if more := len(tests) - mostTests; more > 0 {
		p.comment(fmt.Sprintf("%s: %d more", kind, more))
	}
}

// place is a line of a file's proposed text, counted from 1.
type place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

func (at place) String() string { return fmt.Sprintf("%s:%d", at.Path, at.Line) }

// goTo shows a place: on the page if the diff has that line, and otherwise in the file.
func (r *Review) goTo(ctx context.Context, p *page, at place) error {
	line := at.Line
	for _, s := range cmp.Or(p, &page{}).sections {
		if s.path != at.Path || s.newLine > at.Line {
			continue
		}
		number := s.newLine
		for row := s.first + 1; row <= s.last; row++ {
			switch text := p.lines[row]; {
			case strings.HasPrefix(text, "-"):
				line++
			case strings.HasPrefix(text, `\`):
			case number == at.Line:
				return r.show(ctx, p.uri, row)
			case strings.HasPrefix(text, "+"):
				line, number = line-1, number+1
			default:
				number++
			}
		}
	}
	return r.show(ctx, r.editor.URI(at.Path), max(0, line-1))
}

// cautionFirst refuses, once, an accept from a key or a typed command of something doubtful that the person hasn't
// been shown. A code action or a lens says so in its own title.
func (r *Review) cautionFirst(ctx context.Context, changesetID string) error {
	changeset, err := r.project.Changeset(changesetID)
	if err != nil {
		return err
	}
	evidence := changeset.Evidence(ctx)
	if caution := project.Caution(evidence); r.noteCaution(changesetID, caution) && caution != "" {
		return workspace.Errorf(workspace.Denied, "Run it again to accept anyway. %s",
			strings.ReplaceAll(caution, "\n", " "))
	}
	return nil
}

// noteCaution reports whether it differs from the one that was last shown.
func (r *Review) noteCaution(changesetID, caution string) (isNew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	shown := [2]string{changesetID, caution}
	isNew, r.cautioned = r.cautioned != shown, shown
	return isNew
}
