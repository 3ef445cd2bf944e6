package workspace

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenon/internal/linediff"
	"tenon/internal/paths/pathstest"
	"tenon/workspace/internal/staging"
)

// TestPersonAndAgentAtWork mixes everything that a person and an agent do to a few files of repeated lines.
// Try other histories with -rapid.seed=N -rapid.checks=N.
func TestPersonAndAgentAtWork(t *testing.T) { runMachine(t, "") }

func TestPersonAndAgentAtWorkWhereCaseIsIgnored(t *testing.T) {
	pathstest.IgnoringCase(t, func(t *testing.T, dir string) {
		setDefault(t, "rapid.checks", "10") // each system call is a round trip to the file system's server
		runMachine(t, dir)
	})
}

func setDefault(t *testing.T, name, value string) {
	if option := flag.Lookup(name); option.Value.String() == option.DefValue {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
}

func runMachine(t *testing.T, parent string) {
	setDefault(t, "rapid.seed", "1")
	if inMemory, err := os.MkdirTemp("/dev/shm", "tenon-"); err == nil { // on a disk, syncing takes most of the time
		t.Cleanup(func() { _ = os.RemoveAll(inMemory) })
		t.Setenv("TMPDIR", inMemory)
	}
	rapid.Check(t, func(t *rapid.T) {
		files := tree{"a": someText(t), "b": someText(t), "d/c": someText(t)}
		m := &machine{fixture: newFixtureIn(t, parent, files), proposed: map[string]Hunk{}}
		m.c = m.NewChangeset("test")
		m.must(m.c.Keep(""))
		t.Repeat(map[string]func(*rapid.T){
			"type": m.typeText, "type more": m.typeText, "open": m.openFile, "save": m.save, "close": m.closeFile,
			"outside write": m.outsideWrite, "reformat": m.reformat,
			"edit": m.edit, "edit more": m.edit, "edit again": m.edit, "write": m.writeFile, "delete": m.deleteFile,
			"move": m.moveFile, "accept": m.acceptSome, "accept all": m.acceptAll, "reject": m.rejectSome, "restore": m.restoreLatest,
			"undo": m.undoSome, "settle": m.settle, "amend": m.amend, "end a turn": m.endTurn, "rewind": m.rewind,
			"client applies": m.clientApplies, "restart": m.restart, "": m.check,
		})
	})
}

type machine struct {
	*fixture
	c        *Changeset
	typed    int
	proposed map[string]Hunk // each hunk as it was first shown
	applies  []string
	marks    []string
}

var (
	someName  = rapid.SampledFrom([]string{"a", "a", "a", "b", "b", "d/c", "d", "a/e", "n", "A", "D", "D/C"})
	someLine  = rapid.SampledFrom([]string{"x", "x", " x", "y = 1", "}", "", "é🙂", "a\rb"})
	typedWord = regexp.MustCompile(`<\d+>`)
)

func someText(t *rapid.T) string {
	endings := rapid.SampledFrom([][]string{{"\n"}, {"\n"}, {"\r\n"}, {"\n", "\r\n"}, {"\n", "\r\n", "\r"}}).Draw(t, "endings")
	var text string
	for _, line := range rapid.SliceOfN(someLine, 0, 10).Draw(t, "lines") {
		text += line + rapid.SampledFrom(endings).Draw(t, "ending")
	}
	return text + rapid.SampledFrom([]string{"", "", "x"}).Draw(t, "last")
}

// someSplice replaces a short span that splits no character and no CRLF.
func someSplice(t *rapid.T, text, with string) Splice {
	var places []int
	for i := range text + " " {
		if i == 0 || !strings.HasPrefix(text[i-1:], "\r\n") {
			places = append(places, i)
		}
	}
	start := rapid.IntRange(0, len(places)-1).Draw(t, "start")
	return Splice{Start: places[start], End: places[min(start+rapid.IntRange(0, 4).Draw(t, "length"), len(places)-1)], Text: with}
}

func someKey(t *rapid.T, files tree) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return strings.HasSuffix(name, "/") })
	if len(names) == 0 {
		t.Skip("no file")
	}
	return rapid.SampledFrom(names).Draw(t, "file")
}

func (m *machine) scribble(t *rapid.T, text string) string {
	m.typed++
	word := fmt.Sprintf("<%d>", m.typed)
	with := rapid.SampledFrom([]string{word, word + "\n", "\n" + word, "x\n", "}\n", ""}).Draw(t, "typed")
	return linediff.Apply(text, []Splice{someSplice(t, text, with)})
}

func (m *machine) typeText(t *rapid.T) {
	name := someKey(t, m.texts)
	m.show(name, m.scribble(t, m.texts[name]))
}

