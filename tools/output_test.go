package tools_test

import (
	"regexp"
	"strings"
	"testing"

	"tenon/workspace"
)

func TestAModelReadsOnlyTheEndOfAPassingRun(t *testing.T) {
	f := newFixture(t, files{"Makefile": "test:\n\t@seq 5000; echo '3 passed in 0.01s'\n"})
	result := f.bash("make test")
	id := regexp.MustCompile(`job-\d+`).FindString(result.Brief)
	if len(result.Brief) > 600 || !strings.Contains(result.Brief, "pytest: 3 passed") || id == "" {
		t.Fatalf("the model would read:\n%s", result.Brief)
	}
	mustSay(t, result, "\n2500\n")
	mustSay(t, f.ok("job", args{"id": id, "action": "output"}), "\n2500\n")
	if other := f.bash("seq 5000"); other.Brief != "" {
		t.Errorf("a command that is no test was shortened to %s", other.Brief)
	}
}

func TestOutputIsDecodedAsFilesAre(t *testing.T) {
	f := newFixture(t, files{"a.txt": "\xd6\xd0\xce\xc4\n"})
	must(t, f.workspace.Configure(workspace.Settings{Encoding: "gbk"}))
	f.prints("echo é; cat a.txt", "é\n中文")
}
