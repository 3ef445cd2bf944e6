package copyshadow

import (
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/relocate"
)

// Unmounted is a copy for someone else to mount at the project's real path and run commands in. Nothing in it is
// rewritten or borrowed from the real repository. Its runs are only to be finished, never started.
type Unmounted interface {
	shadow.Shadow
	DiskUse() int64
	// Main pairs the real folders with their main copies, the top first. Folders does so for the copies of one run.
	Main() relocate.Moves
	Folders(shadow.Run) relocate.Moves
}

// ForMounting returns a backend whose shadows are Unmounted.
func ForMounting(makeRoom func(bytes int64) bool) shadow.Backend {
	return &backend{forMounting: true, makeRoom: makeRoom}
}

func (s *copyShadow) Main() relocate.Moves { return s.main.moves }

func (*copyShadow) Folders(prepared shadow.Run) relocate.Moves { return prepared.(*run).site.moves }