func (m *machine) openFile(t *rapid.T) {
	name := someKey(t, m.onDisk())
	text := m.seen()[name]
	if rapid.Bool().Draw(t, "normalise") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	m.show(name, text)
}

func (m *machine) save(t *rapid.T) {
	name := someKey(t, m.texts)
	if m.disk.Twin(name) != "" {
		t.Skip("it would be saved over another file")
	}
	m.put(tree{name: m.texts[name]})
}

func (m *machine) closeFile(t *rapid.T) { m.discard(someKey(t, m.texts)) }

func (m *machine) outsideWrite(t *rapid.T) {
	name := someKey(t, m.onDisk())
	if _, open := m.texts[name]; !open && rapid.IntRange(0, 5).Draw(t, "remove") == 5 {
		m.must(os.Remove(m.path(name)))
	} else {
		m.put(tree{name: m.scribble(t, m.onDisk()[name])})
	}
}

// reformat changes a file's white space, in its buffer if it is open.
func (m *machine) reformat(t *rapid.T) {
	name := someKey(t, m.seen())
	style := rapid.SampledFrom([][]string{{"\n", "\n "}, {"\n ", "\n\t"}, {" ", ""}, {"}", "\n}"}, {"=", " ="}}).Draw(t, "style")
	text := strings.ReplaceAll(m.seen()[name], style[0], style[1])
	if _, open := m.texts[name]; open {
		m.show(name, text)
	} else {
		m.put(tree{name: text})
	}
}

// stored is a name as the proposal spells it.
func (m *machine) stored(name string) string {
	stored, err := m.c.View().Resolve(name)
	m.must(err)
	return stored
}

// proposal is the files that the changeset's view has.
func (m *machine) proposal() tree {
	files := withoutFolders(m.onDisk())
	for _, content := range m.c.View().Overrides() {
		if delete(files, content.Path); content.Type == Regular {
			files[content.Path] = string(content.Data)
		}
	}
	return files
}

func withoutFolders(files tree) tree {
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "/") })
	return files
}

// stages checks that an action leaves the person's files alone, and changes the proposal just as it says.
func (m *machine) stages(t *rapid.T, action func(want tree) error) {
	before, want := m.seen(), m.proposal()
	conflicts := slices.ContainsFunc(hunksOf(m.c), func(h Hunk) bool { return h.Conflict })
	err := action(want)
	m.wantSeen(before)
	if err != nil && KindOf(err) == Failed {
		t.Fatal(err)
	} else if err == nil && !conflicts { // clearing the way for a conflict makes it pending too
		m.same("the proposal", m.proposal(), want)
	}
}

func (m *machine) edit(t *rapid.T) {
	name := someKey(t, m.proposal())
	m.stages(t, func(want tree) error {
		var expected string
		edited, err := m.c.Edit(name, func(document *Document) ([]Splice, error) {
			with := rapid.SampledFrom([]string{"z", "x\n", "new\nx\n", "}\n", "\n", ""}).Draw(t, "with")
			splices := []Splice{someSplice(t, document.Text, with)}
			expected = linediff.Apply(document.Text, splices)
			return splices, nil
		})
		m.must(err)
		want[name] = m.proposal()[name]
		plain := func(text string) string { return regexp.MustCompile("\r+\n").ReplaceAllString(text, "\n") }
		if got := m.read(m.c.View(), name); got != edited.After || plain(got) != plain(expected) {
			t.Fatalf("the edit gave %q and reported %q, want %q", got, edited.After, expected)
		}
		return nil
	})
}

func (m *machine) writeFile(t *rapid.T) {
	name, text := someName.Draw(t, "name"), someText(t)
	m.stages(t, func(want tree) error {
		_, err := m.c.Write(name, text, nil)
		name := m.stored(name)
		if want[name] = m.proposal()[name]; err == nil && strings.ReplaceAll(want[name], "\r", "") != strings.ReplaceAll(text, "\r", "") {
			t.Fatalf("writing %q gave %q", text, want[name])
		}
		return err
	})
}

func (m *machine) deleteFile(t *rapid.T) {
	name := someName.Draw(t, "name")
	m.stages(t, func(want tree) error {
		maps.DeleteFunc(want, func(file, _ string) bool { return strings.HasPrefix(file+"/", m.stored(name)+"/") })
		return errOf(m.c.Delete(name))
	})
}

