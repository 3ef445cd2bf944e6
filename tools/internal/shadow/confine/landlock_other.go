//go:build !linux

package confine

import (
	"errors"
	"os"
)

// Available reports whether Rules can be enforced here.
func Available() bool { return false }

func executable() (string, error) { return os.Executable() }

func (Rules) restrictThread() error { return errors.ErrUnsupported }
