package container

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADevContainerGivesItsOwnImageOrSaysWhyNot(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "[brackets]")
	file := filepath.Join(dir, ".devcontainer/go/devcontainer.json")
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		`{"$schema": "https://example.com/a", "image": "right",}`:                          "right",
		"{\n/*\n\"image\": \"old\",\n*/\n\"image\": \"right\"}":                            "right",
		`{"features": {"db": {"image": "nested"}}, "image": "my\/right"}`:                  "my/right",
		"\xff\xfe" + strings.Join(strings.Split(`{"image":"right"}`, ""), "\x00") + "\x00": "right",
		`{"build": {"args": {"image": "nested"}}}`:                                         "Dockerfile",
		`{"image": "${localEnv:IMAGE}"}`:                                                   "no name of an image",
		`{"image": `:                                                                       "not JSON",
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		image, err := devContainerImage(dir)
		if image != want && (image != "" || !strings.Contains(fmt.Sprint(err), want)) {
			t.Errorf("%q gives %q, %v", text, image, err)
		}
	}
}

func FuzzDevContainer(f *testing.F) {
	f.Add([]byte("// a comment\n{\"image\": \"a/b:1\", \"features\": {\"c\": [1,],},}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		// The name becomes an argument of the engine.
		if image, err := imageIn(data); (err == nil) == (image == "") || strings.HasPrefix(image, "-") {
			t.Errorf("it gives %q, %v", image, err)
		}
	})
}
