package policy

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"tenon/internal/lazy"
)

var (
	numeral          = lazy.Regexp(`^\d+$`)
	evaluatedTestOps = setOf("-eq -ne -lt -le -gt -ge -v -R")
)

// evaluatesText reports whether bash would take some text in node as arithmetic or as a variable's name.
// Such text can hold a command, as in a[$(cmd)], that the syntax doesn't show.
func evaluatesText(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.ArithmExp:
		return !constant(node.X)
	case *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.CoprocClause:
		return true
	case *syntax.Assign:
		return !constant(node.Index)
	case *syntax.UnaryTest:
		return evaluatedTestOps[node.Op.String()]
	case *syntax.BinaryTest:
		return evaluatedTestOps[node.Op.String()] && !constant(node)
	case *syntax.ParamExp:
		if node.Exp != nil && slices.Contains([]string{"=", ":=", "@"}, node.Exp.Op.String()) {
			return true
		}
		return node.Excl || !constant(node.Index) ||
			node.Slice != nil && (!constant(node.Slice.Offset) || !constant(node.Slice.Length))
	}
	return false
}

// constant reports whether an expression holds only numerals and the shell's own counts.
func constant(expression syntax.Node) bool {
	if expression == nil {
		return true
	}
	isConstant := true
	syntax.Walk(expression, func(node syntax.Node) bool {
		w, isWord := node.(*syntax.Word)
		if isWord {
			text := readWord(w).text
			isConstant = isConstant && (numeral().MatchString(text) || text == "$?" || text == "$#" || text == "@")
		}
		return !isWord
	})
	return isConstant
}
