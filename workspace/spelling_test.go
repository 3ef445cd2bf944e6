package workspace

import (
	"os"
	"strings"
	"testing"

	"tenon/internal/paths/pathstest"
)

func TestAFileSystemThatIgnoresCaseAndForm(t *testing.T) {
	pathstest.IgnoringCase(t, func(t *testing.T, dir string) {
		for name, test := range spellingCases {
			t.Run(name, func(t *testing.T) {
				test(newFixtureIn(t, dir, tree{"readme.md": "one\n", "src/e\u0301": "one\n", "secrets/k": "secret"}))
			})
		}
	})
}

// roundTrip applies a changeset, undoes it and applies it again, each time across a restart.
func (d *fixture) roundTrip(c *Changeset, want tree) {
	d.t.Helper()
	before, hunks := d.onDisk(), len(hunksOf(c))
	want["secrets/k"] = "secret"
	for range 2 {
		c = d.crash(c)
		d.wantHunks(c, strings.Repeat("p", hunks))
		d.accept(c)
		d.wantDisk(want)
		c = d.crash(c)
		d.wantHunks(c, "")
		d.undo(c)
		d.wantDisk(before)
	}
}

var spellingCases = map[string]func(d *fixture){
	"every spelling is one file": func(d *fixture) {
		d.show("Readme.MD", "one\ntyped\n")
		c := d.replace(d.replace(nil, "README.md", "typed", "two"), "SRC/\u00c9", "one", "two")
		d.write(c, "Src/New", "first\n")
		d.write(c, "SRC/NEW", "second\n")
		var names []string
		for _, content := range c.View().Overrides() {
			names = append(names, content.Path+"="+string(content.Data))
		}
		if got := strings.Join(names, ""); got != "readme.md=one\ntwo\nsrc/New=second\nsrc/e\u0301=two\n" {
			d.t.Fatalf("the view has %q", got)
		}
		d.read(d.View(), d.dir[:len(d.dir)-len("project")]+"PROJECT/readme.md")
	},
	"private in every spelling": func(d *fixture) {
		d.configure(Settings{Private: []string{"secrets/", "README.md"}})
		for _, name := range []string{"Secrets/k", "\u017fecrets/k", "readme.md"} {
			d.fails(errOf(d.View().Read(name)), Permission, "private")
			d.fails(errOf(d.NewChangeset("test").Write(name, "", nil)), Permission, "private")
		}
	},
	"a file is respelled": func(d *fixture) {
		c := d.NewChangeset("test")
		d.must(c.Move("readme.md", "README.md"))
		d.must(c.Move("src/\u00e9", "src/\u00e9"))
		d.fails(c.Move("readme.md", "README.md"), InvalidArgument, "already at")
		d.roundTrip(d.replace(c, "readme.md", "one", "two"), tree{"README.md": "two\n", "src/\u00e9": "one\n"})
	},
	"a folder is respelled": func(d *fixture) {
		c := d.NewChangeset("test")
		d.must(c.Move("src", "Src"))
		d.roundTrip(c, tree{"readme.md": "one\n", "Src/e\u0301": "one\n"})
	},
	"a command in a stricter shadow": func(d *fixture) {
		c := d.NewChangeset("test")
		writes := []Content{written("README.md", "one\n"), {Path: "readme.md"},
			written("SRC/new", "two\n"), written("src/NEW", "three\n"), written("src/\u00e9", "appended\n")}
		if _, skipped := c.View().respelled(writes); len(skipped) != 2 || !strings.Contains(skipped[1], "that is src/e\u0301") {
			d.t.Fatalf("it skips %q", skipped)
		}
		d.run(c, c.View(), Check{}, nil, writes...)
		d.roundTrip(c, tree{"README.md": "one\n", "src/e\u0301": "one\n", "src/new": "two\n"})
	},
	"a new name waits for its twin to go": func(d *fixture) {
		c := d.NewChangeset("test")
		d.must(errOf(c.Delete("readme.md")))
		d.write(c, "README.md", "two\n")
		d.fails(errOf(c.Apply(background, []string{hunksOf(c)[0].ID}, nil)), Stale, "readme.md is the same name")
		d.roundTrip(c, tree{"README.md": "two\n", "src/e\u0301": "one\n"})
	},
	"the person makes a twin": func(d *fixture) {
		c := d.NewChangeset("test")
		d.write(c, "Notes", "theirs\n")
		d.put(tree{"notes": "mine\n"})
		d.wantHunks(c, "c")
		d.fails(c.Settle(nil), Stale, "in the way")
		d.must(os.Remove(d.path("notes")))
		d.engine.Probe = func(point string) error {
			if point == "write the journal" {
				d.put(tree{"notes": "mine\n"})
			}
			return nil
		}
		d.fails(errOf(c.Apply(background, nil, nil)), Stale, "same name")
		d.wantDisk(tree{"notes": "mine\n", "readme.md": "one\n", "src/e\u0301": "one\n", "secrets/k": "secret"})
	},
	"a crash while a file is respelled": func(d *fixture) {
		c, before := d.NewChangeset("test"), d.onDisk()
		d.must(c.Move("readme.md", "README.md"))
		for n, point := 0, ""; point != "commit"; n++ {
			point, _ = d.interrupt(n, true, func() error { return errOf(c.Apply(background, nil, nil)) })
			c = d.crash(c)
			d.same("after a crash at "+point, d.onDisk(), before)
		}
	},
}
