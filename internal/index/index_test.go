package index

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/workspace"
)

// A project has an index whose passes the test runs itself.
type project struct {
	*Index
	t           *testing.T
	root, state string
	log         bytes.Buffer
}

func newProject(t *testing.T, content map[string]string) *project {
	p := &project{t: t, root: t.TempDir(), state: t.TempDir()}
	for name, text := range content {
		p.write(name, text)
	}
	p.restart()
	return p
}

func (p *project) restart() {
	w, err := workspace.Open(p.root, workspace.Options{StateHome: p.state})
	must(p.t, err)
	x := New(w, slog.New(slog.NewTextHandler(&p.log, nil)))
	p.Index = x
	p.t.Cleanup(func() {
		x.Close()
		must(p.t, w.Close())
	})
}

func (p *project) write(name, text string) {
	must(p.t, os.WriteFile(filepath.Join(p.root, name), []byte(text), 0o644))
}

func (p *project) catchUp() {
	for leftOut := true; leftOut; {
		var err error
		leftOut, err = p.pass()
		must(p.t, err)
	}
}

func (p *project) candidates(literal string) []Candidate {
	files, err := p.workspace.Files(p.t.Context())
	must(p.t, err)
	return p.Candidates(files, [][]string{{literal}}, func(string) bool { return true })
}

func (p *project) nominates(literal string, want ...string) {
	p.t.Helper()
	var got []string
	for _, candidate := range p.candidates(literal) {
		got = append(got, candidate.Path)
	}
	if !slices.Equal(got, want) {
		p.t.Fatalf("%q nominates %q, want %q", literal, got, want)
	}
}

func (p *project) stored() []string {
	names, err := filepath.Glob(filepath.Join(p.Dir(), "*"))
	must(p.t, err)
	return names
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// column is a text that fills exactly one column.
func column(word string) string {
	return strings.Repeat("\n", columnBytes-len(word)) + word + "\n"
}

func TestOnlyThePieceWithTheWordIsNominated(t *testing.T) {
	large := column("first") + column("second") + column("third")
	p := newProject(t, map[string]string{"a": large, "b": column("other"), "binary": "second\x00"})
	p.nominates("second", "a", "b", "binary")
	p.catchUp()
	p.nominates("SECOND", "a")
	p.nominates("absent")
	p.nominates("z", "a", "b")
	spans := p.candidates("second")[0].Spans
	if len(spans) != 1 || large[spans[0].Offset:][:spans[0].Length] != column("second") || spans[0].Line != strings.Count(column("first"), "\n")+1 {
		t.Errorf("got %+v", spans)
	}
}

func TestAHitAmongTinyFilesNominatesFew(t *testing.T) {
	content := map[string]string{"needle": "needle"}
	for n := range 200 {
		content[fmt.Sprint("hay", n)] = "hay"
	}
	p := newProject(t, content)
	if p.catchUp(); len(p.candidates("needle")) > columnBytes/minPieceBytes {
		t.Errorf("%d files are nominated", len(p.candidates("needle")))
	}
}

func TestAChangedFileIsNominatedUntilItIsIndexedAgain(t *testing.T) {
	p := newProject(t, map[string]string{"a": column("alpha"), "b": column("beta"), "c": column("gamma")})
	p.catchUp()
	p.write("a", column("omega"))
	must(t, os.Remove(filepath.Join(p.root, "c")))
	p.nominates("absent", "a")
	p.nominates("gamma", "a")
	p.catchUp()
	p.nominates("alpha")
	p.nominates("omega", "a")
	p.nominates("beta", "b")
}

func TestARestartKeepsTextAndOutlinesAndNoticesDisguisedWrites(t *testing.T) {
	p := newProject(t, map[string]string{"a.py": column("def alpha(): pass"), "b": column("beta")})
	p.catchUp()
	before, err := os.Stat(filepath.Join(p.root, "b"))
	must(t, err)
	p.write("b", column("zeta"))
	must(t, os.Chtimes(filepath.Join(p.root, "b"), before.ModTime(), before.ModTime()))
	p.restart()
	p.nominates("zeta", "b")
	outline := slices.Collect(p.candidates("alpha")[0].Outline.Symbols())
	if line := strings.Count(column("def alpha(): pass"), "\n"); len(outline) != 1 || outline[0].Name != "alpha" || outline[0].EndLine != line {
		t.Errorf("got %+v", outline)
	}
}

func TestADamagedOrNewerSegmentIsReportedAndRebuilt(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"truncated": func(data []byte) []byte { return data[:len(data)/2] },
		"zeroed":    func(data []byte) []byte { clear(data[len(data)/2:]); return data },
		"renamed":   func(data []byte) []byte { return bytes.Replace(data, []byte("one"), []byte("two"), 1) },
		"newer":     func(data []byte) []byte { data[len(magic)]++; return data },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{"one": column("alpha"), "two": column("beta")})
			p.catchUp()
			data, err := os.ReadFile(p.stored()[0])
			must(t, err)
			must(t, os.WriteFile(p.stored()[0], damage(data), 0o600))
			p.restart()
			p.nominates("alpha", "one", "two")
			p.catchUp()
			p.nominates("alpha", "one")
			if !strings.Contains(p.log.String(), "built again") || len(p.stored()) != 1 {
				t.Errorf("%d files are stored, and the log is: %s", len(p.stored()), &p.log)
			}
		})
	}
}

