package tools_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// treeListing leaves out folders, since an apply removes those that its deletions leave empty.
const treeListing = `find . -type l -printf '%p -> %l\n' -o -type f \( -perm -u+x -printf '%p+ ' -o -printf '%p ' \) -exec cat {} \; | sort`

func randomFileCommand(random *rand.Rand) string {
	names := []string{"a", "b", "d", "e", "d/a", "d/e", "d/e/a", "e/b"}
	name := func() string { return names[random.IntN(len(names))] }
	forms := []string{
		"echo %[3]d > %[1]s", "test -f %[1]s && echo %[3]d >> %[1]s", "rm -r %[1]s", "mv -T %[1]s %[2]s",
		"test -e %[2]s || [[ %[2]s = %[1]s/* ]] || cp -r %[1]s %[2]s", // how far a copy into itself gets depends on inode numbers
		"mkdir -p %[1]s && echo %[3]d > %[1]s/a", "rm -r %[1]s; mkdir -p %[1]s && echo %[3]d > %[1]s/b", "test -f %[1]s && chmod +x %[1]s",
		"rm -r %[1]s; ln -s /nowhere/%[3]d %[1]s",
	}
	// Folders are compared by their files alone, so none may stay empty.
	return fmt.Sprintf(forms[random.IntN(len(forms))], name(), name(), random.IntN(100)) + "; find . -mindepth 1 -type d -empty -delete"
}

// A changeset that only commands build must end as the same commands leave a plain folder.
func TestShadowAgreesWithAPlainFolder(t *testing.T) {
	content := files{"a": "1\n", "d/a": "2\n", "d/e/a": "3\n", "e/b": "4\n"}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inEachShadow(t, content, func(t *testing.T, f *fixture) {
				random, plain := rand.New(rand.NewPCG(seed, 0)), newFixture(t, content).root
				var want string
				for range 8 {
					line := randomFileCommand(random) + "; " + randomFileCommand(random)
					t.Log(line)
					f.bash(line)
					want = runIn(t, plain, line+"; "+treeListing)
					f.prints(treeListing, want)
				}
				_, err := f.changeset.Apply(t.Context(), nil, nil)
				must(t, err)
				if got := runIn(t, f.root, treeListing); got != want {
					t.Errorf("the applied tree is\n%s\nwant\n%s", got, want)
				}
			})
		})
	}
}

func runIn(t *testing.T, dir, line string) string {
	t.Helper()
	cmd := exec.Command("bash", "-c", line)
	cmd.Dir = dir
	output, err := cmd.Output()
	must(t, err)
	return strings.TrimSpace(string(output))
}
