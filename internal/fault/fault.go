// Package fault gives errors a kind, so that callers can react without reading messages.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Kind classifies a failure.
type Kind string

// The kinds, spelled as they are on the wire.
const (
	InvalidArgument Kind = "invalid_argument"
	NotFound        Kind = "not_found"
	Exists          Kind = "exists"
	NoMatch         Kind = "no_match"
	Ambiguous       Kind = "ambiguous"
	Permission      Kind = "permission"
	Stale           Kind = "stale"
	Unsupported     Kind = "unsupported"
	TooLarge        Kind = "too_large"
	Denied          Kind = "denied"
	Failed          Kind = "failed"
	Timeout         Kind = "timeout"
	Cancelled       Kind = "cancelled"
)

// ErrUnknownID is wrapped by errors about a changeset, hunk or task that doesn't exist.
var ErrUnknownID = errors.New("unknown id")

// ErrOutside is wrapped by errors about a path that lies outside the root and every readable folder.
var ErrOutside = errors.New("outside the workspace")

type kindError struct {
	error
	kind Kind
}

func (e kindError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for an error of the given kind.
func Errorf(kind Kind, format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), kind}
}

// KindOf returns the outermost kind in err's chain, or Failed if it has none.
func KindOf(err error) Kind {
	if kinded, ok := errors.AsType[kindError](err); ok {
		return kinded.kind
	}
	switch {
	case errors.Is(err, context.Canceled):
		return Cancelled
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case errors.Is(err, ErrUnknownID):
		return InvalidArgument
	}
	return Failed
}
