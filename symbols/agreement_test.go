package symbols_test

import (
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tenon/symbols"
)

var everything = flag.Bool("all", false, "compare every file of the Go and Python standard libraries, not a sample")

// stride is how many files lie between two that are compared.
func stride(sampled int) int {
	if *everything {
		return 1
	}
	return sampled
}

// definition is what a language's own parser says of a function, method or class.
type definition struct {
	Name    string
	EndLine int
}

type tally struct{ files, total, agreed int }

func (c *tally) compare(t *testing.T, path, text string, want []definition) {
	found := map[definition]bool{}
	for _, s := range symbols.Outline(path, text) {
		found[definition{s.Name, s.EndLine}] = true
	}
	missed := slices.DeleteFunc(slices.Clone(want), func(d definition) bool { return found[d] })
	if len(missed) > 0 {
		t.Logf("%s: missed %d of %d, first %v", path, len(missed), len(want), missed[0])
	}
	c.files, c.total, c.agreed = c.files+1, c.total+len(want), c.agreed+len(want)-len(missed)
}

func (c *tally) judge(t *testing.T) {
	share := 100 * float64(c.agreed) / float64(c.total)
	t.Logf("%d of %d definitions in %d files agree: %.3f%%", c.agreed, c.total, c.files, share)
	if c.total < 500 || share < 99.5 {
		t.Error("want at least 99.5% of at least 500")
	}
}

func TestAgreesWithGoParser(t *testing.T) {
	t.Parallel()
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	var count tally
	visited := 0
	err = filepath.WalkDir(strings.TrimSpace(string(goroot))+"/src/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
			return err
		}
		if visited++; visited%stride(50) != 0 {
			return nil
		}
		text, err := os.ReadFile(path)
		if want, valid := goDefinitions(text); valid {
			count.compare(t, path, string(text), want)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	count.judge(t)
}

// goDefinitions lists a file's functions, methods and package-level types.
func goDefinitions(text []byte) (definitions []definition, valid bool) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	add := func(name string, node ast.Node) {
		definitions = append(definitions, definition{name, positions.PositionFor(node.End()-1, false).Line})
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			add(receiverPrefix(d)+d.Name.Name, d)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					add(spec.Name.Name, spec)
				}
			}
		}
	}
	return definitions, true
}

func receiverPrefix(function *ast.FuncDecl) string {
	if function.Recv.NumFields() > 0 {
		for node := range ast.Preorder(function.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name.Name + "."
			}
		}
	}
	return ""
}

func TestAgreesWithPythonAST(t *testing.T) {
	t.Parallel()
	output, err := exec.Command("python3", "-I", "testdata/definitions.py", strconv.Itoa(stride(20))).Output()
	if err != nil {
		t.Fatal(err)
	}
	var count tally
	for line := range strings.Lines(string(output)) {
		var file struct {
			Path, Text  string
			Definitions []definition
		}
		if err := json.Unmarshal([]byte(line), &file); err != nil {
			t.Fatal(err)
		}
		count.compare(t, file.Path, file.Text, file.Definitions)
	}
	count.judge(t)
}
