//go:build toolchains

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestToolchainExamplePlans(t *testing.T) {
	for plan, want := range map[string]struct {
		progress []string
		files    string
	}{
		"flask.json":   {[]string{"7 of 7 steps succeeded", "  Hello from Flask\n"}, ".gitignore app.py requirements.txt"},
		"express.plan": {[]string{"6 of 6 steps succeeded", "200 Hello from Express", "Tests passed"}, ".gitignore package-lock.json package.json server.js server.test.js"},
	} {
		t.Run(plan, func(t *testing.T) {
			p := toolchainProject(t, nil)
			useRealHome(p)
			path, err := filepath.Abs("../../../../docs/examples/" + plan)
			if err != nil {
				t.Fatal(err)
			}
			outcome := p.Tenon("task", "--plan", path, "--yes").Want(0, want.progress...)
			var files []string
			for _, match := range regexp.MustCompile(`(?m)^diff --git a/(\S+)`).FindAllStringSubmatch(outcome.Stdout, -1) {
				files = append(files, match[1])
			}
			if got := strings.Join(files, " "); got != want.files || len(p.Tree()) > 0 {
				t.Errorf("the diff has %s, want %s; the folder has %d files", got, want.files, len(p.Tree()))
			}
		})
	}
}
