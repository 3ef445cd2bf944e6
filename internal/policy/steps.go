package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Step is one program that a line runs, seen through wrappers such as timeout, `uv run`, npx and `python -m`.
type Step struct {
	// Program is its name in lower case, without a folder or a version. Path is that word as the line has it.
	Program, Path string
	Args          []string
	// First is the word that the command starts with: Path, or the outermost wrapper or interpreter.
	First string
	// Dir is where the line's cd commands have led, relative to its working folder.
	Dir string
	// Text spells the whole command, with its wrappers and variables.
	Text string
	// Incidental is set if it checks nothing: it prints, looks, tidies up or sets up the shell.
	Incidental bool
	// Looped is set if it is inside a loop, and so may run any number of times.
	Looped bool
	// Piped is set if its output goes into a pipe, which drops its exit status unless the shell has pipefail.
	Piped bool
}

var housekeeping = setOf("cd set exit true : tee rm mkdir touch cp mv sleep")

// Steps lists the programs that the line runs, in the order in which it names them.
func (l *Line) Steps() []Step {
	var steps []Step
	for _, c := range inOrder(l.commands) {
		steps = append(steps, stepOf(c))
	}
	return steps
}

// inOrder puts the commands of a script that the line hands to a shell in the place of that shell.
func inOrder(commands []*command) []*command {
	var flat []*command
	for _, c := range commands {
		if inner := unwrapped(c); inner.script != nil {
			flat = append(flat, inOrder(inner.runs)...)
		} else {
			flat = append(flat, c)
		}
	}
	return flat
}

func unwrapped(c *command) *command {
	for c.relay != indirect && c.script == nil && len(c.runs) == 1 {
		c = c.runs[0]
	}
	return c
}

func stepOf(c *command) Step {
	inner := unwrapped(c)
	step := Step{Dir: path.Clean(c.dir), Text: c.String(), Looped: c.looped, Piped: c.piped}
	if step.Program, step.Args = program(inner); len(inner.words) > 0 {
		step.Path = inner.words[len(inner.words)-len(step.Args)-1].text
		step.First = c.words[0].text
	}
	step.Incidental = len(inner.words) == 0 || shellSetup[step.Program] || housekeeping[step.Program] ||
		onlyReads(&command{words: inner.words}) && !judges[step.Program]
	return step
}

// judges only read, but are run for their exit status.
var judges = setOf("test [ diff cmp grep rg false")

// Rewrite gives the line with other arguments for some of its steps. Change returns a step's new arguments, or nil to
// leave it. An argument that stays keeps its spelling, and so its variables and patterns.
func (l *Line) Rewrite(change func(Step) []string) string {
	if l.invalid || l.tooComplex {
		return l.text
	}
	var out strings.Builder
	done := 0
	for node := range syntax.Preorder(&syntax.File{Stmts: l.statements}) {
		statement, _ := node.(*syntax.Stmt)
		c := l.commandOf[statement]
		if c == nil || unwrapped(c).script != nil {
			continue
		}
		call, ok := statement.Cmd.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || len(call.Args) != len(c.words) || int(call.Pos().Offset()) < done {
			continue
		}
		step := stepOf(c)
		arguments := change(step)
		if arguments == nil || redirectsAmidArguments(statement, call) {
			continue
		}
		first := len(call.Args) - len(step.Args)
		spellings := map[string]string{}
		for i, argument := range call.Args[first:] {
			spellings[step.Args[i]] = l.text[argument.Pos().Offset():argument.End().Offset()]
		}
		out.WriteString(l.text[done:call.Args[first-1].End().Offset()])
		for _, argument := range arguments {
			out.WriteString(" " + cmp.Or(spellings[argument], Quote(argument)))
		}
		done = int(call.End().Offset())
	}
	return out.String() + l.text[done:]
}

func redirectsAmidArguments(statement *syntax.Stmt, call *syntax.CallExpr) bool {
	return slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool {
		return r.Pos().After(call.Pos()) && call.End().After(r.Pos())
	})
}

// Chain splits a line of the form `a && b && c` into its commands, as written. For any other line, or one whose
// commands change the shell for those after them, it is nil.
func (l *Line) Chain() []string {
	if l.unresolved != "" || len(l.statements) != 1 {
		return nil
	}
	var links []string
	var add func(*syntax.Stmt) bool
	add = func(statement *syntax.Stmt) bool {
		if and, ok := statement.Cmd.(*syntax.BinaryCmd); ok {
			return and.Op == syntax.AndStmt && !statement.Background && add(and.X) && add(and.Y)
		}
		c := l.commandOf[statement]
		if _, isSubshell := statement.Cmd.(*syntax.Subshell); statement.Negated ||
			!isSubshell && (c == nil || len(c.words) == 0 || shellSetup[c.name()] || shellState[c.name()]) {
			return false
		}
		links = append(links, strings.TrimSuffix(l.text[statement.Pos().Offset():statement.End().Offset()], ";"))
		return true
	}
	if !add(l.statements[0]) {
		return nil
	}
	return links
}

var shellState = setOf("cd set exit exec eval trap alias")

// IsCheck reports whether the line is check and no more, in the root, and succeeds only if check does. It may print
// and look besides. Of the place, only Root, Home and Cwd matter.
func (l *Line) IsCheck(check string, place Place) bool {
	checkLine, root := Parse(check), place.resolve("", place.Root+"/")
	if len(checkLine.commands) == 0 {
		return false
	}
	if l.spelling() == checkLine.spelling() {
		return place.resolve("", ".") == root
	}
	if len(checkLine.commands) != 1 || l.unresolved != "" || !l.IsTest(check, place) {
		return false
	}
	wanted, runs := checkLine.commands[0], 0
	for _, c := range l.commands {
		switch {
		case slices.Equal(c.words, wanted.words) && slices.Equal(c.assigns, wanted.assigns):
			if runs++; place.resolve(c.dir, ".") != root || len(c.writes) > 0 {
				return false
			}
		case !onlyReads(c) && c.name() != "cd":
			return false
		}
	}
	return runs == 1
}
