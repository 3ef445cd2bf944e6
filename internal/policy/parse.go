package policy

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxLine bounds the text that is parsed. It is above what the kernel lets one argument hold.
	maxLine = 256 << 10
	// maxDepth bounds wrappers, shells and substitutions within one another, and maxScripts the shells in all.
	maxDepth, maxScripts = 12, 200
	// maxDir bounds how far a chain of cd commands is followed.
	maxDir = 4096
)

// Line is a parsed shell line.
type Line struct {
	text       string
	statements []*syntax.Stmt
	// commands are the simple commands, those in substitutions and function bodies included.
	commands  []*command
	commandOf map[*syntax.Stmt]*command
	// unresolved says what syntax alone can't tell about the line, if anything.
	unresolved string

	// scripts counts the texts parsed. Past a limit the line is tooComplex, and has been read only in part.
	scripts int

	invalid, tooComplex, definesFunction, forkBomb, runsDownload bool
}

// Parse reads a line of bash. What it can't read is left unresolved, which no verdict trusts.
func Parse(text string) *Line {
	line := &Line{text: text, commandOf: map[*syntax.Stmt]*command{}}
	r := reader{line: line}
	line.statements = r.script(text)
	line.commands = r.commands
	return line
}

// reader collects the simple commands of one script: the line itself, or one that it hands to a shell.
type reader struct {
	line     *Line
	depth    int
	dir      string
	commands []*command
}

func (r *reader) unresolved(format string, args ...any) {
	if r.line.unresolved == "" {
		r.line.unresolved = fmt.Sprintf(format, args...)
	}
}

// script reads statement by statement, since bash runs those before a syntax error.
func (r *reader) script(text string) []*syntax.Stmt {
	if r.line.scripts++; r.line.scripts > maxScripts || len(text) > maxLine {
		r.giveUp()
		return nil
	}
	var statements []*syntax.Stmt
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			r.line.invalid = true
			r.unresolved("it isn't valid shell syntax (%v)", err)
			continue
		}
		if nestsWords(statement, maxDepth) {
			r.giveUp()
			return nil
		}
		statements = append(statements, statement)
	}
	if strings.ContainsAny(text, "\r\x00") {
		r.unresolved("it holds a carriage return or a NUL")
	}
	for _, statement := range statements {
		r.walk(statement)
	}
	return statements
}

func (r *reader) giveUp() {
	r.line.tooComplex = true
	r.unresolved("it is too long or too deeply nested")
}

// nestsWords reports whether words lie within one another, through substitutions, more than limit deep.
func nestsWords(outer syntax.Node, limit int) bool {
	deeper := limit < 0
	syntax.Walk(outer, func(node syntax.Node) bool {
		if _, isWord := node.(*syntax.Word); isWord && node != outer && !deeper {
			deeper = nestsWords(node, limit-1)
			return false
		}
		return !deeper
	})
	return deeper
}

// walk reads everything under node, and returns the commands that it found there.
func (r *reader) walk(node syntax.Node) []*command {
	before := len(r.commands)
	syntax.Walk(node, r.visit)
	return r.commands[before:]
}

func (r *reader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		r.statement(node)
		return false
	case *syntax.BinaryCmd:
		left, right := r.walk(node.X), r.walk(node.Y)
		if isPipe(node) {
			for inner := range everyCommand(left) {
				inner.piped = true
			}
		}
		if isPipe(node) && anyCommand(right, takesCode) && anyCommand(left, downloads) {
			r.line.runsDownload = true
		}
		return false
	case *syntax.Subshell:
		return r.subshell(node.Stmts)
	case *syntax.CmdSubst:
		return r.subshell(node.Stmts)
	case *syntax.ProcSubst:
		return r.subshell(node.Stmts)
	case *syntax.FuncDecl:
		r.line.definesFunction = true
		r.line.forkBomb = r.line.forkBomb || forksItself(node)
	case *syntax.WordIter:
		if name := node.Name.Value; name != strings.ToLower(name) {
			r.unresolved("its loop sets the variable %s", name)
		}
	default:
		if evaluatesText(node) {
			r.unresolved("it has arithmetic or an expansion that can set variables and run commands")
		}
	}
	return true
}

func (r *reader) subshell(statements []*syntax.Stmt) (descend bool) {
	dir := r.dir
	for _, statement := range statements {
		r.walk(statement)
	}
	r.dir = dir
	return false
}

func isPipe(node *syntax.BinaryCmd) bool {
	return node.Op == syntax.Pipe || node.Op == syntax.PipeAll
}

func (r *reader) statement(statement *syntax.Stmt) {
	c := &command{dir: r.dir}
	before := len(r.commands)
	for _, redirect := range statement.Redirs {
		r.walk(redirect)
		r.redirect(c, redirect)
	}
	if statement.Cmd != nil {
		r.walk(statement.Cmd)
	}
	switch node := statement.Cmd.(type) {
	case *syntax.ForClause, *syntax.WhileClause:
		for inner := range everyCommand(r.commands[before:]) {
			inner.looped = true
		}
	case *syntax.CallExpr:
		c.assigns, c.words = readAssigns(node.Assigns), readWords(node.Args)
	case *syntax.DeclClause:
		c.words = append([]word{{text: node.Variant.Value}}, readAssigns(node.Args)...)
	}
	if c.unadorned() && len(c.words)+len(c.reads) == 0 {
		return
	}
	r.resolve(c, r.depth)
	if nested := r.commands[before:]; len(c.words) > 0 && pairsCodeWithDownload(c, nested) {
		r.line.runsDownload = true
	}
	r.commands = append(r.commands, c)
	r.line.commandOf[statement] = c
	if target, ok := cdTarget(c); ok && len(r.dir) < maxDir {
		r.dir = joinDir(r.dir, target.text)
	}
}

func readAssigns(nodes []*syntax.Assign) []word {
	words := make([]word, len(nodes))
	for i, node := range nodes {
		w := word{dynamic: node.Array != nil}
		if node.Value != nil {
			w = readWord(node.Value)
		}
		if node.Name != nil {
			w.text = node.Name.Value + "=" + w.text
		}
		w.source = printed(node)
		words[i] = w
	}
	return words
}

func cdTarget(c *command) (target word, ok bool) {
	if name := c.name(); name != "cd" && name != "pushd" {
		return word{}, false
	}
	if i := slices.IndexFunc(c.words[1:], func(w word) bool { return !isOption(w.text) }); i >= 0 {
		return c.words[1+i], true
	}
	return word{text: "~"}, true
}

// Folders lists where the line's cd commands lead, as absolute paths and the last first.
func (l *Line) Folders(place Place) []string {
	folders := []string{place.resolve("", ".")}
	for c := range everyCommand(l.commands) {
		folders = append(folders, place.resolve(c.dir, "."))
	}
	slices.Reverse(folders)
	return slices.Compact(folders)
}
