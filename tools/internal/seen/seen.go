// Package seen remembers which lines of which files a model has been shown, so that it can't
// overwrite any others. Lines are followed by their content, through whatever edits come later.
package seen

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"tenon/internal/linediff"
)

// Record is what one task's model has been shown. The zero value is ready to use. A nil Record
// stands for a caller who is trusted to know the files: it notes nothing and forbids nothing.
type Record struct {
	mu    sync.Mutex // guards files
	files map[string]file
}

// file is the text that was last looked at.
type file struct {
	lines []uint64
	seen  []bool
}

// follow carries the marks over to a newer text, whose other lines are marked by isKnown, given the marks of the
// lines that they replace.
func (f file) follow(text string, isKnown func(replaced []bool) bool) file {
	next := file{lines: linediff.Hashes(text)}
	kept := 0
	for _, gap := range linediff.Gaps(f.lines, next.lines) {
		next.seen = append(next.seen, f.seen[kept:gap.OldStart]...)
		next.seen = append(next.seen,
			slices.Repeat([]bool{isKnown(f.seen[gap.OldStart:gap.OldEnd])}, gap.NewEnd-gap.NewStart)...)
		kept = gap.OldEnd
	}
	next.seen = append(next.seen, f.seen[kept:]...)
	return next
}

func never([]bool) bool  { return false }
func always([]bool) bool { return true }

func (r *Record) update(path string, change func(file) file) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files == nil {
		r.files = map[string]file{}
	}
	r.files[path] = change(r.files[path])
}

// Show notes that the model was given the 1-based lines from first to last of a file's text,
// except those that were cut short.
func (r *Record) Show(path, text string, first, last int, cut ...int) {
	r.update(path, func(f file) file {
		f = f.follow(text, never)
		for line := max(first, 1); line <= min(last, len(f.seen)); line++ {
			f.seen[line-1] = f.seen[line-1] || !slices.Contains(cut, line)
		}
		return f
	})
}

// Edit notes that the model turned before into after, and so knows the lines that are new.
func (r *Record) Edit(path, before, after string) {
	r.update(path, func(f file) file { return f.follow(before, never).follow(after, always) })
}

// ReplaceAll is Edit for a replacement made blindly in many places: a line that was unseen stays so.
func ReplaceAll(r *Record, path, before, after string) {
	allSeen := func(replaced []bool) bool { return !slices.Contains(replaced, false) }
	r.update(path, func(f file) file { return f.follow(before, never).follow(after, allSeen) })
}

// Move notes that a file or folder has a new path.
func (r *Record) Move(from, to string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for path, f := range maps.Clone(r.files) {
		if rest, ok := strings.CutPrefix(path, from); ok && (rest == "" || rest[0] == '/') {
			r.files[to+rest] = f
		}
	}
}

// Dropped lists the 1-based lines of current, blank ones aside, that the model hasn't seen and that proposed lacks.
func (r *Record) Dropped(path, current, proposed string) []int {
	var dropped []int
	r.update(path, func(f file) file {
		now, lines := f.follow(current, never), strings.Split(current, "\n")
		for _, gap := range linediff.Gaps(now.lines, linediff.Hashes(proposed)) {
			for i := gap.OldStart; i < gap.OldEnd; i++ {
				if !now.seen[i] && strings.TrimSpace(lines[i]) != "" {
					dropped = append(dropped, i+1)
				}
			}
		}
		return f
	})
	return dropped
}
