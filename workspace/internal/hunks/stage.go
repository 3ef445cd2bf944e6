package hunks

import (
	"slices"
	"strings"

	"tenon/internal/fault"
	"tenon/internal/linediff"
	"tenon/workspace/internal/textform"
)

// Stage folds sorted splices of the proposed text into the hunks. Pending hunks that they touch are
// worked out afresh, conflicts that they cover are dropped, and the rest keep their ids.
func (f *File) Stage(proposed string, splices []linediff.Splice, ids *Counter) {
	f.dropConflictsUnder(linediff.WholeLines(proposed, splices))
	var pending, kept []Hunk
	for _, h := range f.Hunks {
		if h.Pending() {
			pending = append(pending, h)
		} else {
			kept = append(kept, h)
		}
	}
	growth := 0 // of the hunks passed so far: an offset in proposed, less that in f.Text
	for edits := linediff.Narrow(proposed, splices); len(edits) > 0; {
		for len(pending) > 0 && pending[0].Start+growth+len(pending[0].Other) < edits[0].Start {
			growth += pending[0].Splice().Growth()
			kept, pending = append(kept, pending[0]), pending[1:]
		}
		c := cluster(pending, edits, growth)
		wanted := linediff.ApplyWithin(proposed, c.start, c.end, edits[:c.edits])
		kept = append(kept, f.between(c.start-growth, c.end-c.growth, wanted, pending[:c.hunks], ids)...)
		pending, edits, growth = pending[c.hunks:], edits[c.edits:], c.growth
	}
	f.Hunks = append(kept, pending...)
	f.sort()
	f.dropIfVoid()
}

// run is a stretch of the proposed text in which edits and pending hunks touch each other.
type run struct{ start, end, hunks, edits, growth int }

func cluster(pending []Hunk, edits []linediff.Splice, growth int) run {
	r := run{start: edits[0].Start, end: edits[0].End, growth: growth}
	for {
		switch {
		case r.edits < len(edits) && edits[r.edits].Start <= r.end:
			r.end = max(r.end, edits[r.edits].End)
			r.edits++
		case r.hunks < len(pending) && pending[r.hunks].Start+r.growth <= r.end:
			h := pending[r.hunks]
			r.start, r.end = min(r.start, h.Start+r.growth), max(r.end, h.Start+r.growth+len(h.Other))
			r.growth += h.Splice().Growth()
			r.hunks++
		default:
			return r
		}
	}
}

// between returns the hunks that turn a span of the text into wanted, reusing any of former that still fits.
func (f *File) between(start, end int, wanted string, former []Hunk, ids *Counter) []Hunk {
	var made []Hunk
	for _, d := range linediff.Diff(f.Text.Data[start:end], wanted) {
		d.Start, d.End = d.Start+start, d.End+start
		if i := slices.IndexFunc(former, func(h Hunk) bool { return h.Splice() == d }); i >= 0 {
			made = append(made, former[i])
		} else {
			made = append(made, f.newHunk(d, ids))
		}
	}
	return made
}

func (f *File) newHunk(s linediff.Splice, ids *Counter) Hunk {
	return Hunk{
		Status: Status{ID: ids.Next()},
		Base:   f.Text, Start: s.Start, End: s.End, At: s.Start, AtEnd: s.End,
		Other: strings.Clone(s.Text), // so as not to keep a whole proposal alive
	}
}

func (f *File) dropConflictsUnder(splices []linediff.Splice) {
	growth := 0
	f.Hunks = slices.DeleteFunc(f.Hunks, func(h Hunk) bool {
		if h.Pending() {
			growth += h.Splice().Growth()
		}
		start, end := h.At+growth, h.AtEnd+growth
		return h.Conflict() && slices.ContainsFunc(splices, func(s linediff.Splice) bool {
			if start == end {
				return s.Start <= start && end <= s.End
			}
			return s.Start < end && start < s.End
		})
	})
}

// dropIfVoid forgets pending hunks that cancel out, as adding and removing one of several equal lines do.
func (f *File) dropIfVoid() {
	growth := 0
	for _, s := range f.Splices(Status.Pending) {
		growth += s.Growth()
	}
	if growth == 0 && f.Proposed() == f.Text.Data {
		f.Drop(Status.Pending)
	}
}

// Settle makes a conflict pending, by letting it replace whatever has taken its place.
func (f *File) Settle(id string, ids *Counter) error {
	i := slices.IndexFunc(f.Hunks, func(h Hunk) bool { return h.ID == id })
	conflict, text := f.Hunks[i], f.Text.Data
	s := linediff.Splice{
		Start: conflict.At, End: conflict.AtEnd, Text: conflict.Above + conflict.Other + conflict.Below,
	}
	if s.Text != "" && s.End < len(text) && !strings.HasSuffix(s.Text, "\n") {
		s.Text += "\n"
	}
	if last := linediff.LineStart(text, s.Start); last < s.Start {
		s.Start, s.Text = last, text[last:s.Start]+"\n"+s.Text
	}
	s.Text = textform.Restyle(text[s.Start:s.End], s.Text, textform.EndingAt(text, s.Start))
	if err := f.Form.Accepts(text[s.Start:s.End], s.Text); err != nil {
		return err
	}
	for _, h := range f.Hunks {
		if h.Pending() && (clash(h.Splice(), s) || clash(s, h.Splice())) {
			return fault.Errorf(fault.Stale,
				"hunk %s now covers the same lines as hunk %s; reject one of them, or amend the file", id, h.ID)
		}
	}
	if s.Text == text[s.Start:s.End] {
		f.Hunks = slices.Delete(f.Hunks, i, i+1)
	} else {
		f.Hunks[i] = f.newHunk(s, ids)
	}
	f.sort()
	return nil
}
