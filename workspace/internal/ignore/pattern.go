package ignore

import (
	"bytes"
	"strings"
)

// A pattern is one line of an ignore file.
type pattern struct {
	segments []segment
	negated  bool
	dirOnly  bool
	anchored bool // matched against the path below the file's folder, not against the last name
}

// parse returns the patterns of an ignore file. As in git, a malformed one matches nothing.
func parse(content []byte, foldCase bool) []pattern {
	var patterns []pattern
	for line := range strings.SplitSeq(string(bytes.TrimPrefix(content, []byte(byteOrderMark))), "\n") {
		if p, ok := parseLine(line, foldCase); ok {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

const byteOrderMark = "\xef\xbb\xbf"

// Flaw says why git can't read an ignore file as it was meant, or is empty. Windows PowerShell writes UTF-16.
func Flaw(content []byte) string {
	switch {
	case bytes.IndexByte(content, 0) >= 0:
		return "is in UTF-16 or UTF-32, wholly or in part"
	case bytes.IndexByte(content, '\n') < 0 && bytes.Count(content, []byte("\r")) > 1:
		return "has lines that end in a lone CR"
	}
	return ""
}

func parseLine(line string, foldCase bool) (p pattern, ok bool) {
	line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
	if strings.HasPrefix(line, "#") {
		return p, false
	}
	line, p.negated = strings.CutPrefix(trimSpaces(line), "!")
	line, p.dirOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	if line = strings.TrimPrefix(line, "/"); line == "" {
		return p, false
	}
	p.segments, ok = compile(line, foldCase)
	return p, ok
}

// trimSpaces drops the trailing spaces that no backslash protects.
func trimSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case ' ':
		case '\\':
			i++
			end = min(i+1, len(line))
		default:
			end = i + 1
		}
	}
	return line[:end]
}

// matches takes a path relative to the ignore file's folder, and that path's last name.
func (p *pattern) matches(path, name string, isDir bool) bool {
	if p.dirOnly && !isDir {
		return false
	}
	if !p.anchored {
		return p.segments[0].matches(name)
	}
	return matchPath(p.segments, path)
}
