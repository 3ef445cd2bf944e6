package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func manyFiles(count int, word string) tree {
	files := tree{}
	for i := range count {
		files[fmt.Sprintf("pkg%d/f%d", i/50, i)] = fmt.Sprintf("%s %d\n", word, i) + numberedLines(40)
	}
	return files
}

// rewriteAll stages what a command that wrote every one of the files would.
func (d *fixture) rewriteAll(files tree) *Changeset {
	c := d.NewChangeset("test")
	var writes []Content
	for name, text := range files {
		writes = append(writes, written(name, text))
	}
	view := c.View()
	d.must(view.Pin(background))
	d.must(errOf(c.Capture(background, view, writes)))
	return c
}

func TestALargeChangesetKeepsEveryEditThroughACrash(t *testing.T) {
	before, want := manyFiles(120, "old"), manyFiles(130, "new")
	d := newFixture(t, before)
	c := d.rewriteAll(want)
	mark, marked := d.mark(c), maps.Clone(want)
	for i := range 70 { // past the point at which the base is written anew
		name := fmt.Sprintf("pkg2/f%d", 115+i%10)
		want[name] += fmt.Sprintln("edit", i)
		d.write(c, name, want[name])
	}
	want["pkg0/f0"], want["made/new"] = before["pkg0/f0"], "made\n"
	d.write(c, "pkg0/f0", want["pkg0/f0"])
	d.write(c, "made/new", want["made/new"])
	d.write(c, "made/new", want["made/new"])
	if info, err := os.Stat(d.stored(c, "record.json")); err != nil || info.Size() > 4000 {
		t.Fatalf("an edit rewrites a record of %d bytes, %v", info.Size(), err)
	}
	c = d.crash(c)
	d.accept(c)
	d.wantDisk(want)
	d.undo(d.crash(c))
	d.wantDisk(before)
	c = d.crash(c)
	d.must(c.Rewind(mark))
	d.reject(c)
	c = d.crash(c)
	d.restore(c)
	d.accept(c)
	d.wantDisk(marked)
}

func TestAnEditOfOneFileSeesWhatIsStagedAroundIt(t *testing.T) {
	d := newFixture(t, tree{"real/f": "one\n", "other/f": "other\n", "link": "-> other", "gone": "1"})
	c := d.NewChangeset("test")
	link := func(name, target string) Content { return Content{Path: name, Type: Symlink, Data: []byte(target)} }
	d.run(c, c.View(), Check{}, nil, link("link", "real"), link("new/link", "../real/f"), written("dir/f", ""), Content{Path: "gone"})
	d.replace(d.replace(c, "link/f", "one", "two"), "new/link", "two", "three")
	d.fails(errOf(c.Write("dir", "", nil)), Unsupported, "folder")
	d.fails(errOf(c.Write("dir/f/g", "", nil)), InvalidArgument, "is a file")
	d.write(c, "gone/inside", "2")
	d.accept(d.crash(c))
	d.wantDisk(tree{"real/f": "three\n", "other/f": "other\n", "link": "-> real", "new/link": "-> ../real/f", "dir/f": "", "gone/inside": "2"})
}

func TestALargeApplyIsAllOrNothingAndSyncsBeforeItReplaces(t *testing.T) {
	before, after := manyFiles(100, "old"), manyFiles(110, "new")
	d := newFixture(t, before)
	c := d.rewriteAll(after)
	var points []string
	d.engine.Probe = func(point string) error {
		if points = append(points, point); point == "replace pkg1/f70" {
			d.put(tree{"pkg1/f70": "saved meanwhile\n"})
		}
		return nil
	}
	d.fails(errOf(c.Apply(background, nil, nil)), Stale, "pkg1/f70 changed")
	if all := strings.Join(points, "\n"); !strings.Contains(all, "tmp\nflush\nreplace pkg0/f0\n") {
		t.Fatalf("the files weren't flushed together before the first was replaced:\n%.3000s", all)
	}
	d.put(tree{"pkg1/f70": before["pkg1/f70"]})
	d.wantDisk(before)
	for _, n := range []int{150, 400} { // while the new files are written, and while they take their places
		point, _ := d.interrupt(n, true, func() error { return errOf(c.Apply(background, nil, nil)) })
		c = d.crash(c)
		d.same("after a crash at "+point, d.onDisk(), before)
	}
}

func TestADamagedPackIsReported(t *testing.T) {
	d := newFixture(t, manyFiles(20, "old"))
	c := d.rewriteAll(manyFiles(20, "new"))
	packs, _ := filepath.Glob(d.stored(c, "blobs/pack-*"))
	d.must(errors.Join(d.Close(), os.Truncate(packs[0], 3000)))
	d.start()
	d.wantListed()
	d.wantProblem(c.ID(), "set aside")
}
