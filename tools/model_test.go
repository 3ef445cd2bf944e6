package tools_test

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"tenon/tools"
	"tenon/workspace"
)

// byModel makes a call as a task's model would.
func (f *fixture) byModel(seen *tools.Seen, name string, arguments args) tools.Result {
	call := f.request(name, arguments)
	call.TaskID, call.Seen = "task", seen
	return f.Call(f.t.Context(), call)
}

func TestAModelMayQuoteNumbersAndBooleans(t *testing.T) {
	f := newFixture(t, files{"a.txt": "one\nTwo\n3\n"})
	quoted := args{"pattern": "two|3", "case_insensitive": "True", "max_results": "1", "context": ""}
	if result := f.byModel(nil, "grep", quoted); !strings.Contains(result.Text, "Two") {
		t.Errorf("got %s", result.Text)
	}
	mustSay(t, f.byModel(nil, "grep", args{"pattern": "3", "context": "few"}), `"context" must be of type integer, not string`)
	f.fails(workspace.InvalidArgument, "grep", quoted)
}

func TestAModelIsToldWhereItsEditWentAndNotWhatItWas(t *testing.T) {
	f := newFixture(t, files{"a.json": "[\n1,\n2,\n3\n]\n"})
	result := f.ok("str_replace", args{"path": "a.json", "old_str": "2,\n", "new_str": "20,\n21\n"})
	mustSay(t, result, "+21")
	if want := "Staged 1 replacement in a.json. Lines: 3-4.\nWarning"; !strings.HasPrefix(result.Brief, want) || strings.Contains(result.Brief, "21") {
		t.Errorf("a model reads %q", result.Brief)
	}
}

func TestReplacingEverywhereShowsAModelNoLineThatItHadNotSeen(t *testing.T) {
	f, seen := newFixture(t, files{"a.txt": "old one\nsame\nold two\n"}), new(tools.Seen)
	f.byModel(seen, "view", args{"path": "a.txt", "end_line": 2})
	f.byModel(seen, "str_replace", args{"path": "a.txt", "old_str": "old", "new_str": "new", "replace_all": true})
	mustSay(t, f.byModel(seen, "write_file", args{"path": "a.txt", "content": "other\n"}), "1 line of a.txt", "start_line=3")
}

func TestViewShowsAnImageAndNoOtherBinary(t *testing.T) {
	var encoded bytes.Buffer
	must(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 2))))
	f := newFixture(t, files{"shot.png": encoded.String(), "fake.png": "\x00\x01"})
	if result := f.byModel(nil, "view", args{"path": "shot.png"}); !bytes.Equal(result.Image, encoded.Bytes()) {
		t.Errorf("got %q", result.Text)
	}
	if result := f.byModel(nil, "view", args{"path": "fake.png"}); result.Kind != workspace.Unsupported {
		t.Errorf("got %q", result.Text)
	}
}

func TestARedactionIsNotWrittenBackButIsOrdinaryTextUntilOneIsShown(t *testing.T) {
	f := newFixture(t, files{"dev.yml": "db: postgres://shop:made-up-word@db/shop\n"})
	f.ok("write_file", args{"path": "mask.py", "content": `MASK = "[redacted]"`})
	mustSay(t, f.ok("bash", args{"command": "cat dev.yml"}), "[redacted]")
	f.fails(workspace.InvalidArgument, "write_file", args{"path": "test.yml", "content": "db: postgres://shop:[redacted]@db/shop\n"})
	f.fails(workspace.InvalidArgument, "bash", args{"command": "echo 'password: [redacted]' > test.yml"})
	f.ok("str_replace", args{"path": "mask.py", "old_str": `"[redacted]"`, "new_str": `'[redacted]'`})
}
