// Package linediff compares texts by line. A line ends after its LF, so a CR is ordinary
// content, as it is to git. All positions are byte offsets.
package linediff

import "strings"

// Splice replaces the bytes from Start up to End of a text.
type Splice struct {
	Start, End int
	Text       string
}

// Growth is how many bytes longer the splice makes a text.
func (s Splice) Growth() int { return len(s.Text) - (s.End - s.Start) }

// Apply makes sorted, disjoint splices.
func Apply(text string, splices []Splice) string {
	if len(splices) == 0 {
		return text
	}
	return ApplyWithin(text, 0, len(text), splices)
}

// ApplyWithin returns text[start:end] after the splices, which all lie inside that span.
func ApplyWithin(text string, start, end int, splices []Splice) string {
	size := end - start
	for _, s := range splices {
		size += s.Growth()
	}
	var out strings.Builder
	out.Grow(size)
	for _, s := range splices {
		out.WriteString(text[start:s.Start])
		out.WriteString(s.Text)
		start = s.End
	}
	out.WriteString(text[start:end])
	return out.String()
}

// WholeLines widens sorted splices to replace whole lines with whole lines, joining those that share one.
func WholeLines(text string, splices []Splice) []Splice {
	var wide []Splice
	for len(splices) > 0 {
		start, end, n := LineStart(text, splices[0].Start), 0, 0
		for n == 0 ||
			n < len(splices) &&
				(splices[n].Start < end || splices[n].Start == splices[n-1].End || !atLineStart(text, end)) {
			if s := splices[n]; s.End >= end {
				end = widenedEnd(text, s)
			}
			n++
		}
		wide = append(wide, Splice{start, end, ApplyWithin(text, start, end, splices[:n])})
		splices = splices[n:]
	}
	return wide
}

func widenedEnd(text string, s Splice) int {
	endsLine := strings.HasSuffix(s.Text, "\n") || s.Text == "" && atLineStart(text, s.Start)
	if endsLine && atLineStart(text, s.End) {
		return s.End
	}
	return LineEnd(text, s.End)
}

// Narrow reduces sorted splices to the runs of lines that they really change.
func Narrow(text string, splices []Splice) []Splice {
	var narrow []Splice
	for _, s := range WholeLines(text, splices) {
		for _, d := range Diff(text[s.Start:s.End], s.Text) {
			narrow = append(narrow, Splice{s.Start + d.Start, s.Start + d.End, d.Text})
		}
	}
	return narrow
}

// Join merges sorted splices that touch.
func Join(splices []Splice) []Splice {
	var joined []Splice
	for _, s := range splices {
		if n := len(joined) - 1; n >= 0 && joined[n].End == s.Start {
			joined[n].End = s.End
			joined[n].Text += s.Text
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// LineStart returns where the line that holds offset starts.
func LineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// LineEnd returns where the line that holds offset ends, after its LF.
func LineEnd(text string, offset int) int {
	if n := strings.IndexByte(text[offset:], '\n'); n >= 0 {
		return offset + n + 1
	}
	return len(text)
}

func atLineStart(text string, offset int) bool { return offset == 0 || text[offset-1] == '\n' }

// Bare returns a line without its LF or CRLF.
func Bare(line string) string {
	if rest, ok := strings.CutSuffix(line, "\n"); ok {
		return strings.TrimSuffix(rest, "\r")
	}
	return line
}

// SameLines reports whether two texts differ at most in how their lines end.
func SameLines(a, b string) bool {
	if a == b {
		return true
	}
	same := LineStart(a, CommonPrefix(a, b))
	a, b = a[same:], b[same:]
	n, ok := CutLines(a, b)
	return ok && n == len(a)
}

// CutLines reports whether text starts with the given lines, however they end, and how many bytes they take.
func CutLines(text, lines string) (int, bool) {
	n := 0
	for line := range strings.Lines(lines) {
		end := LineEnd(text, n)
		if n == end || Bare(text[n:end]) != Bare(line) {
			return 0, false
		}
		n = end
	}
	return n, true
}

// CommonPrefix counts the bytes that two texts start with.
func CommonPrefix(a, b string) int {
	n, limit := 0, min(len(a), len(b))
	for n+compareBlock <= limit && a[n:n+compareBlock] == b[n:n+compareBlock] {
		n += compareBlock
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) int {
	whole := len(a)
	for len(a) >= compareBlock && len(b) >= compareBlock && a[len(a)-compareBlock:] == b[len(b)-compareBlock:] {
		a, b = a[:len(a)-compareBlock], b[:len(b)-compareBlock]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return whole - len(a)
}

// compareBlock is large enough for the runtime's vectorised comparison to pay.
const compareBlock = 1024
