package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/cmd/tenon/internal/harness"
	"tenon/internal/paths/pathstest"
)

var histories = flag.Int("histories", 2, "how many histories TestNoCommandLosesThePersonsWork draws for each shadow")

// TestNoCommandLosesThePersonsWork mixes a person's uncommitted writing with a model's commands and every decision.
// No command that it draws sets out to delete that writing, so only taking the proposal in a conflict may remove any.
func TestNoCommandLosesThePersonsWork(t *testing.T) {
	t.Parallel()
	for _, shadow := range []string{"overlay", "copy"} {
		for seed := range *histories {
			t.Run(fmt.Sprint(shadow, seed), func(t *testing.T) { drawHistory(t, t.TempDir(), shadow, seed) })
		}
	}
}

func TestNoCommandLosesThePersonsWorkWhereCaseIsIgnored(t *testing.T) {
	t.Parallel()
	pathstest.IgnoringCase(t, func(t *testing.T, dir string) {
		for seed := range max(*histories/2, 1) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { drawHistory(t, filepath.Join(dir, fmt.Sprint(seed)), "auto", 100+seed) })
		}
	})
}

// history is a project in the folder app of a repository.
type history struct {
	*harness.Project
	editor    *harness.Editor
	top       harness.Project
	random    *rand.Rand
	changeset string
	written   []string // the person's words that must still be somewhere
}

var modelsCommands = []string{
	"git stash", "git stash -u", "git stash pop", "git stash && cat FILE; git stash pop", "git checkout -- .", "git restore FILE",
	"git reset --hard", "git clean -fd", "git commit -qam 'Save'", "git checkout -q -- FILE && echo model >>FILE",
	"mv -n FILE FILE.bak", "mv -n FILE ../shared/", "mv -n FILE moved.txt", "mv -n a.txt tmp && mv -n tmp A.txt",
	"sed -i 's/line 2/line 2 edited/' FILE", "sed -i 's/line 4/line 4 edited/' FILE", "echo model >>FILE", "echo model >>B.txt",
}

func drawHistory(t *testing.T, dir, shadow string, seed int) {
	h := &history{Project: harness.NewProject(t, nil), random: rand.New(rand.NewPCG(uint64(seed), 1))}
	const lines = "line 1\nline 2\nline 3\nline 4\nline 5\n"
	h.Root = dir
	h.Write(harness.Files{".gitignore": "*.bak\n", "app/a.txt": lines, "app/b.txt": lines, "shared/c.txt": lines})
	h.Commit()
	h.top, h.Root = *h.Project, filepath.Join(dir, "app")
	h.Write(harness.Files{"untracked.txt": lines})
	h.editor = h.Start(harness.Object{"shell": harness.Object{"shadow": shadow}})
	h.editor.Decide(func(approval harness.Approval) string {
		if approval.Kind == "command" && !strings.Contains(approval.Summary+approval.Reason, "uncommitted") {
			return "once"
		}
		return "deny"
	})
	h.changeset = h.editor.OK(h.editor.Tool("", "write_file", harness.Object{"path": "new.txt", "content": lines})).Changeset.ID
	steps := []func(){h.write, h.write, h.write, h.reformat, h.command, h.command, h.command, h.command, h.settle}
	for _, action := range []string{"apply", "apply", "apply", "reject", "restore", "undo"} {
		steps = append(steps, func() { t.Logf("%s: %s", action, h.editor.Act(action, h.changeset, nil).Text) })
	}
	for range 40 {
		pick(h, steps)()
		all := fmt.Sprint(h.top.Tree())
		if i := slices.IndexFunc(h.written, func(word string) bool { return !strings.Contains(all, word) }); i >= 0 {
			t.Fatalf("%s is lost from %q", h.written[i], all)
		}
	}
}

func pick[T any](h *history, options []T) T { return options[h.random.IntN(len(options))] }

func (h *history) someFile() string {
	names := slices.Sorted(maps.Keys(h.Tree()))
	if len(names) == 0 {
		h.Write(harness.Files{"a.txt": "line 2\n"})
		return "a.txt"
	}
	return pick(h, names)
}

func (h *history) write() {
	name, word := h.someFile(), fmt.Sprintf("<%d>", h.random.Uint32())
	lines := slices.Collect(strings.Lines(h.Read(name)))
	h.Write(harness.Files{name: strings.Join(slices.Insert(lines, h.random.IntN(len(lines)+1), word+"\n"), "")})
	h.written = append(h.written, word)
	h.T.Logf("the person writes %s in %s", word, name)
}

func (h *history) reformat() {
	name := h.someFile()
	h.Write(harness.Files{name: strings.ReplaceAll(h.Read(name), "line", "  line")})
	h.T.Logf("the person reformats %s", name)
}

func (h *history) command() {
	line := strings.ReplaceAll(pick(h, modelsCommands), "FILE", h.someFile())
	result := h.editor.Tool(h.changeset, "bash", harness.Object{"command": line})
	if h.T.Logf("%s: %s", line, result.Text); result.Data["exitCode"] == nil && result.Error.Kind != "denied" {
		h.T.Fatal("the command didn't run")
	}
}

func (h *history) settle() {
	var shown struct {
		Files []struct {
			Hunks []struct{ CurrentText string }
		}
	}
	h.editor.Call("tenon/changeset/get", harness.Object{"changesetId": h.changeset}, &shown)
	if result := h.editor.Act("settle", h.changeset, nil); result.OK {
		h.written = slices.DeleteFunc(h.written, func(word string) bool { return strings.Contains(fmt.Sprint(shown), word) })
		h.T.Logf("settle: %+v", shown)
	}
}
