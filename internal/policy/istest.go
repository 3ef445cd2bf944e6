package policy

import (
	"slices"
	"strings"

	"tenon/internal/paths"

	"mvdan.cc/sh/v3/syntax"
)

// IsTest reports whether the line can only succeed if it ran tests in the workspace and they all passed.
// A test is check, which may be empty, or a known test runner. Of the place, only Root, Home and Cwd matter.
func (l *Line) IsTest(check string, place Place) bool {
	checkLine := Parse(check)
	if len(checkLine.commands) > 0 && l.spelling() == checkLine.spelling() {
		return true
	}
	t := tester{line: l, place: place, extra: l.assignedValues()}
	if len(checkLine.statements) == 1 {
		t.check = checkLine.commandOf[checkLine.statements[0]]
	}
	if l.invalid || l.definesFunction || anyCommand(l.commands, changesShell) || t.undoesChanges() {
		return false
	}
	return t.list(l.statements, shellMode{}) == decisive
}

// spelling is the same for lines that differ only in spacing and comments.
func (l *Line) spelling() string {
	if l.unresolved != "" {
		return strings.TrimSpace(l.text)
	}
	return printed(&syntax.File{Stmts: l.statements})
}

// assignedValues lists the words that the line puts in variables, since GOFLAGS and its like carry options.
func (l *Line) assignedValues() []string {
	var values []string
	for c := range everyCommand(l.commands) {
		assigns := c.assigns
		if c.name() == "export" {
			assigns = c.words[1:]
		}
		for _, assign := range assigns {
			_, value, _ := strings.Cut(assign.text, "=")
			values = append(values,
				slices.DeleteFunc(strings.Fields(value), func(s string) bool { return !isOption(s) })...)
		}
	}
	return values
}

var shellChangers = setOf("trap alias enable hash")

// changesShell reports whether a command can change what a later name or exit status means.
func changesShell(c *command) bool {
	return shellChangers[c.name()] || c.name() == "set" && !all(c.arguments(), shellOptions().MatchString)
}

// bearing is what a statement's success says about tests.
type bearing int

const (
	// unrelated statements run no test.
	unrelated bearing = iota
	// decisive statements only succeed if their tests ran and passed.
	decisive
	// masking statements can hide a failure, or end the shell well before a test has run.
	masking
)

// shellMode holds the options that change how a failure travels.
type shellMode struct{ errexit, pipefail bool }

func (m shellMode) after(c *command) shellMode {
	if c == nil || c.name() != "set" {
		return m
	}
	on := true
	for _, argument := range c.arguments() {
		isFlags := strings.IndexAny(argument, "-+") == 0
		if isFlags {
			on = argument[0] == '-'
		}
		if argument == "errexit" || isFlags && strings.Contains(argument, "e") {
			m.errexit = on
		} else if argument == "pipefail" {
			m.pipefail = on
		}
	}
	return m
}

type tester struct {
	line  *Line
	place Place
	check *command
	extra []string
}

func (t tester) isTest(c *command) bool {
	isCheck := t.check != nil && len(c.words) > 0 && slices.Equal(c.words, t.check.words) &&
		slices.Equal(c.assigns, t.check.assigns)
	return isCheck || runsTests(c, t.extra)
}

// undoesChanges reports whether the line may change files both before and after a test, as
// `git stash && go test && git stash pop` does. Its test then saw content that is gone.
func (t tester) undoesChanges() bool {
	changed, tested := false, false
	for _, c := range t.line.commands {
		switch {
		case anyCommand([]*command{c}, t.isTest):
			tested = changed
		case onlyReads(c) || len(c.words) == 0 || shellSetup[c.name()]:
		case tested:
			return true
		default:
			changed = true
		}
	}
	return false
}

var shellSetup = setOf("export source . unset pushd popd")

func (t tester) list(statements []*syntax.Stmt, mode shellMode) bearing {
	result := unrelated
	for i, statement := range statements {
		b := t.statement(statement, mode)
		if b == decisive && i < len(statements)-1 && !t.endsShellOnFailure(statement, mode) {
			return masking
		}
		result = max(result, b)
		mode = t.modeAfter(statement, mode)
	}
	return result
}

func (t tester) modeAfter(statement *syntax.Stmt, mode shellMode) shellMode {
	if chain, ok := statement.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		return t.modeAfter(chain.Y, t.modeAfter(chain.X, mode))
	}
	return mode.after(t.line.commandOf[statement])
}

// endsShellOnFailure knows that `set -e` passes over a failure inside a chain of && or a group.
func (t tester) endsShellOnFailure(statement *syntax.Stmt, mode shellMode) bool {
	switch node := statement.Cmd.(type) {
	case *syntax.CallExpr, *syntax.Subshell:
		return mode.errexit
	case *syntax.BinaryCmd:
		return isPipe(node) && mode.errexit || node.Op == syntax.OrStmt && t.exitsWithFailure(node.Y)
	}
	return false
}

func (t tester) exitsWithFailure(statement *syntax.Stmt) bool {
	c := t.line.commandOf[statement]
	if c == nil || c.name() != "exit" {
		return false
	}
	code := strings.Join(c.arguments(), " ")
	return code == "" || code == "$?" || len(code) <= 2 && numeral().MatchString(code) && strings.Trim(code, "0") != ""
}

func (t tester) statement(statement *syntax.Stmt, mode shellMode) bearing {
	b := unrelated
	switch node := statement.Cmd.(type) {
	case *syntax.Subshell:
		b = t.list(node.Stmts, mode)
	case *syntax.Block:
		b = t.list(node.Stmts, mode)
	case *syntax.TimeClause:
		if node.Stmt != nil {
			b = t.statement(node.Stmt, mode)
		}
	case *syntax.BinaryCmd:
		b = t.binary(node, mode)
	default:
		if t.hidesTestOrExit(statement) {
			return masking
		}
		if c := t.line.commandOf[statement]; c != nil {
			b = t.command(c)
		}
	}
	if b == decisive && (statement.Negated || statement.Background) {
		return masking
	}
	return b
}

func (t tester) binary(node *syntax.BinaryCmd, mode shellMode) bearing {
	if !isPipe(node) {
		mode.errexit = false // bash suspends it there
	}
	left := t.statement(node.X, mode)
	if node.Op == syntax.OrStmt && t.exitsWithFailure(node.Y) {
		return left
	}
	right := t.statement(node.Y, t.modeAfter(node.X, mode))
	if node.Op == syntax.OrStmt && max(left, right) != unrelated ||
		isPipe(node) && left != unrelated && !mode.pipefail {
		return masking
	}
	return max(left, right)
}

// hidesTestOrExit looks inside loops, conditions and substitutions, whose status needn't be their commands'.
func (t tester) hidesTestOrExit(outer *syntax.Stmt) bool {
	found := false
	syntax.Walk(outer, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok && statement != outer {
			c := t.line.commandOf[statement]
			found = found || c != nil && t.command(c) != unrelated
		}
		return !found
	})
	return found
}

func (t tester) command(c *command) bearing {
	switch {
	case t.isTest(c):
		if strings.ContainsAny(c.dir, "$`") ||
			!paths.Contains(t.place.resolve("", t.place.Root+"/"), t.place.resolve(c.dir, ".")) {
			return masking
		}
		return decisive
	case c.name() == "exit":
		return masking
	case len(c.runs) == 0:
		return unrelated
	}
	b := t.command(c.runs[0])
	if c.script != nil {
		b = t.list(c.script, shellMode{})
	}
	if c.relay == indirect && anyCommand(c.runs, t.isTest) || c.name() == "exec" && b != decisive {
		return masking
	}
	return b
}
