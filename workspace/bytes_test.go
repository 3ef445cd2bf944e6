package workspace

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func encoded(e encoding.Encoding, text string) string {
	data, _ := e.NewEncoder().String(text)
	return data
}

func utf16LE(text string) string {
	return encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text)
}

func TestASourceFileSavedInEachOrdinaryWay(t *testing.T) {
	const source, edited = "# 价格\ndef f():\n    return 1\n", "# 价格\ndef f():\n    # 总价\n    return 2\n"
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	in := func(e encoding.Encoding) func(string) string {
		return func(text string) string { return encoded(e, text) }
	}
	for name, way := range map[string]struct {
		save     func(string) string
		encoding string
	}{
		"plain":               {save: func(text string) string { return text }},
		"CRLF":                {save: crlf},
		"BOM":                 {save: func(text string) string { return "\ufeff" + text }},
		"BOM and CRLF":        {save: func(text string) string { return "\ufeff" + crlf(text) }},
		"mixed ends":          {save: func(text string) string { return strings.Replace(text, "\n", "\r\n", 1) }},
		"UTF-16LE":            {save: func(text string) string { return utf16LE(crlf(text)) }},
		"UTF-16BE":            {save: in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		"UTF-16 with no BOM":  {save: in(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), encoding: "utf-16le"},
		"UTF-32LE":            {save: in(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM))},
		"GBK":                 {save: in(simplifiedchinese.GBK), encoding: "GBK"},
		"UTF-8 among GBK":     {save: crlf, encoding: "gbk"},
		"UTF-16 among legacy": {save: utf16LE, encoding: "latin-1"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"a.py": way.save(source)})
			d.configure(Settings{Encoding: way.encoding})
			searched, _ := d.Decode([]byte(way.save(source)))
			if got := d.read(d.View(), "a.py"); got != source || string(searched) != source {
				t.Fatalf("read %q and searched %q", got, searched)
			}
			c := d.replace(nil, "a.py", "    return 1", "    # 总价\n    return 2")
			want := tree{"a.py": way.save(edited)}
			d.same("git apply", d.patched(d.onDisk(), c.Snapshot(background).Diff), want)
			d.accept(d.crash(c))
			d.wantDisk(want)

			c = d.NewChangeset("write it back")
			d.write(c, "a.py", source)
			d.accept(c)
			d.wantDisk(tree{"a.py": way.save(source)})
			d.undo(c)
			d.wantDisk(want)
		})
	}
}

func TestBytesOutsideTheSpanNeverChange(t *testing.T) {
	for name, c := range map[string]struct{ encoding, before, from, to, after string }{
		"a line put before a CRLF one": {"", "a\nb\r\nc\n", "b", "new\nb", "a\nnew\r\nb\r\nc\n"},
		"a span of mixed ends":         {"", "a\nb\r\nc\nd\r\n", "a\nb\nc\nd", "a\nB\nc\nD", "a\nB\r\nc\nD\r\n"},
		"lines joined":                 {"", "a\nb\r\n", "a\nb", "ab", "ab\r\n"},
		"lone CRs":                     {"", "a\rb\r", "b", "c", "a\rc\r"},
		"a CR before a CRLF":           {"", "a\r\r\nb\r\n", "a\r\nb", "a\r\nc", "a\r\r\nc\r\n"},
		"after the last line":          {"", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"unknown bytes":                {"", "caf\xe9 x \xfc\n", "x", "y", "caf\xe9 y \xfc\n"},
		"the last of the unknown":      {"", "caf\xe9\nx\n", "caf\xe9\n", "", "x\n"},
		"the last of the GBK":          {"gbk", "\xbc\xdb\nx\n", "价\n", "", "x\n"},
		"a byte that GBK lacks":        {"gbk", "\xbc\xdb \xff x\n", "x", "价", "\xbc\xdb \xff \xbc\xdb\n"},
		"a second Shift JIS spelling":  {"shift-jis", "\x87\x90 x \x81\xe0\n", "x", "y", "\x87\x90 y \x81\xe0\n"},
		"a lone surrogate":             {"", "\xff\xfe\x00\xd8x\x00\n\x00", "x", "y", "\xff\xfe\x00\xd8y\x00\n\x00"},
		"UTF-16 cut short":             {"", "\xff\xfex\x00\n", "x", "y", "\xff\xfey\x00\n"},
		"a BOM put in":                 {"", "a\n", "a", "\ufeffa", "\ufeffa\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"f": c.before})
			d.configure(Settings{Encoding: c.encoding})
			changeset := d.replace(nil, "f", c.from, c.to)
			d.same("git apply", d.patched(d.onDisk(), changeset.Snapshot(background).Diff), tree{"f": c.after})
			d.accept(changeset)
			d.wantDisk(tree{"f": c.after})
			d.undo(d.crash(changeset))
			d.wantDisk(tree{"f": c.before})
		})
	}
}

