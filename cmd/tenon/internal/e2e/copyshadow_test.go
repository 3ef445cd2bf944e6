package e2e

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tenon/cmd/tenon/internal/harness"
)

// asOnMacOS leaves the copy shadow without Landlock and inotify.
var asOnMacOS = []string{"TENON_LANDLOCK=off", "TENON_WATCH=off"}

// inEachCopy runs body on a project of its own in the copy shadow as Linux has it, and as macOS does.
func inEachCopy(t *testing.T, files harness.Files, body func(t *testing.T, p *harness.Project, confined bool)) {
	for name, env := range map[string][]string{"confined": nil, "unconfined": asOnMacOS} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.NewProject(t, files)
			p.Env = append(p.Env, env...)
			body(t, p, env == nil)
		})
	}
}

func (r shadowRun) wantOutput(command, want string) {
	r.t.Helper()
	if got := r.stdout(command); got != want {
		r.t.Errorf("%s: got %q, want %q", command, got, want)
	}
}

func TestTheCopyFollowsTheRealTreeAndCapturesWrites(t *testing.T) {
	files := harness.Files{".gitignore": "*.o\n", "a": "a\n", "dir/b": "b\n", "old.o": "real\n", "api/.env": "A=made-up-secret\n"}
	inEachCopy(t, files, func(t *testing.T, p *harness.Project, _ bool) {
		if err := os.Symlink(p.Path("a"), p.Path("link")); err != nil {
			t.Fatal(err)
		}
		run := startShadow(t, p, "copy", nil)
		run.Replace(run.changeset, "a", "a", "staged")
		run.wantOutput("cat link old.o "+p.Path("a")+"; pwd -P; ls -A api", "staged\nreal\nstaged\n"+p.Root)
		run.stdout(`mkdir out empty; echo kept | tee out/x.o >old.o; rm -r dir; echo "$PWD" >where; ln -s "$PWD/a" made; touch "$TMPDIR/t"`)
		run.wantPaths("NOTES", "a", "dir/b", "empty", "made", "where")
		if diff := run.Changeset(run.changeset).Diff; !strings.Contains(diff, "+"+p.Root+"\n") || !strings.Contains(diff, "+"+p.Path("a")) {
			t.Errorf("want the real root in what was captured:\n%s", diff)
		}
		p.Write(harness.Files{"old.o": "rebuilt\n"})
		run.reject("a")
		run.wantOutput("cat a out/x.o old.o", "a\nkept\nrebuilt")
	})
}

func TestJobsAndVerifyLeaveTheCopyAlone(t *testing.T) {
	inEachCopy(t, harness.Files{".gitignore": "out\n", "a": "old\n"}, func(t *testing.T, p *harness.Project, _ bool) {
		p.Commit()
		run := startShadow(t, p, "copy", nil)
		run.stdout(`echo kept >out; mkfifo "$TMPDIR/go" "$TMPDIR/answer"`)
		run.OK(run.bashWith(harness.Object{"background": true,
			"command": `cat "$TMPDIR/go"; seen=$(cat a out; git log --format=%s); echo job | tee a out; echo "$seen" >"$TMPDIR/answer"`}))
		run.Replace(run.changeset, "a", "old", "new")
		run.wantOutput(`echo >"$TMPDIR/go"; cat "$TMPDIR/answer" a out`, "old\nkept\nStart\nnew\nkept")
		for _, output := range []string{"", "verify\n"} { // the clean shadow has only its own
			verify := run.OK(run.Act("verify", run.changeset, harness.Object{"hunkIds": []string{}, "command": "cat a out; pwd; echo verify | tee a >out"}))
			if want := "old\n" + output + p.Root + "\n"; verify.Data["stdout"] != want {
				t.Errorf("verify saw %q, want %q", verify.Data["stdout"], want)
			}
		}
		run.wantOutput("cat a out", "new\nkept")
	})
}

func TestARunThatMayHaveReadTheRealTreeNeverPasses(t *testing.T) {
	inEachCopy(t, harness.Files{"a": "good\n"}, func(t *testing.T, p *harness.Project, _ bool) {
		p.Write(harness.Files{"Makefile": "test:\n\t@grep -q good " + p.Path("a") + "\n"})
		run := startShadow(t, p, "copy", nil)
		run.Replace(run.changeset, "a", "good", "bad")
		run.expect("make test", "untested", "real tree", "Makefile")
	})
}

func TestAChangeToTheRealTreeIsStoppedOrReported(t *testing.T) {
	inEachCopy(t, harness.Files{"victim": "real\n"}, func(t *testing.T, p *harness.Project, confined bool) {
		run := startShadow(t, p, "copy", nil)
		text := run.bash(`cd "$HOME/.." && echo changed >project/victim`).Text
		if isIntact := p.Read("victim") == "real\n"; isIntact != confined || !confined && !strings.Contains(text, "changed during the run: victim") {
			t.Errorf("the file is %q, and the result says:\n%s", p.Read("victim"), text)
		}
	})
}

func TestTheCopyAsksLeastWhereItIsConfined(t *testing.T) {
	inEachCopy(t, harness.Files{"a": "a\n"}, func(t *testing.T, p *harness.Project, confined bool) {
		run := startShadow(t, p, "copy", harness.Object{"allow": []string{"head"}})
		for _, command := range []string{"cat a", "head " + p.Path("a")} {
			before := len(run.Asked())
			if run.wantOutput(command, "a"); (len(run.Asked()) == before) != confined {
				t.Errorf("%s: asked %+v", command, run.Asked()[before:])
			}
		}
	})
}

