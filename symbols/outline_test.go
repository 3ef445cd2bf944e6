package symbols_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"tenon/symbols"
)

var update = flag.Bool("update", false, "rewrite the expected outlines and roles in testdata")

// Each archive in testdata holds a source file, its outline, and the role of each "total" in it.
func TestLanguages(t *testing.T) {
	for file, archive := range samples(t) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			path, text := archive.Files[0].Name, string(archive.Files[0].Data)
			if err := symbols.Unparsed(path, text); err != nil {
				t.Fatal(err)
			}
			if errors := symbols.NewSyntaxErrors(path, "", text); len(errors) > 0 {
				t.Errorf("syntax errors in valid code: %v", errors)
			}
			want := string(txtar.Format(archive))
			archive.Files = append(archive.Files[:1],
				txtar.File{Name: "outline", Data: []byte(formatOutline(symbols.Outline(path, text)))},
				txtar.File{Name: "roles", Data: []byte(formatRoles(path, text, "total"))})
			got := txtar.Format(archive)
			if *update {
				if err := os.WriteFile(file, got, 0o644); err != nil {
					t.Fatal(err)
				}
			} else if string(got) != want {
				t.Errorf("got:\n%s%s", archive.Files[1].Data, archive.Files[2].Data)
			}
		})
	}
}

func samples(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	files, _ := filepath.Glob("testdata/*.txtar")
	if len(files) == 0 {
		t.Fatal("no samples in testdata")
	}
	archives := map[string]*txtar.Archive{}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		archives[file] = archive
	}
	return archives
}

func formatOutline(outline []symbols.Symbol) string {
	var b strings.Builder
	for _, s := range outline {
		fmt.Fprintf(&b, "%d-%d %s %s\n", s.StartLine, s.EndLine, s.Kind, s.Name)
	}
	return b.String()
}

func formatRoles(path, text, word string) string {
	var found []string
	roles, lower := symbols.Roles(path, text), strings.ToLower(text)
	for offset := range lower {
		if strings.HasPrefix(lower[offset:], word) {
			found = append(found, fmt.Sprintf("%d:%s", strings.Count(text[:offset], "\n")+1, roles.At(offset)))
		}
	}
	return strings.Join(found, " ") + "\n"
}
