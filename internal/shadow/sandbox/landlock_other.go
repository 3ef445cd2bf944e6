//go:build !linux

package sandbox

import "errors"

// Available reports whether Rules can be enforced here.
func Available() bool { return false }

// Enter fails: only Linux has Landlock.
func (Rules) Enter() error { return errors.ErrUnsupported }
