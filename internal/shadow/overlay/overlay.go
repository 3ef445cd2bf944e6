// Package overlay is the shadow that shows a changeset at the project's own path, in namespaces where nothing that
// a command does can last. It needs Linux 5.12 and unprivileged user namespaces, and no other program.
package overlay

import "tenon/internal/policy"

// Backend makes overlay shadows.
type Backend struct{}

// Name is "overlay".
func (Backend) Name() string { return "overlay" }

// Where is policy.Overlay.
func (Backend) Where() policy.Where { return policy.Overlay }
