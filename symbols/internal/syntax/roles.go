package syntax

import (
	"cmp"
	"slices"
	"sort"
)

// span gives a role to the bytes from start up to end.
type span struct {
	start, end uint32
	role       Role
}

// RoleMap knows the role of every byte of a text. In the zero value, everything is a Reference.
type RoleMap struct {
	spans []span // sorted and disjoint; the gaps are references
}

// At is the role of the byte at offset.
func (m RoleMap) At(offset int) Role {
	if i := m.firstEndingAfter(offset); i < len(m.spans) && int(m.spans[i].start) <= offset {
		return m.spans[i].role
	}
	return Reference
}

// Of is the role of a search hit: that of its first byte, except that code which runs into a
// defined name, as "func New" does, is a Definition.
func (m RoleMap) Of(start, end int) Role {
	role := m.At(start)
	if role != Reference {
		return role
	}
	for _, s := range m.spans[m.firstEndingAfter(start):] {
		if int(s.start) >= end {
			break
		}
		if s.role == Definition {
			return Definition
		}
	}
	return Reference
}

func (m RoleMap) firstEndingAfter(offset int) int {
	return sort.Search(len(m.spans), func(i int) bool { return int(m.spans[i].end) > offset })
}

// newRoleMap flattens nested spans so that the innermost wins: code inside a template string is code.
func newRoleMap(nested []span) RoleMap {
	slices.SortStableFunc(nested, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	var flat, open []span
	var done uint32
	paint := func(role Role, end uint32) {
		if end > done && role != Reference {
			flat = append(flat, span{done, end, role})
		}
		done = max(done, end)
	}
	advance := func(to uint32) {
		for len(open) > 0 {
			top := open[len(open)-1]
			paint(top.role, min(top.end, to))
			if top.end > to {
				break
			}
			open = open[:len(open)-1]
		}
		paint(Reference, to)
	}
	for _, s := range nested {
		advance(s.start)
		open = append(open, s)
	}
	advance(^uint32(0))
	return RoleMap{flat}
}
