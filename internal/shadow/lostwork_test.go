package shadow_test

import (
	"path/filepath"
	"testing"

	"tenon/internal/shadow"
)

var committed = files{"notes": "old\n", "code": "bug\n", "gone": "g\n", "both": "1\n2\n3\n4\n5\n", ".gitignore": "*.bak\n*.gz\n*.tar\n"}

// workUncommitted gives the person uncommitted work of every kind, and stages a fix.
func (f *fixture) workUncommitted() {
	f.write(files{"notes": "old\nmine\n", "both": "mine\n2\n3\n4\n5\n", "drafts/new": "mine\n", "drafts/empty": ""})
	f.real("rm gone")
	f.bash("echo fix > code; sed -i s/5/fix/ both")
}

func TestStashAndPopWorkAcrossCommands(t *testing.T) {
	inEachShadow(t, ".", committed, func(f *fixture) {
		f.workUncommitted()
		stashed := f.bash("git stash -qu && cat notes code")
		f.wantPrinted(stashed, "old\nbug")
		f.wantNote(stashed, "uncommitted work in both, drafts/empty, drafts/new, gone, notes.")
		f.wantStaged("both")
		later := f.bash("cat notes gone; test ! -e drafts/new")
		if f.wantPrinted(later, "old\ng"); stashed.Doubt == "" || later.Doubt == "" || stashed.Reverts != nil {
			f.t.Errorf("the doubts are %q and %q, and the reverts %v", stashed.Doubt, later.Doubt, stashed.Reverts)
		}
		f.wantPrinted(f.check("cat notes drafts/new"), "old\nmine\nmine")

		f.write(files{"notes": "old\nmine\nmore\n"})
		f.real("git add drafts/new; git reset -q; for i in $(seq 300); do echo $i > .git/n$i; done; git hash-object -w .git/n*")
		f.bash("git stash pop -q")
		f.wantStaged("both", "code")
		after := f.bash("cat notes code both; test ! -e gone")
		if f.wantPrinted(after, "old\nmine\nmore\nfix\nmine\n2\n3\n4\nfix"); after.Doubt != "" {
			f.t.Errorf("after the pop there is the doubt %q", after.Doubt)
		}
		f.real(`test -z "$(git stash list)"`)
	})
}

func TestGitDiscardsNoUncommittedWork(t *testing.T) {
	for line, staged := range map[string][]string{
		"git checkout -q .":                                     {"both"},
		"git reset -q --hard; echo more >> notes":               {"both"},
		"git clean -fdq":                                        {"both", "code"},
		"printf 'x:\\n\\t@$(G) restore notes' | make -f- G=git": {"both", "code"},
		"git show HEAD:notes > notes":                           {"both", "code"},
		"git stash -q; echo c > gone2; git stash pop":           {"both", "code", "gone2"},
		"git stash -q; git stash pop; echo x >> notes":          {"both", "code", "notes"},
		// These are the command's own edits, and their hunks show them.
		"git diff; echo other > notes; rm drafts/new":                       {"both", "code", "notes", "-drafts/new"},
		"echo old > notes":                                                  {"both", "code", "notes"},
		`echo other > notes; cd "$(mktemp -d)"; git init -q; git clean -fq`: {"both", "code", "notes"},
	} {
		t.Run("", func(t *testing.T) {
			inEachShadow(t, ".", committed, func(f *fixture) {
				f.t.Log(line)
				f.workUncommitted()
				f.bash(line)
				f.wantStaged(staged...)
			})
		})
	}
}

func TestARevertIsStagedIfThePersonAgreesAndEndsWithAnEdit(t *testing.T) {
	inEachShadow(t, ".", committed, func(f *fixture) {
		f.workUncommitted()
		f.run(call{line: "git restore notes", after: func(lease *shadow.Lease, r *result) {
			r.Writes = append(r.Writes, r.Reverts...)
			lease.StageReverts()
		}})
		f.wantStaged("both", "code", "notes")

		f.bash("git restore both")
		f.wantNote(f.bash("echo 6 >> both"), "not staged")
		_, err := f.changeset.Reject(nil)
		must(f.t, err)
		f.wantPrinted(f.bash("head -1 both"), "mine")
		f.wantStaged()
	})
}

func TestACommitStaysInTheShadowOfALinkedWorktree(t *testing.T) {
	inEachShadow(t, ".", committed, func(f *fixture) {
		f.real("git worktree add -q ../linked")
		must(f.t, f.Close())
		must(f.t, f.workspace.Close())
		f.root = filepath.Join(f.scratch, "linked")
		f.open()
		made := f.bash("echo fix > code; git commit -qam Fix")
		if f.wantNote(made, "not real"); !made.Committed {
			f.t.Error("the commit was not noticed")
		}
		const subject = "git log -1 --format=%s"
		later := f.bash(subject)
		if f.wantPrinted(later, "Fix"); later.Notes != nil {
			f.t.Errorf("a later command has the notes %q", later.Notes)
		}
		f.wantPrinted(f.run(call{line: subject + "; git tag t", RunInputs: shadow.RunInputs{Mode: shadow.Discard}}), "Fix")
		f.wantPrinted(f.bash("git tag"), "")
		f.wantPrinted(f.check(subject), "Start")
		f.real(`test "$(git -C ../linked log -1 --format=%s)" = Start`)
	})
}

func TestAMoveIsStagedWholeOrNotAtAll(t *testing.T) {
	content := files{
		"app/notes": "only\n", "app/docs/a": "a\n", "app/docs/sub/a": "a\n", "app/docs/empty": "", "app/other": "o\n",
		"shared/x": "", ".gitignore": "*.bak\n*.gz\n*.tar\nout\n",
	}
	for line, staged := range map[string][]string{
		"mv notes notes.bak":                              {"-notes", "notes.bak"},
		"mv notes notes.bak; echo x >> notes.bak":         {"-notes", "notes.bak"},
		"gzip notes":                                      {"-notes", "notes.gz"},
		"tar cf all.tar notes other; rm notes other":      {"-notes", "-other", "all.tar"},
		"mv docs out":                                     {"-docs", "-docs/a", "-docs/sub", "-docs/sub/a", "-docs/empty", "out/a", "out/sub/a", "out/empty"},
		"mv notes ../shared/; mv other new":               {"-other", "new"},
		"mv docs ..":                                      nil,
		`mv docs "${TMPDIR:-/tmp}"; rm other`:             {"-other"},
		`mv docs/a "${TMPDIR:-/tmp}/x"; rm -r docs/empty`: {"-docs/empty"},
		"mv notes .env":                                   nil,
		"mv notes ../.git/":                               nil,
		"mkdir node_modules; mv notes node_modules":       nil,
		"rm notes; mkdir out; echo built > out/notes":     {"-notes"},
	} {
		t.Run("", func(t *testing.T) {
			inEachShadow(t, "app", content, func(f *fixture) {
				f.t.Log(line)
				moved := f.bash(line)
				if f.wantStaged(staged...); staged == nil {
					f.wantNote(moved, "Neither end")
					f.bash("cat notes docs/a")
				}
			})
		})
	}
}

func TestACopyKeepsNoGitSettingThatNamesAProgram(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "copy", ".", committed)
	f.bash("git config user.name Other")
	f.wantPrinted(f.bash("git config user.name; git config diff.external true"), "Other")
	f.bash("! git config diff.external")
}
