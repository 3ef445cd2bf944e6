package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Read returns the latest entries of the log in a state folder, oldest first: limit of them, or all with 0.
// Problems describes the records that it could not read.
func Read(stateDir string, limit int) (entries []Entry, problems []string, err error) {
	entries = []Entry{}
	full := func() bool { return limit > 0 && len(entries) == limit }
	for _, name := range []string{currentName, previousName} {
		if full() {
			break
		}
		path := filepath.Join(stateDir, name)
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("read the audit log: %w", err)
		}
		lines := bytes.Split(data, []byte("\n"))
		for i := len(lines) - 1; i >= 0 && !full(); i-- {
			if len(lines[i]) == 0 {
				continue
			}
			if entry, err := decode(lines[i]); err != nil {
				problems = append(problems, fmt.Sprintf("%s:%d: %v", path, i+1, err))
			} else {
				entries = append(entries, entry)
			}
		}
	}
	slices.Reverse(entries)
	slices.Reverse(problems)
	return entries, problems, nil
}

func decode(line []byte) (Entry, error) {
	var r record
	err := json.Unmarshal(line, &r)
	switch {
	case r.Version > version:
		return Entry{}, errors.New("a newer Tenon wrote this record; upgrade to read it")
	case err != nil || r.Version != version:
		return Entry{}, errors.New("this record is damaged")
	}
	return r.Entry, nil
}
