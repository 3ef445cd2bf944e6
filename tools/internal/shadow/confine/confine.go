// Package confine limits what a command may write, read and connect to, with Linux's Landlock.
package confine

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"
)

// Rules say what a confined command may do. Paths are absolute, and ones that don't exist are skipped.
type Rules struct {
	// Writable holds the only files and folders that may change, besides devices such as /dev/null.
	// They can be read even inside a hidden folder, and the Unix sockets in them can be reached.
	Writable []string
	// Hidden holds files and folders whose content can't be read or run. Names and sizes stay visible.
	Hidden []string
	// Readable holds exceptions to Hidden.
	Readable []string
}

// helperName is the first argument of a Tenon process that only confines itself and becomes a command.
const helperName = "tenon-confine"

// Wrap returns a command line that runs argv, whose first word is a path, under the rules.
// The confining happens in a process of its own: a confined thread of the server could be traced by the command.
func (r Rules) Wrap(argv []string) ([]string, error) {
	self, err := executable()
	if err != nil {
		return nil, fmt.Errorf("finding Tenon's own program: %w", err)
	}
	encoded, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	return append([]string{self, helperName, string(encoded)}, argv...), nil
}

// Reexec never returns in a process that was started from Wrap's command line, and does nothing in any other.
func Reexec() {
	if len(os.Args) < 4 || os.Args[1] != helperName {
		return
	}
	fmt.Fprintf(os.Stderr, "tenon: the command was not run: %v\n", become(os.Args[2], os.Args[3:]))
	os.Exit(126)
}

func become(encoded string, argv []string) error {
	var rules Rules
	if err := json.Unmarshal([]byte(encoded), &rules); err != nil {
		return err
	}
	if err := rules.restrictThread(); err != nil {
		return fmt.Errorf("confining it: %w", err)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
