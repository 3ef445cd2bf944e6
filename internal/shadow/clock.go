package shadow

import (
	"path"
	"slices"
	"time"
)

// Clock picks modification times for files that differ from what the last command saw. Make and cargo want a time
// later than their output's, so the present. Python's bytecode notices only another size or whole second, so the
// clock remembers those that each such source has had. Other files never get a future time, which make would rebuild
// for twice.
type Clock map[sighting]bool

// cachedBySecond are the sources whose compiled form is checked by size and whole second: Python's, and Ruby's under
// Bootsnap.
var cachedBySecond = []string{".py", ".pyw", ".rb"}

type sighting struct {
	name         string
	size, second int64
}

// Saw notes that a command may have seen a file with this size and time.
func (c Clock) Saw(name string, size int64, modified time.Time) {
	if slices.Contains(cachedBySecond, path.Ext(name)) {
		c[sighting{name, size, modified.Unix()}] = true
	}
}

// Seen reports whether Saw was told of this size and whole second.
func (c Clock) Seen(name string, size int64, modified time.Time) bool {
	return c[sighting{name, size, modified.Unix()}]
}

// Next is the time for new content: the present, or the first later second that no content of its size has had.
func (c Clock) Next(name string, size int64) time.Time {
	next := time.Now()
	for c.Seen(name, size, next) {
		next = next.Truncate(time.Second).Add(time.Second)
	}
	return next
}
