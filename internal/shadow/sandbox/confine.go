// Package sandbox limits what a command may write, read and connect to, with Linux's Landlock or macOS's Seatbelt.
package sandbox

import "encoding/gob"

// Rules say what a confined command may do. Paths are absolute, and ones that don't exist are skipped.
type Rules struct {
	// Writable holds the only files and folders that may change, besides devices such as /dev/null.
	// They can be read even inside a hidden folder, and the Unix sockets in them can be reached.
	Writable []string
	// Frozen holds exceptions to Writable. Nothing can be added directly to a folder on the way to one.
	Frozen []string
	// Hidden holds files and folders whose content can't be read or run. Names and sizes stay visible.
	Hidden []string
	// Readable holds exceptions to Hidden.
	Readable []string
}

func init() { gob.Register(Rules{}) }
