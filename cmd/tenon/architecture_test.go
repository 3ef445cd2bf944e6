package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// ranks orders the module's folders. A package takes the rank of the longest of these that holds it, and may
// import only its own folder and those on later rows.
var ranks = [][]string{
	{"cmd"},
	{"internal/mcp", "internal/acp"},
	{"lsp"},
	{"internal/project"},
	{"agent"},
	{"tools"},
	{"internal/verdict", "internal/mcpclient"},
	{"internal/shadowrun"},
	{"internal/approval", "internal/index", "internal/shadow"},
	{"internal/audit", "internal/toolchain", "internal/instructions"},
	{"internal/settings", "internal/policy", "internal/runner"},
	{"symbols", "workspace"},
	{"internal/finding"},
	{"internal/api", "internal/gitrepo", "internal/watch", "internal/redact", "internal/picture"},
	{"internal/nearmiss", "internal/schema", "internal/describe", "internal/plaintext", "internal/rpcline"},
	{"internal/linediff", "internal/paths", "internal/statefile", "internal/words", "internal/fault", "internal/environ", "internal/lazy", "internal/system"},
}

// confined names the only folder that may import each library.
var confined = map[string]string{
	"go.lsp.dev/": "lsp/",
	"github.com/anthropics/anthropic-sdk-go/": "agent/",
	"github.com/openai/openai-go/":            "agent/",
	"github.com/smacker/go-tree-sitter":       "symbols/",
}

// sources parses every Go file of the module, whatever its build tags.
func sources(t *testing.T) map[string]*ast.File {
	t.Helper()
	module, files := os.DirFS("../.."), map[string]*ast.File{}
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if base := entry.Name(); entry.IsDir() && (base[0] == '.' || base == "testdata" || base == "node_modules" || name == "docs") {
			return fs.SkipDir
		}
		if path.Ext(name) == ".go" {
			files[name], err = parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil || files["cmd/tenon/main.go"] == nil {
		t.Fatalf("reading the module: %v", err)
	}
	return files
}

// rankOf returns the ranked folder that holds a file or a package, and its row, which is -1 if there is none.
func rankOf(name string) (folder string, row int) {
	for ; name != "."; name = path.Dir(name) {
		if row = slices.IndexFunc(ranks, func(row []string) bool { return slices.Contains(row, name) }); row >= 0 {
			return name, row
		}
	}
	return "", -1
}

func TestImportsPointDown(t *testing.T) {
	for name, file := range sources(t) {
		own, row := rankOf(name)
		if row < 0 {
			t.Errorf("%s has no rank; add its folder to ranks", name)
		}
		if strings.Count("/"+name, "/internal/") > 1 {
			t.Errorf("%s is in an internal folder below another", name)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			// A package that is handed a way to start processes is tested from outside with the real one.
			testsWithRunner := strings.HasSuffix(file.Name.Name, "_test") && imported == "tenon/internal/runner"
			if inside, ok := strings.CutPrefix(imported, "tenon/"); ok && !testsWithRunner {
				if other, otherRow := rankOf(inside); other != own && otherRow <= row {
					t.Errorf("%s imports %s, which is not below it", name, imported)
				}
			}
			for library, folder := range confined {
				if strings.HasPrefix(imported, library) && !strings.HasPrefix(name, folder) {
					t.Errorf("%s imports %s, which only %s may know", name, imported, folder)
				}
			}
		}
	}
}

func TestOnlyTheRunnerStartsProcesses(t *testing.T) {
	starters := []string{"exec.Command", "exec.CommandContext", "exec.Cmd", "os.StartProcess", "syscall.ForkExec", "syscall.StartProcess", "syscall.Exec", "unix.Exec"}
	allowed := []string{"internal/runner/", "cmd/tenon/internal/harness/", "cmd/tenon/internal/eval/", "internal/paths/pathstest/"}
	for name, file := range sources(t) {
		if strings.HasSuffix(name, "_test.go") || slices.ContainsFunc(allowed, func(folder string) bool { return strings.HasPrefix(name, folder) }) {
			continue
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if owner, ok := selector.X.(*ast.Ident); ok && slices.Contains(starters, owner.Name+"."+selector.Sel.Name) {
					t.Errorf("%s uses %s.%s; start processes through the runner", name, owner.Name, selector.Sel.Name)
				}
			}
		}
	}
}
