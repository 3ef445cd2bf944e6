package project

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/words"
	"tenon/workspace"
)

// describeApply takes the verdict on just the applied hunks.
func describeApply(applied Applied, part api.Evidence) string {
	if applied.Hunks == 0 {
		return "There was nothing to apply."
	}
	text := fmt.Sprintf("Applied %s to %s.", words.Count(applied.Hunks, "hunk"), describeFiles(applied.Files))
	switch {
	case !applied.Partial || part.Outcome == "" || part.Outcome == api.OutcomeUntested:
	case part.Outcome == api.OutcomeStale:
		text += " This part alone is untested."
	default:
		text += fmt.Sprintf(" This part alone: %s.", part.Headline)
	}
	if len(applied.Installs) > 0 {
		text += fmt.Sprintf(" Your files still lack what was installed in the shadow: run `%.2000s`.",
			strings.Join(applied.Installs, "`, then `"))
	}
	return text
}

func describeFiles(files []workspace.Touched) string {
	if len(files) == 1 {
		return files[0].Path
	}
	return words.Count(len(files), "file")
}

// leftToSave tells a client which files hold the result only in the buffer of another.
func (c *Client) leftToSave(applied workspace.Applied) string {
	var open []string
	for _, file := range applied.Files {
		if file.Open {
			open = append(open, file.Path)
		}
	}
	if open = slices.DeleteFunc(open, c.Workspace.Shows); len(open) == 0 {
		return ""
	}
	where := "your editor"
	if c.options.Editor.IsEditor() {
		where = "your other window"
	}
	return fmt.Sprintf(" Not on disk yet: save %s in %s.", listPaths(open), where)
}

func listPaths(paths []string) string {
	const most = 20
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

func ofTitle(title string) string { return fmt.Sprintf(` of "%s"`, title) }

// titleOf is the start of a text, on one line.
func titleOf(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(strings.Join(strings.Fields(line), " ")); len(runes) > titleLength {
		return string(runes[:titleLength-1]) + "…"
	}
	return strings.Join(strings.Fields(line), " ")
}

const titleLength = 72

var (
	politeness  = regexp.MustCompile(`(?i)^(please,? |(can|could|would|will) you |let's )+`)
	sentenceEnd = regexp.MustCompile(`[.?!]+( .*)?$|,? please$| \S*…$`)
	plainWord   = regexp.MustCompile(`^[a-z]+ `)
)

// commitSubject makes a subject of a changeset's title, which is often the start of a prompt.
func commitSubject(title string) string {
	subject := sentenceEnd.ReplaceAllString(politeness.ReplaceAllString(title, ""), "")
	if plainWord.MatchString(subject) {
		subject = strings.ToUpper(subject[:1]) + subject[1:]
	}
	return cmp.Or(subject, title, "Apply a change")
}

// Caution is what the person should read and confirm before they accept a change, or "" if there is nothing.
func Caution(evidence api.Evidence) string {
	doubtful := []api.Outcome{api.OutcomeBroken, api.OutcomeFailing, api.OutcomeStale}
	if slices.Contains(doubtful, evidence.Outcome) || len(evidence.Warnings) > 0 {
		return evidence.Summary()
	}
	return ""
}

// WarningsAbout lists the messages of the warnings that name a hunk, or else its file.
func WarningsAbout(evidence api.Evidence, path, hunkID string) (messages []string) {
	for _, warning := range evidence.Warnings {
		if slices.Contains(warning.HunkIDs, hunkID) || len(warning.HunkIDs) == 0 && warning.Path == path {
			messages = append(messages, warning.Message)
		}
	}
	return messages
}
