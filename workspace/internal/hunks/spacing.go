package hunks

import (
	"slices"
	"strings"

	"tenon/internal/linediff"
)

// indentContext is how many lines on each side of a hunk show how the indentation has changed.
const indentContext = 40

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// followSpacing places a hunk whose lines have changed only in their white space, if its other side can be
// given the same change.
func followSpacing(h Hunk, text string, loose *linediff.Alignment) (place, bool) {
	p := follow(h, text, loose)
	if h.Start == h.End {
		if p.side != heldSide {
			return p, false
		}
		var ok bool
		p.respaced, ok = indentsAround(h, text, p).apply(h.Other)
		return p, ok
	}
	first, start := loose.Below(h.Start)
	last, end := loose.Above(h.End)
	// A hunk that is itself about white space disagrees with whoever changed that.
	if first != h.Start || last != h.End || start > end || linediff.SameTokens(h.Held(), h.Other) {
		return p, false
	}
	held, found := linesOf(h.Held()), linesOf(text[start:end])
	if !slices.EqualFunc(held, found, linediff.SameTokens) {
		return p, false
	}
	p = placeOf(heldSide, start, end)
	other, ok := respaceWithin(held, found, linesOf(h.Other))
	if !ok {
		return p, false
	}
	p.respaced, ok = indentsAround(h, text, p).apply(other)
	return p, ok
}

// reindented reports whether any line may have changed its indentation. Ordinary typing changes none, and so needn't
// pay for a look around every hunk.
func reindented(base, text string) bool {
	const several = "?"
	indentOf := map[string]string{} // by gist
	for line := range strings.Lines(base) {
		gist, indent := linediff.Gist(line), linediff.Indent(line)
		if known, seen := indentOf[gist]; seen && known != indent {
			indent = several
		}
		indentOf[gist] = indent
	}
	for line := range strings.Lines(text) {
		if known, seen := indentOf[linediff.Gist(line)]; seen && known != linediff.Indent(line) {
			return true
		}
	}
	return false
}

// followIndent gives a placed hunk's new lines the indentation that the lines around it have taken.
func followIndent(h Hunk, text string, p place) place {
	if around := indentsAround(h, text, p); around.changed() && !around.mixed {
		if respaced, ok := around.apply(h.Other); ok {
			p.respaced = respaced
		}
	}
	return p
}

// respaceWithin makes to other the changes of spacing inside lines that turned held into found.
func respaceWithin(held, found, other []string) (string, bool) {
	sameInside := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	switch {
	case len(other) == 0 || slices.EqualFunc(held, found, sameInside):
		return strings.Join(other, ""), true
	case len(other) != len(held):
		return "", false
	}
	for i := range other {
		var ok bool
		if other[i], ok = respaceLine(held[i], found[i], other[i]); !ok {
			return "", false
		}
	}
	return strings.Join(other, ""), true
}

// respaceLine takes from found the tokens that other starts and ends with in common with held. It fails if the
// spacing changed between them, where the hunk's own change is. The line keeps other's indentation and end.
func respaceLine(held, found, other string) (string, bool) {
	was, is, want := linediff.Tokens(held), linediff.Tokens(found), linediff.Tokens(other)
	if len(was) == 0 || len(want) == 0 {
		return other, true
	}
	indent, end := other[:want[0].At], other[want[len(want)-1].End():]
	span := func(line string, tokens []linediff.Token, first, last int) string {
		return line[tokens[first].At:tokens[last].End()]
	}
	head, tail, most := 0, 0, min(len(was), len(want))
	for head < most && span(held, was, max(head-1, 0), head) == span(other, want, max(head-1, 0), head) {
		head++
	}
	for ; head+tail < most; tail++ {
		i, j, next := len(was)-1-tail, len(want)-1-tail, min(tail, 1)
		if span(held, was, i, i+next) != span(other, want, j, j+next) {
			break
		}
	}
	// between is the changed tokens with the spaces beside them.
	between := func(tokens []linediff.Token) (start, end int) {
		start, end = tokens[0].At, tokens[len(tokens)-1].End()
		if head > 0 {
			start = tokens[head-1].End()
		}
		if tail > 0 {
			end = tokens[len(tokens)-tail].At
		}
		return start, end
	}
	wasStart, wasEnd := between(was)
	isStart, isEnd := between(is)
	wantStart, wantEnd := between(want)
	old, now, change := held[wasStart:wasEnd], found[isStart:isEnd], other[wantStart:wantEnd]
	if old != now {
		// Only the spaces beside the change may differ, and only if the hunk leaves those alone.
		core, newCore := strings.TrimSpace(old), strings.TrimSpace(change)
		if core == "" || newCore == "" || core != strings.TrimSpace(now) ||
			strings.Replace(old, core, newCore, 1) != change {
			return "", false
		}
		change = strings.Replace(now, core, newCore, 1)
	}
	line := indent + found[is[0].At:isStart] + change + found[isEnd:is[len(is)-1].End()] + end
	return line, linediff.SameTokens(line, other)
}