func TestEditsAndASecondServerLeaveNoTrail(t *testing.T) {
	p := newProject(t, map[string]string{"big": strings.Repeat(column("steady"), 2*smallWeight/columnBytes)})
	first := p.Index
	p.catchUp()
	for n := range 12 {
		if n == 6 {
			p.restart()
		}
		p.write(fmt.Sprint("f", n%5), fmt.Sprint("edit", n))
		p.catchUp()
		_, err := first.pass()
		must(t, err)
	}
	p.restart()
	p.catchUp()
	p.nominates("steady", "big")
	if stored := p.stored(); len(stored) != 2 {
		t.Errorf("%d segments are stored", len(stored))
	}
}

func TestAFileThatBecomesPrivateLeavesTheStoredIndex(t *testing.T) {
	p := newProject(t, map[string]string{"big": strings.Repeat(column("steady"), 40), "keys.py": "def hunter2(): pass\n"})
	holdsName := func() bool {
		return slices.ContainsFunc(p.stored(), func(name string) bool {
			data, err := os.ReadFile(name)
			must(t, err)
			return bytes.Contains(data, []byte("hunter2"))
		})
	}
	if p.catchUp(); !holdsName() {
		t.Fatal("the outline wasn't stored")
	}
	must(t, p.workspace.Configure(workspace.Settings{Private: []string{"keys.py"}}))
	p.nominates("hunter2")
	if p.catchUp(); holdsName() {
		t.Error("the private file's outline is still stored")
	}
}

func TestAnIndexThatCannotBeStoredStillWorks(t *testing.T) {
	p := newProject(t, map[string]string{"a": column("alpha"), "b": column("beta")})
	must(t, os.MkdirAll(filepath.Dir(p.Dir()), 0o700))
	must(t, os.WriteFile(p.Dir(), nil, 0o600))
	p.catchUp()
	p.nominates("beta", "b")
}

func FuzzDocuments(f *testing.F) {
	filters, err := newMatrix(3)
	must(f, err)
	var file bytes.Buffer
	must(f, writeSegment(&file, &segment{filters: filters, documents: []*document{{path: "a", outline: "\x00", pieces: []Span{{0, 5, 1}, {5, 5, 2}}}}}))
	f.Add(string(file.Bytes()[len(magic)+5*4 : file.Len()-len(filters.rows)]))
	f.Fuzz(func(t *testing.T, encoded string) {
		s, err := parseDocuments(encoded, filters)
		if err != nil {
			return
		}
		for _, d := range s.documents {
			d.live = true
		}
		for _, candidate := range s.nominate(nil, nil, func(string) bool { return true }) {
			if len(slices.Collect(candidate.Outline.Symbols())) > len(encoded) {
				t.Error("it has more symbols than bytes")
			}
		}
	})
}
