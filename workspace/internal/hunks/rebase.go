package hunks

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/linediff"
	"tenon/workspace/internal/blob"
	"tenon/workspace/internal/textform"
)

// Rebase moves the hunks to a new text, which is nil if there is no such text file. A pending hunk whose
// new side is there becomes applied, and an applied one whose old side is there becomes pending again,
// unless byApply says that an apply made this text.
func (f *File) Rebase(text *blob.Blob, form textform.Form, byApply bool, ids *Counter) {
	switch {
	case text == nil:
		f.Text = nil
		for i := range f.Hunks {
			f.Hunks[i].Unplaced, f.Hunks[i].At, f.Hunks[i].AtEnd = true, 0, 0
		}
	case f.Text == nil || f.Form != form || f.Text.Data != text.Data:
		f.Form = form
		f.move(text, nil, byApply, ids)
	}
}

// Flip records that the chosen hunks were turned to their other side, which gave text.
func (f *File) Flip(chosen Choice, text *blob.Blob, ids *Counter) { f.move(text, chosen, true, ids) }

// Add takes in hunks that are anchored elsewhere. They give way to those already pending, and one that only
// repeats a pending hunk is dropped.
func (f *File) Add(hunks []Hunk, ids *Counter) {
	added := map[string]bool{}
	for _, h := range hunks {
		added[h.ID] = true
		h.Unplaced, h.At, h.AtEnd = true, 0, 0
		f.Hunks = append(f.Hunks, h)
	}
	if f.Text != nil {
		f.move(f.Text, nil, false, ids)
	}
	pending := f.Splices(Status.Pending)
	f.Hunks = slices.DeleteFunc(f.Hunks, func(h Hunk) bool {
		settled := linediff.Splice{Start: h.At, End: h.AtEnd, Text: h.Other}
		return added[h.ID] && h.Conflict() && slices.Contains(pending, settled)
	})
}

// Carry returns the change from before to after as hunks of now, a later version of before.
func Carry(before, after, now *blob.Blob, form textform.Form, ids *Counter) *File {
	f := &File{Text: before, Form: form}
	f.Stage(before.Data, linediff.Diff(before.Data, after.Data), ids)
	f.Rebase(now, form, false, ids)
	return f
}

func (f *File) move(text *blob.Blob, chosen Choice, byApply bool, ids *Counter) {
	before := *f
	f.Text, f.Hunks = text, slices.Clone(f.Hunks)
	var anchored, missing []int
	for i, h := range f.Hunks {
		if h.Unplaced {
			missing = append(missing, i)
		} else {
			anchored = append(anchored, i)
		}
	}
	group := f.pick(anchored)
	places, exact := locate(group, text.Data, chosen)
	var covered []string // pending hunks that built on a hunk which has just been taken back
	for n, i := range anchored {
		switch p := places[n]; {
		case p.side != neither || !exact:
			f.put(i, p, byApply && (chosen == nil || !chosen(group[n].Status)))
		case group[n].Pending():
			covered = append(covered, group[n].ID)
			fallthrough
		default:
			missing = append(missing, i)
		}
	}
	for _, i := range anchored {
		byApply = byApply || f.Hunks[i].Applied && !before.Hunks[i].Applied
	}
	f.findAgain(missing, byApply)
	f.keepDisjoint(before.Hunks)
	f.sort()
	if len(covered) > 0 && (chosen != nil || !byApply) {
		// Taking a hunk back doesn't change what is proposed, so the two are staged again as one.
		f.Drop(func(s Status) bool { return slices.Contains(covered, s.ID) })
		proposed := f.Proposed()
		f.Stage(proposed, linediff.Diff(proposed, before.Proposed()), ids)
	}
}

func (f *File) pick(indexes []int) []Hunk {
	group := make([]Hunk, len(indexes))
	for n, i := range indexes {
		group[n] = f.Hunks[i]
	}
	return group
}

// findAgain looks for hunks from their last good anchors, with one comparison for each base.
func (f *File) findAgain(indexes []int, byApply bool) {
	byBase := map[*blob.Blob][]int{}
	for _, i := range indexes {
		byBase[f.Hunks[i].Base] = append(byBase[f.Hunks[i].Base], i)
	}
	found := map[int]place{}
	for _, indexes := range byBase {
		slices.SortStableFunc(indexes, func(i, j int) int { return compareAnchors(f.Hunks[i], f.Hunks[j]) })
		places, _ := locate(f.pick(indexes), f.Text.Data, nil)
		for n, i := range indexes {
			found[i], byApply = places[n], byApply || places[n].side == otherSide && !f.Hunks[i].Applied
		}
	}
	for i, p := range found {
		f.put(i, p, byApply)
	}
}

