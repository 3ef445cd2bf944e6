package main

import (
	"go/ast"
	"go/build"
	"path"
	"regexp"
	"strings"
	"testing"
)

// The files that a port must replace are those that a Windows build leaves out.
func TestSystemCallsAreBehindBuildTags(t *testing.T) {
	windows := build.Default
	windows.GOOS, windows.CgoEnabled = "windows", true
	portable := regexp.MustCompile(`^syscall\.(E[A-Z]+|Errno|Signal|SIG(HUP|INT|KILL|PIPE|QUIT|TERM)|O_NONBLOCK|WaitStatus)$`)
	for name, file := range sources(t) {
		built, err := windows.MatchFile(path.Join("../..", path.Dir(name)), path.Base(name))
		if err != nil {
			t.Fatal(err)
		}
		if !built || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "cmd/tenon/internal/harness/") {
			continue
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				owner, ok := selector.X.(*ast.Ident)
				if ok && (owner.Name == "unix" || owner.Name == "syscall") && !portable.MatchString(owner.Name+"."+selector.Sel.Name) {
					t.Errorf("%s uses %s.%s; use internal/system, or give the file a build tag", name, owner.Name, selector.Sel.Name)
				}
			}
		}
	}
}
