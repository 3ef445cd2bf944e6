package syntax

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

var everything = flag.Bool("all", false, "compare every file of Go's standard library, not a sample")

// A file must keep its symbols when a slip of the keyboard hands it from Go's parser to the grammar.
func TestGoParserAndGrammarAgree(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	language := LanguageOf("a.go", "")
	visited, compared, differing := 0, 0, 0
	err = filepath.WalkDir(strings.TrimSpace(string(goroot))+"/src/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
			return err
		}
		if visited++; visited%50 != 0 && !*everything {
			return nil
		}
		data, err := os.ReadFile(path)
		text := string(data)
		if visited%100 == 0 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		r, valid := readGo(text, true)
		want, refusal := language.parseWithin(time.Minute, text, true)
		if valid && refusal == nil && len(want.Errors) == 0 {
			if compared++; !reflect.DeepEqual(r.facts(true), want) {
				differing++
				t.Log(path, "differs")
			}
		}
		return err
	})
	t.Logf("%d of %d files differ", differing, compared)
	if err != nil || compared < 100 || differing*200 > compared {
		t.Error("want at most 0.5% of at least 100 files", err)
	}
}

func TestNewGoSyntaxIsNoError(t *testing.T) {
	facts, err := LanguageOf("a.go", "").Parse("package a\n\ntype Set[T comparable] = map[T]bool\n\nvar one = new(1 + 0)\n", false)
	want := []Symbol{{"Set", "class", 3, 3, 3}, {"one", "variable", 5, 5, 5}}
	if err != nil || len(facts.Errors) > 0 || !reflect.DeepEqual(facts.Outline, want) {
		t.Errorf("got %+v, %v", facts, err)
	}
}
