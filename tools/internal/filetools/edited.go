package filetools

import (
	"fmt"
	"strings"

	"tenon/symbols"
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

// describeEdit gives an edit's diff, and warns of the syntax errors that it brought in.
func describeEdit(edited workspace.Edited) (string, editData) {
	text := strings.TrimSuffix(clip(edited.Diff, maxDiff), "\n")
	if len(edited.Diff) > maxDiff {
		text += fmt.Sprintf("\n[%d more bytes of the diff were cut. The whole edit is staged; view the file to see it.]", len(edited.Diff)-maxDiff)
	}
	var data editData
	errors := symbols.NewSyntaxErrors(edited.Path, edited.Before, edited.After)
	if len(errors) > 0 {
		text += "\nWarning: the edit is staged, but seems to break the syntax. Fix it, unless the code is valid and too new for the parser:"
	}
	for _, e := range errors[:min(len(errors), maxSyntaxErrors)] {
		data.SyntaxErrors = append(data.SyntaxErrors, syntaxError{e.Line, e.Message})
		text += fmt.Sprintf("\n%s:%d: %s", edited.Path, e.Line, e.Message)
	}
	return text, data
}

// withLF puts an argument in the form in which tools see text.
func withLF(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}
