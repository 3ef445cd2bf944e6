package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tenon/workspace/internal/blob"
)

// ReadBlob reads the blob that a folder holds under its sum, and checks it.
func ReadBlob(dir string, sum blob.Sum) (*blob.Blob, error) {
	data, err := os.ReadFile(filepath.Join(dir, sum.String()))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: blob %.12s is missing", ErrDamaged, sum)
	} else if err != nil {
		return nil, err
	}
	if b := blob.Adopt(data); b.Sum() == sum {
		return b, nil
	}
	return nil, fmt.Errorf("%w: blob %.12s has changed", ErrDamaged, sum)
}
