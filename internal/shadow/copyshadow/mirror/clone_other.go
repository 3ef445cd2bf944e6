//go:build !linux && !darwin

package mirror

import (
	"errors"
	"os"
)

func clone(*os.File, *os.Root, string) error { return errors.ErrUnsupported }
