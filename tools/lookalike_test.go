package tools_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tenon/workspace"
)

func TestGlobFindsWhatItsPatternLooksLike(t *testing.T) {
	const page, decomposed, spaced = "app/[lang]/(shop)/page.tsx", "re\u0301sume\u0301/cv.md", "Shot 1\u202fPM.png"
	f := newFixture(t, files{page: "x\n", "app/l/(shop)/other.tsx": "x\n", decomposed: "", spaced: ""})
	must(t, os.Symlink("app/l", filepath.Join(f.root, "link")))
	for pattern, want := range map[string][]string{
		"app/[lang]/(shop)/**":   {page, "app/l/(shop)/other.tsx"},
		`app/\[lang\]/**`:        {page},
		"**/[lang]/*/page.tsx":   {page},
		page:                     {page},
		"link/**":                {"link/(shop)/other.tsx"},
		"r\u00e9sum\u00e9/*.md":  {decomposed},
		"Shot 1 PM.png":          {spaced},
		"missing/deeper/**/*.md": nil,
	} {
		if got := dataOf[struct{ Paths []string }](t, f.ok("glob", args{"pattern": pattern})).Paths; !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", pattern, got, want)
		}
	}
	mustSay(t, f.ok("grep", args{"pattern": "x", "glob": "app/[lang]/**"}), page)
}

func TestANameThatLooksTheSameIsSpelledOut(t *testing.T) {
	f := newFixture(t, files{"re\u0301sume\u0301.md": "x\n", "my\u00a0notes/a.txt": "x\n"})
	mustSay(t, f.fails(workspace.NotFound, "view", args{"path": "r\u00e9sum\u00e9.md"}), `"re\u0301sume\u0301.md"`)
	mustSay(t, f.fails(workspace.NotFound, "grep", args{"pattern": "x", "path": "my notes"}), `"my\u00a0notes"`)
}