func (m *machine) moveFile(t *rapid.T) {
	from, to := someName.Draw(t, "from"), someName.Draw(t, "to")
	m.stages(t, func(want tree) error {
		source, target := m.stored(from), m.stored(to)
		if source == target {
			target = path.Join(path.Dir(source), path.Base(to))
		}
		for file, text := range maps.Clone(want) {
			if strings.HasPrefix(file+"/", source+"/") {
				delete(want, file)
				want[target+file[len(source):]] = text
			}
		}
		return m.c.Move(from, to)
	})
}

func (m *machine) someHunks(t *rapid.T, all bool) []string {
	ids := []string{}
	for _, h := range hunksOf(m.c) {
		if !h.Conflict && (all || rapid.Bool().Draw(t, "take")) {
			ids = append(ids, h.ID)
		}
	}
	return ids
}

// keepsTyping checks that whatever the person typed and is now gone was in the text that a hunk first offered to remove.
func (m *machine) keepsTyping(before tree, removable string) {
	after := fmt.Sprint(m.seen())
	for _, word := range typedWord.FindAllString(fmt.Sprint(before), -1) {
		if !strings.Contains(after, word) && !strings.Contains(removable, word) {
			m.t.Fatalf("%s was lost between %q and %q", word, before, m.seen())
		}
	}
}

func (m *machine) apply(t *rapid.T, ids []string) bool {
	before, proposal, unresolved, wasOpen := m.seen(), m.proposal(), hunksOf(m.c), maps.Clone(m.texts)
	applied, err := m.c.Apply(background, ids, nil)
	if err != nil {
		if !strings.Contains(err.Error(), "since the editor loaded it") {
			m.fails(err, Stale, "can't go ahead")
		}
		m.wantSeen(before)
		return false
	}
	m.applies = append(m.applies, applied.ID)
	removable := ""
	for _, id := range ids {
		removable += m.proposed[id].OldText
	}
	m.keepsTyping(before, removable)
	if slices.ContainsFunc(unresolved, func(h Hunk) bool { return h.Conflict }) {
		return true
	}
	m.same("the proposal after an apply", m.proposal(), proposal)
	m.wantHunks(m.c, strings.Repeat("p", len(unresolved)-len(ids)))
	if len(ids) > 0 && rapid.Bool().Draw(t, "undo and redo") {
		after := m.seen()
		m.undo(m.c)
		for name, text := range m.onDisk() {
			// A deleted file may come back with its own line ends, not those that the editor showed.
			_, isOpen := m.texts[name]
			if shown, ok := wasOpen[name]; ok && !isOpen && linediff.SameLines(shown, text) {
				before[name] = text
			}
		}
		m.wantSeen(before)
		m.same("the proposal after an undo", m.proposal(), proposal)
		if slices.EqualFunc(hunksOf(m.c), unresolved, func(a, b Hunk) bool { return a.ID == b.ID }) {
			m.accept(m.c, ids...)
			m.wantSeen(after)
		} else {
			return false
		}
	}
	return true
}

func (m *machine) acceptSome(t *rapid.T) { m.apply(t, m.someHunks(t, false)) }

func (m *machine) acceptAll(t *rapid.T) {
	snapshot, saved := m.c.Snapshot(background), withoutFolders(m.seen())
	byGit := withoutFolders(m.patched(saved, snapshot.Diff))
	for _, edit := range snapshot.Edits {
		source := cmp.Or(edit.From, edit.Path)
		text := linediff.Apply(saved[source], edit.Edits)
		if delete(saved, source); edit.Change != Delete {
			saved[edit.Path] = text
		}
	}
	if m.apply(t, m.someHunks(t, true)) {
		applied := withoutFolders(m.seen())
		m.same("git apply", byGit, applied)
		if len(snapshot.Omitted) == 0 {
			m.same("the workspace edit", saved, applied)
		}
	}
}

func (m *machine) clientApplies(t *rapid.T) {
	snapshot, proposal := m.c.Snapshot(background), m.proposal()
	lossy := func(edit FileEdit) bool { return edit.Open && edit.Change == Move }
	if len(snapshot.Omitted) > 0 || slices.ContainsFunc(snapshot.Edits, lossy) || len(m.someHunks(t, true)) < len(hunksOf(m.c)) {
		t.Skip("not for this client")
	}
	m.must(m.obey(snapshot.Edits))
	m.same("the proposal after the client applied it", m.proposal(), proposal)
	m.wantHunks(m.c, "")
}

func (m *machine) rejectSome(t *rapid.T) {
	before, proposal, ids := m.seen(), m.proposal(), m.someHunks(t, false)
	conflicts := len(m.someHunks(t, true)) < len(hunksOf(m.c))
	m.must(errOf(m.c.Reject(ids)))
	m.wantSeen(before)
	if len(ids) > 0 && !conflicts && rapid.Bool().Draw(t, "restore at once") {
		m.must(errOf(m.c.Restore(nil)))
		m.same("the proposal after a restore", m.proposal(), proposal)
	}
}

