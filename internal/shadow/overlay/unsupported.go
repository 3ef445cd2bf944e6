//go:build !linux

package overlay

import (
	"context"
	"errors"

	"tenon/internal/shadow"
)

var errNotLinux = errors.New("it needs Linux")

// Probe always fails here.
func (Backend) Probe(context.Context, *shadow.Layout, string) error { return errNotLinux }

// Open always fails here.
func (Backend) Open(*shadow.Layout, string) (shadow.Shadow, error) { return nil, errNotLinux }
