package tools_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"tenon/tools"
	"tenon/workspace"
)

// inEachShadow holds the overlay and the copy to the same behaviour.
func inEachShadow(t *testing.T, content files, test func(*testing.T, *fixture)) {
	for _, kind := range []string{"overlay", "copy"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, content)
			f.Configure(tools.Settings{Shadow: kind})
			test(t, f)
		})
	}
}

func TestShadowCapturesEveryKindOfChange(t *testing.T) {
	content := files{"dir/a": "a\n", "dir/b": "b\n", "file": "f\n", "folder/x": "x\n", "same": "s\n", "old/deep/x": "moved\n", "run": "true\n"}
	const listing = "find . -mindepth 1 \\( -type f -perm -u+x -printf '%p program\\n' -o -printf '%p %y\\n' \\) | sort; cat dir/* link new/deep/x"
	inEachShadow(t, content, func(t *testing.T, f *fixture) {
		f.ok("write_file", args{"path": "staged", "content": "s\n"})
		result := f.bash(`rm -r dir folder file staged; mkdir dir file empty; echo again > dir/b; echo in > file/x; echo flat > folder
			mv old new; ln -s same link; chmod +x run; cp same tmp; mv tmp same; mkfifo pipe; rm pipe; ` + listing)
		want := dataOf[commandData](t, result).Stdout
		if later := dataOf[commandData](t, f.bash(listing)).Stdout; later != want {
			t.Errorf("the next command sees\n%s\nwant\n%s", later, want)
		}
		_, err := f.changeset.Apply(t.Context(), nil, nil)
		must(t, err)
		if real := dataOf[commandData](t, f.ok("bash", args{"command": listing, "live": true})).Stdout; real != want {
			t.Errorf("the applied tree is\n%s\nwant\n%s", real, want)
		}
	})
}

func TestShadowKeepsOutputOutOfTheChangeset(t *testing.T) {
	inEachShadow(t, files{".gitignore": "*.log\nbuild/\n", "src/a.py": "", "build/old": ""}, func(t *testing.T, f *fixture) {
		f.bash(`rm -r build; mkdir -p src/__pycache__ env/lib node_modules/p/.git gen; touch env/pyvenv.cfg env/lib/x node_modules/p/.git/HEAD
			touch src/__pycache__/a.pyc src/run.log gen/x; echo gen/ > src/.gitignore; echo /gen >> .gitignore`)
		f.wantPending(".gitignore", "src/.gitignore")
		f.prints("test ! -e build && cat env/lib/x node_modules/p/.git/HEAD src/__pycache__/a.pyc src/run.log gen/x", "")
		f.ok("bash", args{"command": "cat x", "cwd": "env/lib"})
		f.ok("write_file", args{"path": "build/new", "content": "staged\n"})
		f.prints("cat build/new", "staged")
	})
}

func TestKeptOutputGivesWayToTheRealTree(t *testing.T) {
	inEachShadow(t, files{"node_modules/p/index.js": "1\n", ".gitignore": "node_modules\n"}, func(t *testing.T, f *fixture) {
		f.bash("mkdir node_modules/q; echo shadow | tee node_modules/{p,q}/index.js")
		f.write(files{"node_modules/p/index.js": "installed\n"})
		f.prints("cat node_modules/{p,q}/index.js", "installed\nshadow")
	})
}

func TestShadowRebuildsWhatDiffersAndNothingElse(t *testing.T) {
	const build = `mkdir -p out; for f in a b; do if [ $f -nt out/$f ]; then cp $f out/$f; echo "built $f"; fi; done; cat out/a out/b`
	inEachShadow(t, files{"a": "1\n", "b": "1\n", "older": "4444\n", ".gitignore": "out\n"}, func(t *testing.T, f *fixture) {
		longAgo := time.Now().Add(-time.Hour)
		for _, name := range []string{"a", "b", "older"} {
			must(t, os.Chtimes(filepath.Join(f.root, name), longAgo, longAgo))
		}
		f.prints(build, "built a\nbuilt b\n1\n1")
		f.ok("str_replace", replacing("a", "1", "22"))
		f.prints(build, "built a\n22\n1")
		f.prints(build, "22\n1")
		f.rejectAll()
		f.prints(build, "built a\n1\n1")
		f.prints("echo 333 > a; "+build, "built a\n333\n1")
		f.prints(build, "333\n1")

		must(t, os.Rename(filepath.Join(f.root, "older"), filepath.Join(f.root, "b")))
		f.prints(build, "built b\n333\n4444")
		f.write(files{"out/a": "1\n"}) // the person builds, without the staged edit
		f.prints(build+" >/dev/null; cat out/a", "built a\n333")
	})
}

