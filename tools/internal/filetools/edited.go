package filetools

import (
	"fmt"
	"strings"

	"tenon/internal/linediff"
	"tenon/internal/words"
	"tenon/symbols"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	// maxDiff is the most of an edit's diff that its result shows.
	maxDiff         = 32 << 10
	maxSyntaxErrors = 10
)

// editData is what the data of every edit has.
type editData struct {
	SyntaxErrors []syntaxError `json:"syntaxErrors,omitempty"`
}

type syntaxError struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// editResult gives an edit's diff after its summary, and warns of the syntax errors that it brought in.
// A model wrote the edit itself, so in place of the diff it is told where the edit went.
func editResult(summary string, edited workspace.Edited) (tool.Result, editData) {
	diff := strings.TrimSuffix(clip(edited.Diff, maxDiff), "\n")
	if cut := len(edited.Diff) - maxDiff; cut > 0 {
		diff += fmt.Sprintf(
			"\n[%d more bytes of the diff were cut. The whole edit is staged; view the file to see it.]", cut)
	}
	var data editData
	var warning string
	errors := symbols.NewSyntaxErrors(edited.Path, edited.Before, edited.After)
	if len(errors) > 0 {
		warning = "\nWarning: the edit is staged, but seems to break the syntax. " +
			"Fix it, unless the code is valid and too new for the parser:"
	}
	for _, e := range errors[:min(len(errors), maxSyntaxErrors)] {
		data.SyntaxErrors = append(data.SyntaxErrors, syntaxError{e.Line, e.Message})
		warning += fmt.Sprintf("\n%s:%d: %s", edited.Path, e.Line, e.Message)
	}
	return tool.Result{Text: summary + "\n" + diff + warning, Brief: summary + changedLines(edited) + warning}, data
}

// changedLines says where the text now differs, for a file that was there before.
func changedLines(edited workspace.Edited) string {
	var places []string
	for _, gap := range linediff.Gaps(linediff.Hashes(edited.Before), linediff.Hashes(edited.After)) {
		switch gap.NewEnd - gap.NewStart {
		case 0:
			places = append(places, fmt.Sprintf("%d removed after %d", gap.OldEnd-gap.OldStart, gap.NewStart))
		case 1:
			places = append(places, fmt.Sprint(gap.NewEnd))
		default:
			places = append(places, fmt.Sprintf("%d-%d", gap.NewStart+1, gap.NewEnd))
		}
	}
	if edited.Created || len(places) == 0 {
		return ""
	}
	return " Lines: " + words.Some(places, 12) + "."
}

// withLF puts an argument in the form in which tools see text.
func withLF(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}