// put anchors a hunk at the place found for it, or else leaves it unplaced.
func (f *File) put(i int, p place, byApply bool) {
	h := &f.Hunks[i]
	h.Unplaced, h.At, h.AtEnd, h.Above, h.Below = true, p.start, p.end, p.above, p.below
	if p.side == neither {
		return
	}
	found := f.Text.Data[p.start:p.end]
	held, other, applied := h.Held(), cmp.Or(p.respaced, h.Other), h.Applied
	if p.side == otherSide || found == other {
		held, other, applied = other, strings.Clone(held), !applied
	}
	if restyled := found != held || found == "" && !f.sameEndings(*h, p); restyled && !blank(f.Text.Data) {
		other = adapt(held, other, found, textform.EndingAt(f.Text.Data, max(p.end-1, 0)))
	}
	if h.Applied && !applied && (byApply || h.Superseded) {
		h.Superseded = true
		return
	}
	if found == other || !f.fits(p, other) || !applied && f.Form.Accepts(found, other) != nil {
		return
	}
	h.Base, h.Start, h.End, h.Other = f.Text, p.start, p.end, other
	h.Applied, h.Unplaced, h.Superseded = applied, false, false
}

// sameEndings reports whether the line above a hunk still ends as it did.
func (f *File) sameEndings(h Hunk, p place) bool {
	was, is := textform.EndingAt(h.Base.Data, max(h.Start-1, 0)), textform.EndingAt(f.Text.Data, max(p.start-1, 0))
	return was == is || was == "" || is == "" || p.side == otherSide
}

// fits reports whether other can go in at a place without running two lines together.
func (f *File) fits(p place, other string) bool {
	text := f.Text.Data
	startsLine := p.start == 0 || text[p.start-1] == '\n'
	return startsLine && (other == "" || p.end == len(text) || strings.HasSuffix(other, "\n"))
}

// adapt changes the line ends of other as those of held were changed to give found, as an editor that
// normalises a file or adds its final newline does.
func adapt(held, other, found, ending string) string {
	switch had, has := strings.HasSuffix(held, "\n"), strings.HasSuffix(found, "\n"); {
	case has && !had && other != "" && !strings.HasSuffix(other, "\n"):
		other += "\n"
	case had && !has:
		other = linediff.Bare(other)
	}
	return textform.Restyle(found, other, ending)
}

// keepDisjoint puts back as it was any hunk that became pending on top of another pending one.
func (f *File) keepDisjoint(before []Hunk) {
	var pending []int
	for i, h := range f.Hunks {
		if h.Pending() {
			pending = append(pending, i)
		}
	}
	slices.SortStableFunc(pending, func(i, j int) int { return compareAnchors(f.Hunks[i], f.Hunks[j]) })
	for n := 1; n < len(pending); n++ {
		winner, loser := pending[n-1], pending[n]
		a, b := f.Hunks[winner], f.Hunks[loser]
		rivals := a.Start == b.End && before[winner].Base != before[loser].Base
		if !clash(a.Splice(), b.Splice()) && !rivals {
			continue
		}
		if before[loser].Pending() && !before[winner].Pending() {
			winner, loser = loser, winner
		}
		at, atEnd := f.Hunks[loser].At, f.Hunks[loser].AtEnd
		f.Hunks[loser] = before[loser]
		f.Hunks[loser].Unplaced, f.Hunks[loser].At, f.Hunks[loser].AtEnd = true, at, atEnd
		// Or rejecting the hunk that was staged over an applied one would bring that one back.
		f.Hunks[loser].Superseded = before[loser].Applied
		pending[n] = winner
	}
}

// clash reports whether two splices overlap, or the first leaves a line unfinished for the second to run into.
func clash(first, second linediff.Splice) bool {
	if first.Start > second.Start || first.Start == second.Start && first.End > second.End {
		first, second = second, first
	}
	unfinished := first.Text != "" && !strings.HasSuffix(first.Text, "\n")
	return first.Start < second.End && second.Start < first.End || unfinished
}
