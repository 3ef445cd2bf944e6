package workspace

import "tenon/internal/fault"

// Kind classifies a failure. The values are part of the wire contract.
type Kind = fault.Kind

// The kinds of failure that a tool call or a changeset action can report.
const (
	InvalidArgument = fault.InvalidArgument
	NotFound        = fault.NotFound
	Exists          = fault.Exists
	NoMatch         = fault.NoMatch
	Ambiguous       = fault.Ambiguous
	Permission      = fault.Permission
	Stale           = fault.Stale
	Unsupported     = fault.Unsupported
	TooLarge        = fault.TooLarge
	Denied          = fault.Denied
	Failed          = fault.Failed
	Timeout         = fault.Timeout
	Cancelled       = fault.Cancelled
)

// ErrUnknownID is wrapped by errors about a changeset, hunk or task that doesn't exist.
var ErrUnknownID = fault.ErrUnknownID

// Errorf is fmt.Errorf for an error of the given kind.
func Errorf(kind Kind, format string, args ...any) error {
	return fault.Errorf(kind, format, args...)
}

// KindOf classifies any error. One that has no kind of its own is Failed.
func KindOf(err error) Kind {
	return fault.KindOf(err)
}
