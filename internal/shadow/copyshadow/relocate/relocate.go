// Package relocate rewrites the absolute paths that would lead a command in a copy back to the original.
package relocate

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Move pairs a folder with its copy.
type Move struct{ From, To string }

// Moves are applied together, the first that fits winning.
type Moves []Move

// Path returns where a path lies in the copy, or the path itself if it lies elsewhere.
func (m Moves) Path(path string) string {
	for _, move := range m {
		if rest, found := strings.CutPrefix(path, move.From); found && (rest == "" || rest[0] == '/') {
			return move.To + rest
		}
	}
	return path
}

// Link returns the target for the copy of the link at path. A relative target that stays in the tree is kept.
func (m Moves) Link(path, target string) string {
	full := target
	if !filepath.IsAbs(target) {
		full = filepath.Join(filepath.Dir(path), target)
		if filepath.Join(filepath.Dir(m.Path(path)), target) == m.Path(full) {
			return target
		}
	}
	if moved := m.Path(full); moved != full {
		return moved
	}
	// The target may reach the tree under another name, as /tmp does /private/tmp on macOS.
	if resolved, err := filepath.EvalSymlinks(full); err == nil && m.Path(resolved) != resolved {
		return m.Path(resolved)
	}
	return full
}

// Back is the moves that undo these.
func (m Moves) Back() Moves {
	back := make(Moves, len(m))
	for i, move := range m {
		back[i] = Move{move.To, move.From}
	}
	return back
}

// Text rewrites each mention of a moved folder. It returns text itself if there is none.
func (m Moves) Text(text []byte) []byte {
	start, move := m.next(text, 0)
	if start < 0 {
		return text
	}
	var out []byte
	done := 0
	for ; start >= 0; start, move = m.next(text, done) {
		out = append(append(out, text[done:start]...), move.To...)
		done = start + len(move.From)
	}
	return append(out, text[done:]...)
}

// String is Text for a string.
func (m Moves) String(text string) string { return string(m.Text([]byte(text))) }

// Mentioned reports whether text names a moved folder.
func (m Moves) Mentioned(text []byte) bool {
	start, _ := m.next(text, 0)
	return start >= 0
}

func (m Moves) next(text []byte, from int) (start int, found Move) {
	start = -1
	for _, move := range m {
		end := len(text)
		if start >= 0 {
			end = min(end, start+len(move.From))
		}
		if i := m.index(text, from, end, move.From); i >= 0 && (start < 0 || i < start) {
			start, found = i, move
		}
	}
	return start, found
}

// index finds dir in text[from:end] where it is not part of a longer name or the tail of another path.
func (m Moves) index(text []byte, from, end int, dir string) int {
	for {
		i := bytes.Index(text[from:end], []byte(dir))
		if i < 0 {
			return -1
		}
		if i += from; startsPath(text[:i]) && endsName(text[i+len(dir):]) && !m.inCopy(dir, text[i:]) {
			return i
		}
		from = i + 1
	}
}

// inCopy reports whether text starts with the path of a copy that lies inside the folder dir.
func (m Moves) inCopy(dir string, text []byte) bool {
	return slices.ContainsFunc(m, func(move Move) bool {
		return strings.HasPrefix(move.To, dir+"/") && bytes.HasPrefix(text, []byte(move.To))
	})
}

func startsPath(before []byte) bool {
	if bytes.HasSuffix(before, []byte("file://")) {
		return true
	}
	word := len(before)
	for word > 0 && (inName(before[word-1]) || before[word-1] == '/') {
		word--
	}
	isFlag := word < len(before) && before[word] == '-' && bytes.IndexByte(before[word:], '/') < 0 // as in -I/src
	return word == len(before) || isFlag
}

func endsName(after []byte) bool {
	after = bytes.TrimPrefix(after, []byte(".")) // a sentence may end with the path
	return len(after) == 0 || !inName(after[0])
}

func inName(b byte) bool {
	return b >= utf8.RuneSelf || b == '_' || b == '-' || b == '.' || b >= '0' && b <= '9' ||
		b|0x20 >= 'a' && b|0x20 <= 'z'
}
