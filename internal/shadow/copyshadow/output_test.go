package copyshadow

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/internal/shadow/copyshadow/relocate"
)

var testMoves = relocate.Moves{{From: "/me/app", To: "/state/1/tree/app"}, {From: "/me/main/.git", To: "/state/1/git"}}

func FuzzOutputIsTheSameHoweverItIsCut(f *testing.F) {
	for size := range uint8(20) {
		f.Add("at /state/1/tree/app/a.go, /state/1/git\n/me/app/b: Permission denied\n/state/1/tr", size)
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var got strings.Builder
		output := newOutput(&got, testMoves)
		for chunk := range slices.Chunk([]byte(text), int(size)+1) {
			if _, err := output.Write(chunk); err != nil {
				t.Fatal(err)
			}
		}
		output.flush()
		if want := strings.NewReplacer("/state/1/tree/app", "/me/app", "/state/1/git", "/me/main/.git").Replace(text); got.String() != want {
			t.Errorf("got %q, want %q", got.String(), want)
		}
		if named := testMoves.Mentioned([]byte(text)); len(text) < 4096 && named != (len(output.mentions) > 0) {
			t.Errorf("the mentions of the real tree in %q are %q", text, output.mentions)
		}
	})
}

func TestEditableInstallsOutsideTheProjectAreRedirected(t *testing.T) {
	home := t.TempDir()
	for name, text := range map[string]string{
		".virtualenvs/a/lib/python3.12/site-packages/app.pth":                "/me/app/src\n/me/other\nimport x\n",
		"conda/lib/python3.9/site-packages/__editable___app_1_finder.py":     "MAPPING: dict[str, str] = {'calc': '/me/app/lib/calc'}\n",
		".virtualenvs/a/lib/python3.12/site-packages/mentions_it_in_code.py": "/me/app/no\n",
	} {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("writing", path)
		}
	}
	got := editableInstalls([]string{"HOME=" + home, "PATH=" + home + "/conda/bin"}, testMoves)
	if want := []string{"/state/1/tree/app/src", "/state/1/tree/app/lib"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
