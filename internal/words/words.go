// Package words helps to word messages.
package words

import (
	"fmt"
	"strings"
)

// Count is a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Shorten keeps at most width characters of a text's first line, and ends in an ellipsis if it left any out.
func Shorten(text string, width int) string {
	line, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	line = strings.TrimSpace(line)
	if !more && fmt.Sprintf("%.*s", width, line) == line {
		return line
	}
	return strings.TrimSpace(fmt.Sprintf("%.*s", width-1, line)) + "…"
}

// Distance counts the bytes to insert, delete, change or swap to turn a into b, up to limit.
func Distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if gap := max(len(a)-len(b), len(b)-len(a)); gap >= limit || a == "" || b == "" {
		return min(gap, limit)
	}
	best := limit
	try := func(a, b string) {
		if best > 1 {
			best = 1 + Distance(a, b, best-1)
		}
	}
	try(a[1:], b[1:])
	try(a[1:], b)
	try(a, b[1:])
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		try(a[2:], b[2:])
	}
	return best
}
