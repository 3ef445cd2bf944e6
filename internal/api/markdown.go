package api

import (
	"fmt"
	"strings"
)

// Markdown gives all of the evidence to a client that can only show text.
func (e Evidence) Markdown() string {
	const mostTests = 20
	var text strings.Builder
	fmt.Fprintf(&text, "**%s**\n", e.Headline)
	if e.Detail != "" {
		fmt.Fprintf(&text, "\n%s\n", e.Detail)
	}
	text.WriteString("\n")
	for _, warning := range e.Warnings {
		fmt.Fprintf(&text, "- Warning: %s\n", warning.Message)
	}
	list := func(label string, tests []Test) {
		for _, test := range tests[:min(len(tests), mostTests)] {
			fmt.Fprintf(&text, "- %s: `%s`", label, test.Name)
			if test.Path != "" {
				fmt.Fprintf(&text, " (%s:%d)", test.Path, max(test.Line, 1))
			}
			text.WriteString(strings.TrimRight(" "+strings.Join(strings.Fields(test.Message), " "), " ") + "\n")
		}
		if len(tests) > mostTests {
			fmt.Fprintf(&text, "- %s: %d more\n", label, len(tests)-mostTests)
		}
	}
	list("Fails", e.NewFailures)
	list("Failed already", e.KnownFailures)
	list("Fails without the change", e.Proven)
	list("Fixed", e.Fixed)
	return strings.TrimSpace(text.String())
}
