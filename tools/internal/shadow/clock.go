package shadow

import "time"

// Clock picks modification times for files that differ from what the last command saw. Make and cargo want a time
// later than their output's, so the present. Python's bytecode notices only another size or whole second, so the
// clock remembers those that each path has had.
type Clock map[sighting]bool

type sighting struct {
	path         string
	size, second int64
}

// Saw notes that a command may have seen a file with this size and time.
func (c Clock) Saw(path string, size int64, modified time.Time) {
	c[sighting{path, size, modified.Unix()}] = true
}

// Seen reports whether Saw was told of this size and whole second.
func (c Clock) Seen(path string, size int64, modified time.Time) bool {
	return c[sighting{path, size, modified.Unix()}]
}

// Next is the time for new content: the present, or the first later second that no content of its size has had.
func (c Clock) Next(path string, size int64) time.Time {
	next := time.Now()
	for c.Seen(path, size, next) {
		next = next.Truncate(time.Second).Add(time.Second)
	}
	return next
}
