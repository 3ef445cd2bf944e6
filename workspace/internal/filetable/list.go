package filetable

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
)

// chunkSize balances the two costs of a change: copying one chunk, and copying the list of chunks.
const chunkSize = 256

// A list is an immutable set of entries in path order. Lists share the chunks that they have in common.
type list []*chunk

type chunk struct {
	entries []*Entry // never empty
	sum     atomic.Pointer[sum]
}

// An edit puts an entry at a path, or removes the one there if entry is nil.
type edit struct {
	path  string
	entry *Entry
}

// seek returns the position of the first entry at or after path.
func (l list) seek(path string) (chunkIndex, entryIndex int) {
	c := sort.Search(len(l), func(i int) bool { return l[i].last() >= path })
	if c == len(l) {
		return c, 0
	}
	entries := l[c].entries
	return c, sort.Search(len(entries), func(i int) bool { return entries[i].Path >= path })
}

func (c *chunk) last() string { return c.entries[len(c.entries)-1].Path }

func (l list) lookup(path string) *Entry {
	if c, i := l.seek(path); c < len(l) && l[c].entries[i].Path == path {
		return l[c].entries[i]
	}
	return nil
}

// under yields the entry at path and all those below it.
func (l list) under(path string) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		if entry := l.lookup(path); entry != nil && !yield(entry) {
			return
		}
		prefix := join(path, "")
		for c, i := l.seek(prefix); c < len(l); c, i = c+1, 0 {
			for _, entry := range l[c].entries[i:] {
				if !strings.HasPrefix(entry.Path, prefix) || !yield(entry) {
					return
				}
			}
		}
	}
}

// with returns the list after edits, which have distinct paths.
func (l list) with(edits []edit) list {
	if len(edits) == 0 {
		return l
	}
	slices.SortFunc(edits, func(a, b edit) int { return strings.Compare(a.path, b.path) })
	next := make(list, 0, len(l)+1)
	for len(edits) > 0 && len(l) > 0 {
		c, _ := l.seek(edits[0].path)
		c = min(c, len(l)-1)
		n := len(edits)
		if c < len(l)-1 {
			n = sort.Search(n, func(i int) bool { return edits[i].path > l[c].last() })
		}
		next = append(next, l[:c]...).extend(merge(l[c].entries, edits[:n]))
		l, edits = l[c+1:], edits[n:]
	}
	return append(next, l...).extend(merge(nil, edits))
}

// extend appends entries as chunks of about equal size.
func (l list) extend(entries []*Entry) list {
	for parts := (len(entries) + chunkSize - 1) / chunkSize; parts > 0; parts-- {
		n := len(entries) / parts
		l, entries = append(l, &chunk{entries: slices.Clone(entries[:n])}), entries[n:]
	}
	return l
}

func merge(entries []*Entry, edits []edit) []*Entry {
	merged := make([]*Entry, 0, len(entries)+len(edits))
	for _, e := range edits {
		for ; len(entries) > 0 && entries[0].Path <= e.path; entries = entries[1:] {
			if entries[0].Path != e.path {
				merged = append(merged, entries[0])
			}
		}
		if e.entry != nil {
			merged = append(merged, e.entry)
		}
	}
	return append(merged, entries...)
}

// differences returns, in order, the paths at which two lists differ. It reads only the chunks that they don't share.
func differences(a, b list) []string {
	var onlyA, onlyB []*Entry
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(a) > 0 && len(b) > 0 && a[0] == b[0]:
			a, b = a[1:], b[1:]
		case len(b) == 0 || len(a) > 0 && a[0].last() <= b[0].last():
			onlyA, a = append(onlyA, a[0].entries...), a[1:]
		default:
			onlyB, b = append(onlyB, b[0].entries...), b[1:]
		}
	}
	var paths []string
	for before, after := range pair(onlyA, onlyB) {
		if before == nil {
			paths = append(paths, after.Path)
		} else if before != after {
			paths = append(paths, before.Path)
		}
	}
	return paths
}

// pair walks two sorted slices together. Where only one has a path, the other side is nil.
func pair(a, b []*Entry) iter.Seq2[*Entry, *Entry] {
	return func(yield func(*Entry, *Entry) bool) {
		for len(a) > 0 || len(b) > 0 {
			var left, right *Entry
			switch {
			case len(b) == 0 || len(a) > 0 && a[0].Path < b[0].Path:
				left, a = a[0], a[1:]
			case len(a) == 0 || a[0].Path != b[0].Path:
				right, b = b[0], b[1:]
			default:
				left, right, a, b = a[0], b[0], a[1:], b[1:]
			}
			if !yield(left, right) {
				return
			}
		}
	}
}