// restoreLatest checks that taking back an earlier reject costs no hunk that is unresolved.
func (m *machine) restoreLatest(*rapid.T) {
	before, unresolved := m.seen(), hunksOf(m.c)
	if _, err := m.c.Restore(nil); err != nil && KindOf(err) != NotFound {
		m.fails(err, Stale, "staged since")
	}
	m.wantSeen(before)
	for _, id := range idsOf(unresolved) {
		if !m.c.state.Chosen(staging.All)[id] {
			m.t.Fatalf("hunk %s of %+v was lost", id, unresolved)
		}
	}
}

func (m *machine) amend(t *rapid.T) {
	name, before := someKey(t, m.proposal()), m.seen()
	m.must(m.c.Amend(name, m.scribble(t, m.read(m.c.View(), name))))
	m.wantSeen(before)
}

// endTurn marks, and may check that a later turn's work is all that a rewind takes away.
func (m *machine) endTurn(t *rapid.T) {
	m.marks = append(m.marks, m.mark(m.c))
	if len(m.someHunks(t, true)) < len(hunksOf(m.c)) || !rapid.Bool().Draw(t, "review, go on and rewind") {
		return
	}
	if rapid.Bool().Draw(t, "amend") && len(m.proposal()) > 0 {
		m.amend(t)
	}
	m.must(errOf(m.c.Reject(m.someHunks(t, false))))
	m.check(t)
	reviewed, conflicts := m.proposal(), len(m.someHunks(t, true)) < len(hunksOf(m.c))
	m.writeFile(t)
	m.must(m.c.Rewind(m.marks[len(m.marks)-1]))
	if !conflicts {
		m.same("the proposal after a rewind", m.proposal(), reviewed)
	}
}

func (m *machine) rewind(t *rapid.T) {
	if len(m.marks) == 0 {
		t.Skip("no turn has ended")
	}
	before, rejected := m.seen(), m.c.rejected()
	m.marks = m.marks[:rapid.IntRange(1, len(m.marks)).Draw(t, "turn")]
	m.must(m.c.Rewind(m.marks[len(m.marks)-1]))
	m.wantSeen(before)
	if i := slices.IndexFunc(hunksOf(m.c), func(h Hunk) bool { return rejected[h.ID] }); i >= 0 {
		t.Fatalf("the rejected hunk %+v is back", hunksOf(m.c)[i])
	}
}

func (m *machine) settle(*rapid.T) {
	before := m.seen()
	if err := m.c.Settle(nil); err != nil {
		m.fails(err, Stale)
	}
	m.wantSeen(before)
}

func (m *machine) undoSome(t *rapid.T) {
	before, id := m.seen(), rapid.SampledFrom(append([]string{""}, m.applies...)).Draw(t, "apply")
	if _, err := m.c.UndoApply(background, id); err != nil {
		if kind := KindOf(err); kind != Stale && kind != NotFound {
			t.Fatal(err)
		}
		m.wantSeen(before)
	}
	removable := ""
	for _, h := range m.proposed {
		removable += h.NewText
	}
	m.keepsTyping(before, removable)
}

func (m *machine) restart(t *rapid.T) {
	before := m.c.Snapshot(background)
	if rapid.Bool().Draw(t, "crash") {
		m.c = m.crash(m.c)
		return
	}
	m.must(m.c.Keep("")) // as Close would, since a crash forgets how far the hunks had moved
	m.c = m.crash(m.c)
	if after := m.c.Snapshot(background); !reflect.DeepEqual(after.Files, before.Files) || after.Diff != before.Diff || after.CanUndo != before.CanUndo {
		t.Fatalf("a restart turned %+v into %+v", before, after)
	}
}

func (m *machine) check(t *rapid.T) {
	seen := m.seen()
	for _, file := range m.c.Snapshot(background).Files {
		if want := seen[cmp.Or(file.From, file.Path)]; file.Text != want {
			t.Fatalf("%s is rendered against %q, but holds %q", file.Path, file.Text, want)
		}
		end := 0
		for _, h := range file.Hunks {
			if _, known := m.proposed[h.ID]; !known {
				m.proposed[h.ID] = h
			}
			if h.Conflict || h.Note != "" {
				continue
			}
			if h.Start < end || file.Text[h.Start:h.End] != h.OldText || h.OldText == h.NewText {
				t.Fatalf("hunk %+v doesn't fit %+v", h, file)
			}
			end = h.End
		}
	}
}
