package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheProjectAndReadableFoldersAreInReach(t *testing.T) {
	d := newFixture(t, tree{"dir/a": "in\n", "..dots": "in\n", ".git/config": "in\n", ".env.example": "in\n", "here": "-> dir",
		".env": "secret", "app/.env.local": "secret", "keys/a": "secret", "deep/x.pem": "secret", "innocent": "-> .env",
		"door": "-> ../project-old", "dangling": "-> ../project-old/new", "hook": "-> .git/config", "loop": "-> loop"})
	outside := filepath.Dir(d.dir)
	d.must(writeTree(outside, tree{"project-old/a": "out\n", "alias": "-> project", "lib/a": "in\n", "lib/.env": "secret", "lib/door": "-> ../project-old"}))
	d.must(os.Symlink(d.path("dir/a"), d.path("absolute")))
	d.configure(Settings{Private: []string{"keys/", "*.pem"}, Readable: []string{outside + "/lib", d.state}})
	c := d.NewChangeset("test")

	for _, name := range []string{"dir/a", "./dir//a", "here/a", "absolute", "door/../project/dir/a", d.path("dir/a"), outside + "/alias/dir/a"} {
		if got, err := d.Resolve(name); got != "dir/a" || err != nil {
			t.Errorf("%s resolves to %q, %v", name, got, err)
		}
	}
	for _, name := range []string{"..dots", ".git/config", ".env.example", outside + "/lib/a", "../lib/a"} {
		if got := d.read(d.View(), name); got != "in\n" {
			t.Errorf("%s holds %q", name, got)
		}
	}
	for _, name := range []string{"../project-old/a", outside + "/project-old/a", "door/a", "dangling", "dir/../../x", "../lib/door/a", "../lib/.env",
		".env", ".ENV", "app/.env.local", "keys/a", "deep/x.pem", "innocent", d.StateDir()} {
		d.fails(errOf(c.View().Read(name)), Permission)
		d.fails(errOf(c.Write(name, "x", nil)), Permission)
	}
	for _, name := range []string{".git/hooks/pre-commit", "sub/.GIT/config", "hook", "../lib/a"} {
		d.fails(errOf(c.Write(name, "x", nil)), Permission)
	}
	d.fails(errOf(d.View().Read("loop")), Unsupported, "loop")
	d.fails(errOf(d.View().Read("a\x00b")), InvalidArgument)
	d.fails(d.Configure(Settings{Private: []string{"["}}), InvalidArgument, "files.private")
}

func TestAFolderSwappedForALinkTakesNoWrite(t *testing.T) {
	d := newFixture(t, tree{"dir/config": "one\n", ".git/config": "one\n"})
	c := d.replace(nil, "dir/config", "one", "two")
	d.write(c, "dir/new", "")
	d.must(os.RemoveAll(d.path("dir")))
	d.put(tree{"dir": "-> .git"})
	d.wantHunks(c, "cc")
}

func TestAFileThatBecamePrivateIsNotApplied(t *testing.T) {
	d := newFixture(t, tree{"key": "one\n"})
	c := d.replace(nil, "key", "one", "two")
	d.configure(Settings{Private: []string{"key"}})
	d.fails(errOf(c.Apply(background, nil, nil)), Permission)
}

func TestAPrivateGlobMatchesHoweverAccentsAreComposed(t *testing.T) {
	d := newFixture(t, tree{"cl\u00e9": "", "ne\u0301": ""})
	d.configure(Settings{Private: []string{"cle\u0301", "n\u00e9"}})
	d.fails(errOf(d.View().Read("cl\u00e9")), Permission)
	d.fails(errOf(d.View().Read("ne\u0301")), Permission)
}

func TestStateUnderTheRootIsHidden(t *testing.T) {
	d := newFixture(t, tree{"a": ""})
	d.state = d.path("state")
	d = d.second()
	entries, err := d.View().ReadDir(".")
	if d.must(err); len(entries) != 1 || d.mode("state") != 0o700 {
		t.Fatalf("the root lists %v, and the state has mode %v", entries, d.mode("state"))
	}
	d.fails(errOf(d.View().Stat(d.StateDir())), Permission)
}

func TestAViewIsItsThreeLayersAtOneMoment(t *testing.T) {
	d := newFixture(t, tree{"disk": "1", "open": "1", "staged": "1", "gone/a": "1", "link": "-> open", ".env": "1"})
	d.SetBuffer(d.path("link"), "22", 1)
	d.show("staged", "22")
	d.show("unsaved/new", "22")
	d.show(".env", "22")
	c := d.replace(nil, "staged", "22", "333")
	d.must(errOf(c.Delete("gone")))
	v := c.View()
	d.show("disk", "later")

	entries, err := v.ReadDir(".")
	d.must(err)
	if got := fmt.Sprint(entries); got != "[{disk disk file 1} {link link symlink 4} {open open file 2} {staged staged file 3} {unsaved unsaved dir 0}]" {
		t.Errorf("the root lists %s", got)
	}
	overrides := tree{}
	for _, content := range v.Overrides() {
		overrides[content.Path] = string(content.Type) + " " + string(content.Data)
	}
	d.same("the overrides", overrides, tree{"gone": " ", "gone/a": " ", "open": "file 22", "staged": "file 333", "unsaved/new": "file 22"})
	d.CloseBuffer(d.path("link"))
	if got := fmt.Sprint(d.Unsaved()); got != "[disk staged unsaved/new]" {
		t.Errorf("unsaved are %s", got)
	}
}

func TestHiddenPlacesArePrivateUnderTheRootAndInReadableFolders(t *testing.T) {
	d := newFixture(t, tree{".ssh/id": "secret", "dotfiles/netrc": "secret", ".netrc": "-> dotfiles/netrc", "notes": "open"})
	outside := filepath.Join(filepath.Dir(d.dir), "outside")
	d.must(writeTree(outside, tree{".aws/key": "secret", ".aws/named/config": "open", "notes": "open"}))
	d.configure(Settings{Readable: []string{outside, outside + "/.aws/named"}})
	d.must(errOf(d.Files(background)))
	d.Hide([]string{d.path(".ssh"), d.path(".netrc"), outside + "/.aws", filepath.Dir(d.dir)})
	view := d.Attach(nil).View()
	for _, name := range []string{".ssh/id", ".SSH/id", ".netrc", "dotfiles/netrc"} {
		d.fails(errOf(view.Read(name)), Permission, "private")
	}
	d.fails(errOf(d.NewChangeset("test").Write(".ssh/authorized_keys", "", nil)), Permission)
	d.fails(errOf(d.View().Read(outside+"/.aws/key")), Permission, "private")
	d.read(d.View(), outside+"/.aws/named/config")
	for _, dir := range []string{".", outside} {
		scope, err := d.View().Scope(background, dir)
		d.must(err)
		if found := scope.Paths(); len(found) != 1 || filepath.Base(found[0]) != "notes" {
			t.Errorf("a search of %s covers %q", dir, found)
		}
		scope.Close()
	}
	if entries, err := d.View().ReadDir(outside); err != nil || len(entries) != 1 {
		t.Fatalf("the readable folder lists %v, %v", entries, err)
	}
}
