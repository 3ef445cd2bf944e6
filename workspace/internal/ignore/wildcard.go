package ignore

import "strings"

// A segment matches one name of a path or, if deep, any number of names.
type segment struct {
	steps []step
	deep  bool
}

// A step is a star, or matches one byte: git's wildcards know nothing of UTF-8.
type step struct {
	accepts byteSet
	star    bool
}

type byteSet [4]uint64

func (s *byteSet) has(b byte) bool { return s[b>>6]&(1<<(b&63)) != 0 }

func (s *byteSet) add(from, to byte) {
	for b := int(from); b <= int(to); b++ {
		s[b>>6] |= 1 << (b & 63)
	}
}

func (s *byteSet) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

func (s *byteSet) foldCase() {
	for lower := byte('a'); lower <= 'z'; lower++ {
		if upper := lower - 'a' + 'A'; s.has(lower) || s.has(upper) {
			s.add(lower, lower)
			s.add(upper, upper)
		}
	}
}

// compile splits a wildcard pattern at its slashes.
func compile(text string, foldCase bool) ([]segment, bool) {
	segments := []segment{{}}
	for text != "" {
		last := &segments[len(segments)-1]
		if rest, found := strings.CutPrefix(strings.TrimPrefix(text, `\`), "/"); found {
			segments, text = append(segments, segment{}), rest
			continue
		}
		next, rest, ok := compileStep(text, foldCase)
		if !ok {
			return nil, false
		}
		last.deep = next.star && (last.deep || len(last.steps) == 1 && last.steps[0].star)
		last.steps, text = append(last.steps, next), rest
	}
	if last := &segments[len(segments)-1]; last.deep {
		// A final ** needs at least one name: a/** doesn't match a.
		last.deep = false
		segments = append(segments, segment{deep: true})
	}
	return segments, true
}

func compileStep(text string, foldCase bool) (s step, rest string, ok bool) {
	negated := false
	switch text[0] {
	case '*':
		return step{star: true}, text[1:], true
	case '?':
		negated, rest, ok = true, text[1:], true
	case '[':
		if negated = strings.HasPrefix(text, "[!") || strings.HasPrefix(text, "[^"); negated {
			text = text[1:]
		}
		s.accepts, rest, ok = compileBracket(text[1:])
	default:
		var b byte
		b, rest, ok = unescape(text)
		s.accepts.add(b, b)
	}
	if foldCase {
		s.accepts.foldCase()
	}
	if negated {
		s.accepts.invert()
	}
	return s, rest, ok
}

func unescape(text string) (b byte, rest string, ok bool) {
	if text = strings.TrimPrefix(text, `\`); text == "" {
		return 0, "", false
	}
	return text[0], text[1:], true
}

// namedClasses holds each POSIX class as pairs of first and last bytes.
var namedClasses = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
	"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
}

// compileBracket reads up to and including the bracket that closes a set.
func compileBracket(text string) (set byteSet, rest string, ok bool) {
	for first := true; first || !strings.HasPrefix(text, "]"); first = false {
		if name, after, found := cutClassName(text); found {
			ranges, known := namedClasses[name]
			if !known {
				return set, "", false
			}
			for ; ranges != ""; ranges = ranges[2:] {
				set.add(ranges[0], ranges[1])
			}
			text = after
			continue
		}
		var from, to byte
		if from, text, ok = unescape(text); !ok {
			return set, "", false
		}
		set.add(from, from)
		if len(text) > 1 && text[0] == '-' && text[1] != ']' {
			if to, text, ok = unescape(text[1:]); !ok {
				return set, "", false
			}
			set.add(from, to)
		}
	}
	return set, text[1:], true
}

func cutClassName(text string) (name, rest string, found bool) {
	if text, found = strings.CutPrefix(text, "[:"); !found {
		return "", "", false
	}
	if name, rest, found = strings.Cut(text, "]"); !found {
		return "", "", false
	}
	name, found = strings.CutSuffix(name, ":")
	return name, rest, found
}

// matches backtracks to the latest star only, which is enough and keeps a hostile pattern cheap.
func (s *segment) matches(name string) bool {
	if n := len(s.steps); n > 0 && name != "" && !s.steps[n-1].star && !s.steps[n-1].accepts.has(name[len(name)-1]) {
		return false // the last byte settles most patterns, such as *.o
	}
	next, star, resume := 0, -1, 0
	for at := 0; at < len(name); {
		switch {
		case next < len(s.steps) && s.steps[next].star:
			star, resume = next, at
			next++
		case next < len(s.steps) && s.steps[next].accepts.has(name[at]):
			next++
			at++
		case star >= 0:
			resume++
			next, at = star+1, resume
		default:
			return false
		}
	}
	for next < len(s.steps) && s.steps[next].star {
		next++
	}
	return next == len(s.steps)
}

// matchPath is to names and ** what segment.matches is to bytes and *.
func matchPath(segments []segment, path string) bool {
	next, deep, resume := 0, -1, ""
	for path != "" {
		name, rest, _ := strings.Cut(path, "/")
		switch {
		case next < len(segments) && segments[next].deep:
			deep, resume = next, path
			next++
		case next < len(segments) && segments[next].matches(name):
			next++
			path = rest
		case deep >= 0:
			_, resume, _ = strings.Cut(resume, "/")
			next, path = deep+1, resume
		default:
			return false
		}
	}
	for next < len(segments) && segments[next].deep {
		next++
	}
	return next == len(segments)
}
