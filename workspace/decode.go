package workspace

import (
	"strings"
	"unicode/utf8"

	"tenon/workspace/internal/textform"
)

// DecodeOutput turns what a command printed into text. Lines that aren't UTF-8 are read as Settings.Encoding says,
// since a command prints its own messages among lines from the project's files.
func (w *Workspace) DecodeOutput(raw string) string {
	legacy := w.disk.Encoding()
	if legacy == "" || utf8.ValidString(raw) {
		return raw
	}
	var text strings.Builder
	for line := range strings.Lines(raw) {
		decoded, _ := textform.Text(line, legacy) // output is shown even if it holds a NUL
		text.WriteString(decoded)
	}
	return text.String()
}
