package editor

import (
	"path/filepath"
	"strings"
	"testing"

	"tenon/tools"
)

func TestFilePath(t *testing.T) {
	for location, want := range map[string]string{
		"file:///a/b%20c%23%2520.txt": "/a/b c#%20.txt",
		"file:///a/%c3%a9%40[1]":      "/a/é@[1]",
		"file:///a/b c#d?e+f":         "/a/b c#d?e+f",
		"file:///a/100%":              "/a/100%",
		"FILE://LocalHost/a//b/":      "/a/b",
		"file:/a/./b/../c":            "/a/c",
		"file://server/a":             "",
		"file:///a%00":                "",
		"file:a":                      "",
		"untitled:/a":                 "",
		"git:///a":                    "",
		"/a":                          "",
	} {
		if got, ok := FilePath(location); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %v; want %q", location, got, ok, want)
		}
	}
}

func FuzzFileURI(f *testing.F) {
	f.Add("a b#c%20é@[1]?.txt")
	f.Fuzz(func(t *testing.T, name string) {
		path := filepath.Join("/", name)
		if got, ok := FilePath(string(FileURI(path))); !strings.Contains(path, "\x00") && (!ok || got != path) {
			t.Errorf("%q came back as %q", path, got)
		}
	})
}

func TestAQuestionHidesNoPartOfItsCommand(t *testing.T) {
	got := Describe(tools.Question{Summary: "Run this?", Command: "echo a\r\x1b[2K\u202eb", Where: "live", Cwd: "sub", Reason: "It lasts."})
	for _, want := range []string{`echo a\u000d\u001b[2K\u202eb`, "folder sub", "It lasts."} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
