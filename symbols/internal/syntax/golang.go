package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// readGo finds what queries/go.scm does, with Go's own parser. That is several times as fast as the grammar
// and knows the latest syntax, but it can't read past a mistake.
func readGo(text string, withRoles bool) (r *reading, valid bool) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	g := goReader{&reading{source: newSource(text)}, file.FileStart, withRoles}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			g.noteComment(comment)
		}
	}
	ast.Inspect(file, g.visit)
	return g.reading, true
}

type goReader struct {
	*reading
	base      token.Pos
	withRoles bool
}

func (g goReader) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		if n.Recv.NumFields() == 0 {
			g.define("function", n, n.Name, "")
		} else {
			start, end := g.offsets(n.Recv.List[0].Type)
			g.define("method", n, n.Name, typeName(g.text[start:end]))
		}
	case *ast.TypeSpec:
		g.defineType(n)
	case *ast.GenDecl:
		g.defineValues(n)
	case *ast.StructType:
		for _, field := range n.Fields.List {
			for _, name := range field.Names {
				g.noteRole(name, Definition)
			}
		}
	case *ast.BasicLit:
		if n.Kind == token.STRING || n.Kind == token.CHAR {
			g.noteRole(n, String)
		}
	}
	return true
}

func (g goReader) defineType(spec *ast.TypeSpec) {
	kind := "class"
	if !spec.Assign.IsValid() {
		switch body := spec.Type.(type) {
		case *ast.StructType:
			kind = "struct"
		case *ast.InterfaceType:
			kind = "interface"
			for _, method := range body.Methods.List {
				for _, name := range method.Names {
					g.define("method", method, name, "")
				}
			}
		}
	}
	g.define(kind, spec, spec.Name, "")
}

func (g goReader) defineValues(declaration *ast.GenDecl) {
	kind := "variable"
	if declaration.Tok == token.CONST {
		kind = "constant"
	}
	for _, spec := range declaration.Specs {
		if values, ok := spec.(*ast.ValueSpec); ok {
			for _, name := range values.Names {
				g.define(kind, values, name, "")
			}
		}
	}
}

func (g goReader) define(kind string, whole ast.Node, name *ast.Ident, owner string) {
	d := definition{kind: kind, name: name.Name, owner: owner}
	d.start, d.end = g.offsets(whole)
	if d.nameStart, d.nameEnd = g.offsets(name); len(d.name) <= maxName {
		g.definitions = append(g.definitions, d)
	}
}

// noteComment finds the end in the text, because the parser drops a comment's carriage returns.
func (g goReader) noteComment(comment *ast.Comment) {
	start, _ := g.offsets(comment)
	rest := g.text[start:]
	written, _, _ := strings.Cut(rest, "\n")
	if strings.HasPrefix(rest, "/*") {
		written = rest[:strings.Index(rest[2:], "*/")+len("/**/")]
	}
	g.addLead(start, start+len(strings.TrimRight(written, whitespace)), true)
	if g.withRoles {
		g.spans = append(g.spans, span{uint32(start), uint32(start + len(written)), Comment})
	}
}

func (g goReader) noteRole(node ast.Node, role Role) {
	if start, end := g.offsets(node); g.withRoles {
		g.spans = append(g.spans, span{uint32(start), uint32(end), role})
	}
}

func (g goReader) offsets(node ast.Node) (start, end int) {
	return int(node.Pos() - g.base), min(int(node.End()-g.base), len(g.text))
}