func TestAJobKeepsItsView(t *testing.T) {
	inEachShadow(t, files{"a": "disk\n", ".gitignore": "out\n"}, func(t *testing.T, f *fixture) {
		f.ok("str_replace", replacing("a", "disk", "first"))
		f.bash("cp a out")
		line := "trap 'cat a out; touch made; exit' TERM; echo ready; sleep 1000 & wait"
		id := dataOf[commandData](t, f.ok("bash", args{"command": line, "background": true})).JobID
		for dataOf[commandData](t, f.ok("job", args{"id": id, "action": "output"})).Stdout == "" {
			time.Sleep(10 * time.Millisecond) // a job has no event to await
		}
		f.ok("str_replace", replacing("a", "first", "second"))
		f.prints("cat out; cp a out; cat out", "first\nsecond")
		if job := dataOf[commandData](t, f.ok("job", args{"id": id, "action": "stop"})); job.Running || job.Stdout != "ready\nfirst\nfirst\n" {
			t.Errorf("the job: %+v", job)
		}
		f.wantPending("a")
	})
}

func TestShadowSaysWhatItCannotStage(t *testing.T) {
	inEachShadow(t, nil, func(t *testing.T, f *fixture) {
		mustSay(t, f.bash("truncate -s 65M huge; mkdir locked; echo x > locked/x; chmod 0 locked"), "Not staged: huge")
		f.wantPending("locked/x")
		f.fails(workspace.Failed, "bash", args{"command": "test -e huge"})
	})
}

func TestMovingWhatIsTooLargeToStageDeletesNothing(t *testing.T) {
	inEachShadow(t, files{"huge": ""}, func(t *testing.T, f *fixture) {
		must(t, os.Truncate(filepath.Join(f.root, "huge"), 65<<20))
		mustSay(t, f.bash("mv huge moved; echo x > small"), "Not staged: moved", "move and delete tools")
		f.wantPending("small")
		f.prints("ls", "huge\nsmall")
	})
}

func TestAnExposedSecretIsNeverStaged(t *testing.T) {
	inEachShadow(t, files{".env": "PASSWORD=made-up-secret\n"}, func(t *testing.T, f *fixture) {
		f.Configure(tools.Settings{Shadow: f.Status(t.Context()).Shadow, ExposeFiles: []string{".env"}})
		mustSay(t, f.bash("cp .env notes; wc -c < .env | tee size"), "notes: it holds a secret", "24")
		f.wantPending("size")
	})
}

func TestARetargetedLinkIsRebuilt(t *testing.T) {
	const build = "if [ link -nt out ]; then cp link out; fi; cat out"
	f := newFixture(t, files{"a": "a\n", "b": "b\n", ".gitignore": "out\n"})
	must(t, os.Symlink("a", filepath.Join(f.root, "link")))
	f.prints(build+"; ln -sf b link", "a")
	f.prints(build, "b")
	f.rejectAll()
	f.prints(build, "a")
}

func TestConcurrentCommandsEachStageTheirOwnWrites(t *testing.T) {
	inEachShadow(t, files{"count": ""}, func(t *testing.T, f *fixture) {
		var commands sync.WaitGroup
		for range 6 {
			commands.Go(func() { f.Call(t.Context(), f.request("bash", args{"command": "echo x >> count"})) })
		}
		commands.Wait()
		f.prints("wc -l < count", "6")
	})
}

func TestTheVirtualenvCannotStandInForAnAllowedProgram(t *testing.T) {
	inEachShadow(t, files{".venv/pyvenv.cfg": ""}, func(t *testing.T, f *fixture) {
		must(t, os.Mkdir(filepath.Join(f.root, ".venv/bin"), 0o755))
		for _, name := range []string{"python", "uname"} {
			must(t, os.WriteFile(filepath.Join(f.root, ".venv/bin", name), []byte("#!/bin/sh\necho stand-in\n"), 0o755))
		}
		f.prints("python -V", "stand-in")
		mustSay(t, f.ok("bash", args{"command": "uname", "network": true}), "Linux")
	})
}
