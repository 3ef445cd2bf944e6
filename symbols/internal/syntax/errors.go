package syntax

import (
	"fmt"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// These bound the work on a file that is not in its language at all.
const maxErrors, maxBareRow = 1000, 2000

// syntaxErrors lists the outermost error nodes and the missing tokens, in order.
func (r *reading) syntaxErrors() []Error {
	if !r.root.HasError() || r.text == "" {
		return nil
	}
	cursor := sitter.NewTreeCursor(r.root)
	defer cursor.Close()
	var found []Error
	for pending := []*sitter.Node{r.root}; len(pending) > 0 && len(found) < maxErrors; {
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		before := len(pending)
		if !node.IsError() {
			pending = append(pending, brokenChildren(cursor, node)...)
		}
		if len(pending) == before {
			found = append(found, r.describe(node))
		}
	}
	return found
}

// isTangled reports whether an error holds a very long row of bare tokens, as a table of data outside any
// declaration does. A query takes time by the square of that length, and can't be stopped in it.
func (r *reading) isTangled() bool {
	if !r.root.HasError() {
		return false
	}
	cursor := sitter.NewTreeCursor(r.root)
	defer cursor.Close()
	for pending := []*sitter.Node{r.root}; len(pending) > 0; {
		node := pending[len(pending)-1]
		if node.IsError() && longestBareRow(cursor, node) > maxBareRow {
			return true
		}
		pending = append(pending[:len(pending)-1], brokenChildren(cursor, node)...)
	}
	return false
}

func longestBareRow(cursor *sitter.TreeCursor, node *sitter.Node) int {
	longest, row := 0, 0
	cursor.Reset(node)
	for ok := cursor.GoToFirstChild(); ok; ok = cursor.GoToNextSibling() {
		if row++; cursor.CurrentNode().IsNamed() {
			row = 0
		}
		longest = max(longest, row)
	}
	return longest
}

// brokenChildren lists the children that hold an error, last first.
func brokenChildren(cursor *sitter.TreeCursor, node *sitter.Node) []*sitter.Node {
	var broken []*sitter.Node
	cursor.Reset(node)
	for ok := cursor.GoToFirstChild(); ok; ok = cursor.GoToNextSibling() {
		if child := cursor.CurrentNode(); child.HasError() || child.IsError() {
			broken = append(broken, child)
		}
	}
	slices.Reverse(broken)
	return broken
}

func (r *reading) describe(node *sitter.Node) Error {
	start, end := r.extent(node)
	e := Error{Line: r.line(start), EndLine: r.line(max(start, end-1)), Message: "something is missing"}
	switch {
	case node.IsMissing():
		e.Message = fmt.Sprintf("missing %q", node.Type())
	case node.IsError():
		first, _, _ := strings.Cut(r.text[start:end], "\n")
		e.Message = fmt.Sprintf("can't parse %.60q", first)
	}
	return e
}
