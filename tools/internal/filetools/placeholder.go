package filetools

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"tenon/internal/linediff"
)

const (
	commentStart = `(?://|/\*|\{/\*|#|--|<!--|;|%|\*|\(\*|"""|''')`
	ellipsis     = `(?:\.\.\.|…)`
	remainder    = `(?:rest|remainder|remaining|existing|previous|original|other|same|everything else|all else)`
	sourceWord   = `(?:code|file|contents?|functions?|methods?|class(?:es)?|implementations?|imports|logic|body|tests|lines|module|component|fields|cases|config\w*|styles|routes)`
	untouched    = `(?:unchanged|unmodified|untouched|omitted|elided|truncated|for brevity|the same|as before|as above|as is|no changes?|goes here|not shown)`
)

// patterns match a lower-case line. One that is certain can't be an ordinary comment; a likely one can.
var patterns = sync.OnceValue(func() (p struct{ comment, certain, likely *regexp.Regexp }) {
	anyOf := func(forms ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(forms, "|")) }
	hint := `\b(?:` + remainder + `|` + untouched + `)\b`
	p.comment = anyOf(`^`+commentStart, `^[(\[<]?\s*`+ellipsis+`[\s(\[]`, `^[(\[][a-z .…]+[)\]]$`)
	p.certain = anyOf(
		`^\W*`+ellipsis+`.*`+hint,
		hint+`.*`+ellipsis+`\W*$`,
		`^\W*(?:keep |the )*`+remainder+`(?: of)?(?: the)?(?: `+sourceWord+
			`)?(?: is| are| remains?| stays?)?\W+(?:here|`+untouched+`)\W*$`,
		`^\W*(?:keep |the )*`+remainder+`(?: of)?(?: the)? `+sourceWord+`\W*$`,
		`^\W*(?:unchanged|same as before|no changes)\W*$`)
	p.likely = anyOf(`\b(?:`+remainder+`|`+sourceWord+`)\b.*\b`+untouched+`\b`, `\bunchanged\b`,
		`\b(?:keep existing|rest of)\b.*\b`+sourceWord+`\b`, `^`+commentStart+`\s*`+ellipsis+`\W*$`)
	return p
})

// maxLength is the longest line that could be a placeholder.
const maxLength = 160

// placeholder is a line of a proposed text that stands in for code.
type placeholder struct {
	Line int // 1-based
	Text string
}

// findPlaceholder looks for a new comment in proposed that speaks of omitted code, where code of current has gone.
func findPlaceholder(current, proposed string) (placeholder, bool) {
	old, changed := wordyLines(current), wordyLines(proposed)
	shrank := len(changed.hashes) < len(old.hashes)*3/4
	for _, gap := range linediff.Gaps(old.hashes, changed.hashes) {
		lost, gained := countCode(old.lines[gap.OldStart:gap.OldEnd]), countCode(changed.lines[gap.NewStart:gap.NewEnd])
		if lost == 0 && !shrank {
			continue
		}
		for i := gap.NewStart; i < gap.NewEnd; i++ {
			if line := changed.lines[i]; standsIn(line.Text, lost > gained || shrank) &&
				!slices.Contains(old.hashes, changed.hashes[i]) {
				return line, true
			}
		}
	}
	return placeholder{}, false
}

// standsIn judges one line. Code may come before a certain placeholder, as in "pass  # rest unchanged".
func standsIn(line string, codeShrank bool) bool {
	if len(line) > maxLength {
		return false
	}
	p, line := patterns(), strings.ToLower(line)
	if p.comment.MatchString(line) {
		return p.certain.MatchString(line) || codeShrank && p.likely.MatchString(line)
	}
	for _, opener := range []string{" # ", " // ", " /* ", " -- "} {
		if _, comment, ok := strings.Cut(line, opener); ok && codeShrank && p.certain.MatchString(comment) {
			return true
		}
	}
	return false
}

type text struct {
	lines  []placeholder
	hashes []uint64
}

// wordyLines leaves out blank lines and bare brackets, which would match their like anywhere.
func wordyLines(source string) text {
	var t text
	isWordy := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '…' }
	for i, line := range strings.Split(source, "\n") {
		if line = strings.TrimSpace(line); strings.ContainsFunc(line, isWordy) {
			t.lines, t.hashes = append(t.lines, placeholder{i + 1, line}), append(t.hashes, linediff.Hash(line))
		}
	}
	return t
}

func countCode(lines []placeholder) int {
	count := 0
	for _, line := range lines {
		if !patterns().comment.MatchString(line.Text) {
			count++
		}
	}
	return count
}
