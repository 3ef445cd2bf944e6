package words

import (
	"fmt"
	"strings"
)

// Some joins the first few items, and counts the rest: "a, b and 3 more".
func Some(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// List is a sentence that names some paths after a label, or "" if there are none.
func List(label string, paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf("%s: %s.", label, Some(paths, 12))
}