func TestAnUnaskedLookRunsNoProgramThatTheRepositoryNames(t *testing.T) {
	const marks = "echo RAN >&2; cat"
	p := harness.NewProject(t, harness.Files{
		"a": "old\n", ".gitattributes": "a filter=mark\n",
		"bare/HEAD": "ref: refs/heads/main\n", "bare/objects/keep": "", "bare/refs/keep": "",
		"bare/config": "[core]\n\trepositoryformatversion = 0\n\tworktree = .\n\tfsmonitor = \"" + marks + "\"\n",
	})
	p.Commit()
	run := startShadow(t, p, "copy", nil)
	run.Replace(run.changeset, "a", "old", "new")
	run.Decide(func(harness.Approval) string { return "deny" })
	if text := run.bash("git diff; cd bare && git status").Text; !strings.Contains(text, "+new") || strings.Contains(text, "RAN") {
		t.Errorf("want the diff and nothing else run:\n%s", text)
	}
	p.Run("git", "config", "filter.mark.clean", marks)
	if text := run.bash("git diff").Text; len(run.Asked()) != 1 || strings.Contains(text, "RAN") {
		t.Errorf("asked %+v, and got:\n%s", run.Asked(), text)
	}
}

func TestLandlockHidesSecretsAndLeavesCachesAndNeighboursUsable(t *testing.T) {
	p := harness.NewProject(t, harness.Files{".env": "made-up-secret", "../library/x": "beside\n", "package.json": "{}"})
	p.Write(harness.Files{p.Home + "/.ssh/id": "made-up-secret", p.Home + "/.config/tenon/config.toml": "# made-up-secret", p.Home + "/.cargo/bin/x": ""})
	run := startShadow(t, p, "copy", nil)
	if text := run.bash("cat .env ~/../project/.env ~/.ssh/id ~/.config/tenon/config.toml").Text; strings.Contains(text, "made-up-secret") {
		t.Errorf("a secret was read:\n%s", text)
	}
	run.wantOutput("for f in ~/.cache/x ~/.npm/x ~/.cargo/bin/x ~/x ../library/x; do (echo >>$f) 2>/dev/null && echo yes || echo no; done; cat ../library/x",
		"yes\nyes\nno\nno\nno\nbeside")
}

func TestTheOverlayFallsBackToTheCopy(t *testing.T) {
	for reason, bwrap := range map[string]func(p *harness.Project) []string{
		"namespace": func(*harness.Project) []string { return []string{"--disable-userns"} },
		"mount":     func(p *harness.Project) []string { return []string{"--bind", p.Path("../volume"), p.Path("mounted")} },
	} {
		t.Run(reason, func(t *testing.T) {
			p := harness.NewProject(t, harness.Files{"a": "old\n", "mounted/b": "volume\n", "../volume/b": "volume\n"})
			p.Wrapper = append([]string{"bwrap", "--unshare-user", "--dev-bind", "/", "/"}, bwrap(p)...)
			before, run := p.Tree(), startShadow(t, p, "auto", nil)
			var status struct{ Shadow, ShadowReason string }
			if run.Call("tenon/status", harness.Object{}, &status); status.Shadow != "copy" || !strings.Contains(status.ShadowReason, reason) {
				t.Errorf("the status is %+v", status)
			}
			run.Replace(run.changeset, "a", "old", "new")
			run.wantOutput("cat a mounted/b | tee both", "new\nvolume")
			run.wantPaths("NOTES", "a", "both")
			if len(run.Asked()) != 1 || !maps.Equal(p.Tree(), before) {
				t.Errorf("asked %+v, and left %q", run.Asked(), p.Tree())
			}
		})
	}
}

// awaitNoOutput waits for the last file called output.bin to go from the state folder.
func awaitNoOutput(t *testing.T, p *harness.Project) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); holdsOutput(p); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the shadow is still on disk")
		}
	}
}

func holdsOutput(p *harness.Project) bool {
	return errors.Is(filepath.WalkDir(p.Home, func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Base(name) == "output.bin" {
			return fs.ErrExist
		}
		return nil
	}), fs.ErrExist)
}

func TestShadowsAreCleanedUp(t *testing.T) {
	for _, shadow := range []string{"overlay", "copy"} {
		for name, end := range map[string]func(shadowRun, *harness.Project){
			"apply":  func(run shadowRun, _ *harness.Project) { run.OK(run.Act("apply", run.changeset, nil)) },
			"reject": func(run shadowRun, _ *harness.Project) { run.OK(run.Act("reject", run.changeset, nil)) },
			"exit":   func(run shadowRun, _ *harness.Project) { run.Close() },
			"crash":  func(run shadowRun, p *harness.Project) { run.Kill(); p.Start(nil) },
			"cap":    func(run shadowRun, _ *harness.Project) { run.stdout("head -c 9000000 /dev/zero >output.bin") },
		} {
			t.Run(shadow+" "+name, func(t *testing.T) {
				t.Parallel()
				p := harness.NewProject(t, harness.Files{".gitignore": "*.bin\n"})
				run := startShadow(t, p, shadow, harness.Object{"shadowMb": 8})
				if run.stdout("echo >output.bin"); !holdsOutput(p) {
					t.Fatal("the output is not in the state folder")
				}
				end(run, p)
				awaitNoOutput(t, p)
			})
		}
	}
}