// indents says what each indentation has become, in a hunk's own lines and in those near it.
type indents struct {
	own, near map[string]string
	torn      bool // one indentation of the hunk's own lines became two
	mixed     bool // one became two among all the lines, as when a block is nested, so near can't be relied on
}

// indentsAround pairs the lines of a hunk and around it with those at its place, for as far as they are the same.
func indentsAround(h Hunk, text string, p place) indents {
	in := indents{own: map[string]string{}, near: map[string]string{}}
	note := func(table map[string]string, was, is string) (agrees bool) {
		known, seen := table[linediff.Indent(was)]
		table[linediff.Indent(was)] = linediff.Indent(is)
		return !seen || known == linediff.Indent(is)
	}
	found := linesOf(text[p.start:p.end])
	for i, was := range linesOf(h.Held()) {
		if i < len(found) && !isBlank(was) {
			in.torn = !note(in.own, was, found[i]) || in.torn
			in.mixed = !note(in.near, was, found[i]) || in.mixed
		}
	}
	walk := func(before, after string, next func(string) (line, rest string)) {
		for range indentContext {
			var was, is string
			was, before = next(before)
			is, after = next(after)
			if was == "" || strings.TrimSpace(was) != strings.TrimSpace(is) && linediff.Gist(was) != linediff.Gist(is) {
				return
			}
			in.mixed = !note(in.near, was, is) || in.mixed
		}
	}
	walk(h.Base.Data[:h.Start], text[:p.start], lastLine)
	walk(h.Base.Data[h.End:], text[p.end:], firstLine)
	return in
}

// firstLine cuts the first line that isn't blank from a text.
func firstLine(text string) (line, rest string) {
	for rest = text; rest != ""; {
		end := linediff.LineEnd(rest, 0)
		if line, rest = rest[:end], rest[end:]; !isBlank(line) {
			return line, rest
		}
	}
	return "", ""
}

// lastLine cuts the last line that isn't blank from a text.
func lastLine(text string) (line, rest string) {
	for rest = text; rest != ""; {
		start := linediff.LineStart(rest, len(rest)-1)
		if line, rest = rest[start:], rest[:start]; !isBlank(line) {
			return line, rest
		}
	}
	return "", ""
}

func (in indents) changed() bool {
	for was, is := range in.near {
		if was != is {
			return true
		}
	}
	return false
}

// apply indents lines anew. It fails if there is no telling what one of their indentations would have become.
func (in indents) apply(text string) (string, bool) {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if !isBlank(line) {
			was := linediff.Indent(line)
			is, known := in.become(was)
			if !known {
				return "", false
			}
			line = is + line[len(was):]
		}
		out.WriteString(line)
	}
	return out.String(), true
}

func (in indents) become(indent string) (string, bool) {
	if is, known := in.own[indent]; known || in.mixed {
		return is, known && !in.torn
	}
	if is, known := in.near[indent]; known {
		return is, true
	}
	if !in.changed() {
		return indent, true
	}
	// An unseen depth follows if all the others were scaled alike, as from two spaces to four or to a tab.
	for was, is := range in.near {
		if was == "" || is == "" {
			continue
		}
		scale := func(indent string) (string, bool) {
			even := strings.Trim(indent, was[:1]) == "" && len(indent)*len(is)%len(was) == 0
			return strings.Repeat(is[:1], len(indent)*len(is)/len(was)), even
		}
		for otherWas, otherIs := range in.near {
			if scaled, even := scale(otherWas); !even || scaled != otherIs {
				return "", false
			}
		}
		return scale(indent)
	}
	return "", false
}

// FollowFormatter anchors each chosen applied hunk that a formatter has rewritten at its lines as they are now, so
// that it can be undone. Those lines become its new side, and so are not lost.
func (f *File) FollowFormatter(chosen Choice) {
	for i := range f.Hunks {
		h := &f.Hunks[i]
		if f.Text == nil || !h.Applied || !h.Unplaced || h.Superseded || h.Above+h.Below != "" || !chosen(h.Status) {
			continue
		}
		held, found := h.Held(), f.Text.Data[h.At:h.AtEnd]
		fits := f.fits(placeOf(heldSide, h.At, h.AtEnd), h.Other)
		if fits && linediff.HasWord(held) && sameButForLayout(held, found) && !sameButForLayout(held, h.Other) {
			h.Base, h.Start, h.End, h.Unplaced = f.Text, h.At, h.AtEnd, false
		}
	}
}

// sameButForLayout reports whether two runs of lines start at one depth, and differ only in spacing, wrapping, the
// kind of quotes, semicolons, and commas before a closing bracket.
func sameButForLayout(a, b string) bool {
	depth := func(text string) string { return linediff.Indent(strings.TrimLeft(text, "\r\n")) }
	content := func(text string) (kept []string) {
		for _, token := range linediff.Tokens(strings.ReplaceAll(text, "'", `"`)) {
			if last := len(kept) - 1; last >= 0 && kept[last] == "," && strings.Contains(")]}", token.Text) {
				kept = kept[:last]
			}
			if token.Text != ";" {
				kept = append(kept, token.Text)
			}
		}
		return kept
	}
	return depth(a) == depth(b) && slices.Equal(content(a), content(b))
}
