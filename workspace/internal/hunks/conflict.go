package hunks

import (
	"slices"
	"strings"

	"tenon/internal/linediff"
)

// maxTraceBytes bounds the changed lines around a conflict that are compared word by word, on each keystroke.
const maxTraceBytes = 16 << 10

// ownLines finds what has become of the lines of a hunk that can't be placed. Taking the proposal replaces
// these, so they must include no other line, however much has changed around them.
func ownLines(h Hunk, text string, loose *linediff.Alignment) place {
	base := h.Base.Data
	large := func(s linediff.Stretch) bool { return max(s.WasEnd-s.WasStart, s.End-s.Start) > maxTraceBytes }
	// A lone bracket may be matched with one that a formatter made, so lines with words are better bounds.
	s := loose.Between(h.Start, h.End, func(start, end int) bool { return linediff.HasWord(base[start:end]) })
	if large(s) {
		s = loose.Between(h.Start, h.End, func(start, end int) bool { return !isBlank(base[start:end]) })
	}
	r := rewrite{was: linesOf(base[s.WasStart:s.WasEnd]), is: linesOf(text[s.Start:max(s.Start, s.End)])}
	if r.traces = make([]linediff.Trace, len(r.was)); !large(s) {
		r.traces = linediff.TraceLines(r.was, r.is)
	}
	own := span{linediff.CountLines(base[s.WasStart:h.Start]), linediff.CountLines(base[s.WasStart:h.End])}
	joined, now := r.cover(own)
	start := s.Start + len(join(r.is, 0, now.start))
	p := placeOf(neither, start, start+len(join(r.is, now.start, now.end)))
	p.above, p.below = join(r.was, joined.start, own.start), join(r.was, own.end, joined.end)
	return p
}

// span is the lines from start up to end.
type span struct{ start, end int }

func join(lines []string, start, end int) string { return strings.Join(lines[start:end], "") }

// trim leaves out the blank lines at both ends of a span.
func (s span) trim(lines []string) span {
	for s.start < s.end && isBlank(lines[s.end-1]) {
		s.end--
	}
	for s.start < s.end && isBlank(lines[s.start]) {
		s.start++
	}
	return s
}

// rewrite is a run of lines before and after a change.
type rewrite struct {
	was, is []string
	traces  []linediff.Trace // of each line of was
}

// cover returns the lines that stand for some earlier ones, and those earlier ones with any that were joined to them.
func (r rewrite) cover(own span) (joined, now span) {
	core := own.trim(r.was)
	now, found := r.traced(core)
	wasGap, gap := r.gap(own)
	others := wasGap.trim(r.was)
	// Where the hunk's first or last line is beyond recognition, its place reaches to the neighbour's.
	openAbove, openBelow := others.start >= own.start, others.end <= own.end
	switch {
	case found:
		if !r.traces[core.start].Found && openAbove {
			now.start = min(now.start, gap.start)
		}
		if !r.traces[core.end-1].Found && openBelow {
			now.end = max(now.end, gap.end)
		}
	case others.start == others.end || openAbove && openBelow:
		now = gap
	case wasGap.end-wasGap.start == gap.end-gap.start:
		now = span{gap.start + own.start - wasGap.start, gap.start + own.end - wasGap.start}
	case openBelow:
		now = span{gap.end, gap.end}
	default:
		now = span{gap.start, gap.start}
	}
	joined = own
	if now = r.withoutOthers(own, now.trim(r.is)); found && now.start < now.end {
		joined, now = r.withJoined(own, now)
		now = r.withClosers(joined, now)
	}
	// The blank lines at the hunk's own ends are its own too.
	for n := core.start - own.start; n > 0 && now.start > 0 && isBlank(r.is[now.start-1]); n-- {
		now.start--
	}
	for n := own.end - core.end; n > 0 && now.end < len(r.is) && isBlank(r.is[now.end]); n-- {
		now.end++
	}
	return joined, now
}

// traced returns the lines that hold what is recognisable of some earlier ones.
func (r rewrite) traced(own span) (now span, found bool) {
	for _, t := range r.traces[own.start:own.end] {
		if !t.Found {
			continue
		}
		if !found {
			now.start, found = t.First, true
		}
		now.end = t.Last + 1
	}
	return now, found
}

// gap returns what lies between the nearest recognisable lines on either side of some lines, before and after.
func (r rewrite) gap(own span) (was, is span) {
	was, is = own, span{0, len(r.is)}
	for was.start > 0 && !r.traces[was.start-1].Found {
		was.start--
	}
	for was.end < len(r.was) && !r.traces[was.end].Found {
		was.end++
	}
	if was.start > 0 {
		is.start = r.traces[was.start-1].Last + 1
	}
	if was.end < len(r.was) {
		is.end = max(r.traces[was.end].First, is.start)
	}
	return was, is
}

// withoutOthers drops lines from the ends of now that are plainly other lines, which share words with the hunk's.
func (r rewrite) withoutOthers(own, now span) span {
	foreign := func(line string) bool {
		gist := linediff.Gist(line)
		same := func(was string) bool { return linediff.Gist(was) == gist }
		return linediff.HasWord(line) && slices.ContainsFunc(r.was, same) &&
			!slices.ContainsFunc(r.was[own.start:own.end], same)
	}
	for now.start < now.end && foreign(r.is[now.end-1]) {
		now.end--
	}
	for now.start < now.end && foreign(r.is[now.start]) {
		now.start++
	}
	return now
}

// withJoined adds the neighbours that share a line with the hunk now.
func (r rewrite) withJoined(own, now span) (span, span) {
	for i := own.start - 1; i >= 0; i-- {
		if t := r.traces[i]; t.Found && t.Last < now.start {
			break
		} else if t.Found {
			own.start, now.start = i, min(now.start, t.First)
		}
	}
	for i := own.end; i < len(r.was); i++ {
		if t := r.traces[i]; t.Found && t.First >= now.end {
			break
		} else if t.Found {
			own.end, now.end = i+1, max(now.end, t.Last+1)
		}
	}
	return own, now
}

// withClosers adds the lines that only close brackets which were opened in now, as when a line was wrapped.
func (r rewrite) withClosers(own, now span) span {
	depth := func(text string) (n int) {
		for _, pair := range []string{"()", "[]", "{}"} {
			n += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
		}
		return n
	}
	extra := depth(join(r.is, now.start, now.end)) - depth(join(r.was, own.start, own.end))
	for ; extra > 0 && now.end < len(r.is) && !linediff.HasWord(r.is[now.end]) && depth(r.is[now.end]) < 0; now.end++ {
		extra += depth(r.is[now.end])
	}
	return now
}