func TestWhatCannotBeEditedSaysWhy(t *testing.T) {
	d := newFixture(t, tree{"latin": "caf\xe9 x\n", "wide": "x\x00\n\x00", "dir/": "", "text": "x\n", "huge": ""})
	d.must(syscall.Mkfifo(d.path("pipe"), 0o600))
	d.must(os.Truncate(d.path("huge"), MaxTextBytes+1))
	c := d.NewChangeset("test")
	d.fails(tryReplace(c, "latin", "x", "ü"), Unsupported, "files.encoding")
	d.fails(errOf(c.Write("latin", "caf\ufffd y\n", nil)), Unsupported, "files.encoding")
	d.fails(tryReplace(c, "wide", "x", "y"), Unsupported, "binary", "UTF-16")
	d.fails(tryReplace(c, "pipe", "x", "y"), Unsupported, "not a regular file")
	d.fails(tryReplace(c, "dir", "x", "y"), Unsupported, "folder")
	d.fails(tryReplace(c, "text", "x", "\x00"), Unsupported, "NUL")
	d.fails(tryReplace(c, "huge", "x", "y"), TooLarge, "64 MiB")
	d.fails(tryReplace(c, "text", "x", strings.Repeat("y", MaxTextBytes)), TooLarge, "64 MiB")
	d.fails(errOf(c.Write("text/below", "", nil)), InvalidArgument, "text is a file")
	d.fails(errOf(c.Write("new/"+strings.Repeat("n", 300), "", nil)), InvalidArgument, "255")
	d.must(os.Truncate(d.path("huge"), 4*MaxTextBytes+1))
	d.fails(errOf(c.Delete("huge")), TooLarge, "256 MiB")
	d.fails(d.Configure(Settings{Encoding: "klingon"}), InvalidArgument, "klingon")
	d.configure(Settings{Encoding: "windows-1252"})
	d.fails(tryReplace(c, "latin", "x", "价"), Unsupported, "windows-1252", "价")
	if !c.Discard() {
		t.Fatal("a refused edit was staged")
	}
}

func TestABufferKeepsTheFormOfItsFile(t *testing.T) {
	for name, save := range map[string]func(string) string{"UTF-16": utf16LE, "BOM": func(text string) string { return "\ufeff" + text }} {
		t.Run(name, func(t *testing.T) {
			d := newFixture(t, tree{"f": save("é\r\nb\r\n")})
			d.show("f", "é\r\nb\r\n")
			if len(d.Unsaved())+len(d.View().Overrides()) > 0 {
				t.Fatal("opening the file counts as changing it")
			}
			c := d.replace(nil, "f", "é\n", "new\né\n")
			if got := c.View().Overrides(); string(got[0].Data) != save("new\r\né\r\nb\r\n") {
				t.Fatalf("a command would see %q", got[0].Data)
			}
			d.accept(c)
			d.wantSeen(tree{"f": "new\r\né\r\nb\r\n"})
			d.wantDisk(tree{"f": save("é\r\nb\r\n")})
		})
	}
}

func TestAHunkNeverMixesEncodings(t *testing.T) {
	d := newFixture(t, tree{"f": "x\ny\n"})
	c := d.replace(nil, "f", "x", "ü")
	d.put(tree{"f": "x\ncaf\xe9\n"})
	d.wantHunks(c, "c")
	d.configure(Settings{Encoding: "latin1"})
	d.accept(c)
	d.wantDisk(tree{"f": "\xfc\ncaf\xe9\n"})
}

func TestAWriteKeepsWhatTheFileIs(t *testing.T) {
	d := newFixture(t, tree{"run": "one\n", "real": "one\n", "link": "-> real", "hard": "one\n", "foreign": "one\n"})
	d.must(os.Chmod(d.path("run"), 0o751))
	d.must(os.Link(d.path("hard"), d.path("twin")))
	owner := func() uint32 {
		info, err := os.Stat(d.path("foreign"))
		d.must(err)
		return info.Sys().(*syscall.Stat_t).Uid
	}
	_ = os.Chown(d.path("foreign"), 1234, 1234) // only root can; for anyone else the owner is their own
	wantOwner, c := owner(), d.NewChangeset("test")
	for _, name := range []string{"run", "link", "hard", "foreign"} {
		d.replace(c, name, "one", "2")
	}
	d.accept(c)
	d.wantDisk(tree{"run": "2\n", "real": "2\n", "link": "-> real", "hard": "2\n", "twin": "2\n", "foreign": "2\n"})
	d.must(errOf(c.Delete("foreign")))
	d.accept(c)
	d.undo(c)
	if d.mode("run") != 0o751 || owner() != wantOwner {
		t.Fatalf("the mode is %v and the owner %d", d.mode("run"), owner())
	}
}

func TestGitAppliesTheDiffInASubfolderOfARepository(t *testing.T) {
	d := newFixture(t, tree{"text": "one\n", "legacy": "caf\xe9 1\n", "old": "1", "gone": "2"})
	c := d.replace(d.replace(nil, "text", "one", "two"), "legacy", "1", "2")
	d.must(c.Move("old", "new/place"))
	d.must(errOf(c.Delete("gone")))
	d.write(c, "empty", "")
	d.must(os.Mkdir(d.path("../.git"), 0o755))
	if diff := c.Snapshot(background).Diff; strings.Contains(diff, "project/") {
		t.Fatalf("an empty .git folder counts as a repository:\n%s", diff)
	}
	d.git(d.path(".."), "", "init")
	d.git(d.dir, c.Snapshot(background).Diff, "apply")
	d.wantDisk(tree{"text": "two\n", "legacy": "caf\xe9 2\n", "new/place": "1", "empty": ""})
	d.wantHunks(c, "")
}

func TestAnIgnoreFileThatGitMisreadsIsReported(t *testing.T) {
	d := newFixture(t, tree{".gitignore": "Icon\r\r\n*.o\r\n", "a/.gitignore": utf16LE("*.log\r\n"), "b/.gitignore": "*.log\r*.o\r"})
	d.must(errOf(d.Files(background)))
	problems := slices.Sorted(slices.Values(d.Problems()))
	if len(problems) != 2 || !strings.HasPrefix(problems[0], "a/.gitignore is in UTF-16") || !strings.HasPrefix(problems[1], "b/.gitignore has lines") {
		t.Fatalf("the problems are %q", problems)
	}
}
