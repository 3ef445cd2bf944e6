package searchtools

import (
	"fmt"

	"tenon/workspace"
)

// headSize is how much of a large file is read to see whether it is text.
const headSize = 256 << 10

var errTooLarge = fmt.Errorf("it is larger than %d MiB", workspace.MaxTextBytes>>20)

// A reader reads the files of a scope for one goroutine. What it returns lasts until the next read.
type reader struct {
	workspace *workspace.Workspace
	scope     *workspace.Scope
	buffer    []byte
}

// text returns a whole file's text, which is empty for a binary.
func (r *reader) text(path string) ([]byte, workspace.Stamp, error) {
	data, stamp, err := r.read(path, 0, headSize)
	if err == nil && stamp.Size > headSize {
		if _, isText := r.workspace.Decode(data); !isText {
			return nil, stamp, nil
		} else if stamp.Size > workspace.MaxTextBytes {
			return nil, stamp, errTooLarge
		}
		data, stamp, err = r.read(path, 0, workspace.MaxTextBytes)
	}
	if text, isText := r.workspace.Decode(data); isText && err == nil {
		return text, stamp, nil
	}
	return nil, stamp, err
}

func (r *reader) read(path string, offset, length int) ([]byte, workspace.Stamp, error) {
	data, stamp, err := r.scope.Read(path, r.buffer, offset, length)
	if cap(data) > cap(r.buffer) {
		r.buffer = data
	}
	return data, stamp, err
}
