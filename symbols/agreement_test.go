package symbols_test

import (
	"encoding/json"
	"flag"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tenon/symbols"
)

var everything = flag.Bool("all", false, "compare every file of Python's standard library, not a sample")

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
