package shadow

import (
	"fmt"
	"slices"

	"tenon/workspace"
)

// maxCaptureBytes bounds one command's writes. A changeset on the wire holds each new text three times, and should
// fit a message.
const maxCaptureBytes = 64 << 20

// Budget decides which of one command's files are small enough to stage.
type Budget struct {
	spent   int64
	refused bool
}

// Admit counts a file of the given size, or says why it can't be staged.
func (b *Budget) Admit(size int64) error {
	switch {
	case size > workspace.MaxTextBytes:
		b.refused = true
		return fmt.Errorf("it is larger than %d MiB", workspace.MaxTextBytes>>20)
	case b.spent+size > maxCaptureBytes:
		b.refused = true
		return fmt.Errorf("the command wrote more than %d MiB that git doesn't ignore", maxCaptureBytes>>20)
	}
	b.spent += size
	return nil
}

// SpareSources drops an outcome's deletions if a file was refused. That file may have been moved, and its source be
// the only copy.
func (b *Budget) SpareSources(outcome *Outcome) {
	isDeletion := func(write workspace.Content) bool { return write.Type == workspace.Missing }
	if b.refused && slices.ContainsFunc(outcome.Writes, isDeletion) {
		outcome.Writes = slices.DeleteFunc(outcome.Writes, isDeletion)
		outcome.Notes = append(outcome.Notes,
			"No deletion was staged, in case what was too large had been moved. Use the move and delete tools.")
	}
}
