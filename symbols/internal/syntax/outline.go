package syntax

import (
	"cmp"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// maxDepth bounds how many definitions qualify a name. Deeper ones are left out.
const maxDepth = 32

// definition is one match of an outline query. The package's comment describes the captures.
type definition struct {
	kind               string // an LSP kind, or "scope" for what only qualifies the names inside it
	name, owner        string
	start, end         int
	nameStart, nameEnd int
	pattern            uint16
	prototype          bool
}

// lead is a comment or a decorator: something that belongs to the definition below it.
type lead struct {
	start     int
	isComment bool
}

func (r *reading) noteMatch(match *sitter.QueryMatch, captures []string) {
	d := definition{pattern: match.PatternIndex}
	for _, capture := range match.Captures {
		switch name := captures[capture.Index]; name {
		case "comment", "decorator":
			start, end := r.extent(capture.Node)
			r.addLead(start, end, name == "comment")
		case "name":
			d.name, d.nameStart, d.nameEnd = r.nameOf(capture.Node)
		case "owner":
			d.owner = typeName(r.textOf(capture.Node))
		case "prototype":
			d.prototype = true
		default:
			d.kind = name
			d.start, d.end = r.extent(capture.Node)
		}
	}
	if d.kind == "scope" {
		d.name, d.owner, d.nameStart = d.owner, "", d.start
	}
	if d.kind != "" && d.name != "" {
		r.definitions = append(r.definitions, d)
	}
}

func (r *reading) addLead(start, end int, isComment bool) {
	if start == end || start == 0 && strings.HasPrefix(r.text, "#!") {
		return
	}
	if r.leads == nil {
		r.leads = map[int]lead{}
	}
	if other, ok := r.leads[end]; !ok || start < other.start { // a decorator may end with a comment
		r.leads[end] = lead{start, isComment}
	}
}

// outline turns the definitions into symbols, and gives the spans of their names.
func (r *reading) outline() ([]Symbol, []span) {
	var outline []Symbol
	var names []span
	previousLine := 0
	for _, d := range dropPrototypes(qualify(ordered(r.definitions))) {
		if d.kind == "scope" || d.name == "_" && d.isValue() {
			continue
		}
		s := Symbol{Name: strings.Clone(d.name), Kind: d.kind, StartLine: r.line(d.start), NameLine: r.line(d.nameStart)}
		s.EndLine = max(s.NameLine, r.line(r.codeEnd(d.end)-1))
		if s.StartLine != previousLine { // what stands above a line belongs to its first definition only
			previousLine, s.StartLine = s.StartLine, r.line(r.leadStart(d.start))
		}
		outline = append(outline, s)
		names = append(names, span{uint32(d.nameStart), uint32(d.nameEnd), Definition})
	}
	slices.SortStableFunc(outline, func(a, b Symbol) int { return cmp.Compare(a.StartLine, b.StartLine) })
	isTypedefOf := func(a, b Symbol) bool { return a.Name == b.Name && a.EndLine == b.EndLine && a.NameLine > b.NameLine }
	return slices.CompactFunc(outline, func(a, b Symbol) bool { return isTypedefOf(a, b) || isTypedefOf(b, a) }), names
}

// ordered keeps the earliest pattern's match of each name, and sorts outer definitions before inner ones.
func ordered(definitions []definition) []definition {
	slices.SortStableFunc(definitions, func(a, b definition) int {
		return cmp.Or(cmp.Compare(a.nameStart, b.nameStart), cmp.Compare(a.pattern, b.pattern))
	})
	definitions = slices.CompactFunc(definitions, func(a, b definition) bool { return a.nameStart == b.nameStart })
	slices.SortStableFunc(definitions, func(a, b definition) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	return definitions
}

// qualify puts each name under its owner and what encloses it, and settles the kinds that depend on that.
func qualify(definitions []definition) []definition {
	var open, qualified []definition
	for _, d := range definitions {
		for len(open) > 0 && !open[len(open)-1].encloses(d) {
			open = open[:len(open)-1]
		}
		if len(open) == maxDepth {
			continue
		}
		var outer definition
		if len(open) > 0 {
			outer = open[len(open)-1]
		}
		if (outer.isCallable() || outer.isValue()) && (d.isValue() || d.prototype) {
			continue // a local
		}
		d.kind = d.kindInside(outer)
		d.name = joinNames(outer.name, joinNames(d.owner, d.name))
		open, qualified = append(open, d), append(qualified, d)
	}
	return qualified
}

// encloses is false for two names of one statement, as in "var a, b int" and "typedef struct a {} b".
func (d definition) encloses(inner definition) bool {
	return inner.end <= d.end && d.nameStart < inner.start
}

func (d definition) isValue() bool {
	return d.kind == "variable" || d.kind == "constant" || d.kind == "property"
}

func (d definition) isCallable() bool {
	return d.kind == "function" || d.kind == "method" || d.kind == "constructor"
}

func (d definition) kindInside(outer definition) string {
	inType := slices.Contains([]string{"class", "struct", "interface", "enum", "object", "scope"}, outer.kind)
	switch {
	case d.kind == "method" && d.name == "constructor":
		return "constructor"
	case d.kind == "function" && inType:
		return "method"
	case d.kind == "variable" && isUpperCase(d.name):
		return "constant"
	case d.kind == "variable" && inType:
		return "property"
	}
	return d.kind
}

// dropPrototypes leaves out a declaration whose body is in the same file, so that the name has one place.
func dropPrototypes(definitions []definition) []definition {
	if !slices.ContainsFunc(definitions, func(d definition) bool { return d.prototype }) {
		return definitions
	}
	defined := map[string]bool{}
	for _, d := range definitions {
		defined[d.name] = defined[d.name] || !d.prototype
	}
	return slices.DeleteFunc(definitions, func(d definition) bool { return d.prototype && defined[d.name] })
}

// leadStart extends a definition up over its decorators and the comments that touch it.
func (r *reading) leadStart(start int) int {
	for at := r.indentEnd(start); ; {
		end := r.skipSpaceBack(at)
		above, ok := r.leads[end]
		if !ok || above.isComment && strings.Count(r.text[end:at], "\n") > 1 {
			return start
		}
		at = above.start
		// A comment that trails other code counts only if that code turns out to be a decorator.
		if lineText := r.indentEnd(at); !above.isComment || lineText == at {
			start, at = lineText, lineText
		}
	}
}

// codeEnd drops the comments that a grammar with no closing token counts into the block before them.
func (r *reading) codeEnd(end int) int {
	for r.leads[end].isComment {
		end = r.skipSpaceBack(r.leads[end].start)
	}
	return end
}
