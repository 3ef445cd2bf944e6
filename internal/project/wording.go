package project

import (
	"fmt"
	"strings"

	"tenon/internal/words"
	"tenon/workspace"
)

// describeApply takes the verdict of the whole changeset from before the apply.
func describeApply(applied Applied, tested workspace.Tested) string {
	if applied.Hunks == 0 {
		return "There was nothing to apply."
	}
	text := fmt.Sprintf("Applied %s to %s.", words.Count(applied.Hunks, "hunk"), describeFiles(applied.Files))
	if applied.Partial && (tested == workspace.TestsPassed || tested == workspace.TestsStale) {
		text += " This part alone is untested."
	}
	if len(applied.Installs) > 0 {
		text += fmt.Sprintf(" Your files still lack what was installed in the shadow: run `%.2000s`.", strings.Join(applied.Installs, "`, then `"))
	}
	return text
}

func describeFiles(files []workspace.Touched) string {
	if len(files) == 1 {
		return files[0].Path
	}
	return words.Count(len(files), "file")
}
