package shadow_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tenon/internal/shadow"
)

var project = files{"a": "1\n", ".gitignore": "out\nnode_modules\n", "node_modules/old/i": "old\n", "node_modules/p/i": "1\n"}

func (f *fixture) install(in, line string) bool {
	f.t.Helper()
	c := call{line: line, in: in, RunInputs: shadow.RunInputs{IsInstall: true}}
	if in == "clean" {
		c.Mode = shadow.Check
	}
	c.after = func(lease *shadow.Lease, r *result) {
		var err error
		r.saved, err = lease.SaveInstall(line)
		must(f.t, err)
	}
	return f.run(c).saved
}

func TestTheCleanShadowHasOnlyTheHunksAndItsOwnOutput(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		f.bash(`echo 2 > a; echo patched > node_modules/p/i; mkdir out; touch out/left "${TMPDIR:-/tmp}/left"; git tag left`)
		f.wantPrinted(f.check(`cat a node_modules/p/i; git tag; test ! -e out -a ! -e "${TMPDIR:-/tmp}/left"`), "2\n1")
		f.check("mkdir out; cp a out/a; echo 9 > a; git tag own")
		f.wantPrinted(f.check("cat out/a a; git tag"), "2\n2")
		f.wantStaged("a")
	})
}

func TestOutputMadeFromOtherSourceIsDroppedUnlessItIsACache(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		const build = "test -e out/a || { mkdir -p out; cp a out/a; }; cat out/a"
		f.bash("echo 2 > a")
		f.wantPrinted(f.check(build), "2")
		f.bash("echo 3 > a")
		f.wantPrinted(f.check(build), "3")
		f.write(files{"mine": "saved since\n"})
		f.check("test ! -e out")

		f.check("mkdir out; touch out/CACHEDIR.TAG out/built")
		f.bash("echo 4 > a")
		f.check("test -e out/built")
	})
}

func TestInstallsReachEveryShadowButTheBaselineAndOutlastTheServer(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		const first = `rm -r node_modules/old; mkdir -p node_modules/{q,.bin}; echo q > node_modules/q/i; echo 2 > node_modules/p/i
			echo "cat $PWD/a" > node_modules/.bin/show; ln -s "$PWD/a" node_modules/link; echo lock > lock`
		const second, list = "echo r > node_modules/r", "cat node_modules/{p/i,q/i,r,link}; sh node_modules/.bin/show; ls node_modules"
		if !f.install("", first) {
			f.t.Fatal("an install in an unused shadow was not saved")
		}
		f.bash("echo 2 > a; echo tampered > node_modules/q/i")
		f.check("mkdir out; touch out/built")
		if f.install("", second) || !f.install("clean", second) {
			f.t.Fatal("an install beside other output is to be saved only from the clean shadow")
		}
		const want = "2\nq\nr\n2\n2\nlink\np\nq\nr"
		f.wantPrinted(f.check(list+"; test ! -e out"), want)
		f.restart()
		f.wantPrinted(f.check(list), want)
		f.wantPrinted(f.bash(list), want)
		f.wantPrinted(f.run(call{line: "ls node_modules", in: "baseline", RunInputs: shadow.RunInputs{Mode: shadow.Discard}}), "old\np")
		f.wantStaged("a", "lock")
		if names := f.Installed(f.changeset.ID()); !slices.Equal(names, []string{first, second}) {
			f.t.Errorf("installed %q", names)
		}

		must(f.t, f.DropInstalls(f.changeset.ID()))
		f.wantPrinted(f.check("ls node_modules; cat node_modules/{p,old}/i"), "old\np\n1\nold")
		f.install("clean", second)
		f.Release(f.changeset.ID())
		f.check("test ! -e node_modules/r")
	})
}

func TestOnlyDownloadsAreSharedThroughTheCaches(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "overlay", ".", project)
	f.write(files{"../home/.m2/lib": "real\n"})
	f.run(call{line: "mkdir ~/.m2/new; echo got > ~/.m2/new/lib", RunInputs: shadow.RunInputs{Network: true}})
	f.bash("echo patched | tee ~/.m2/lib ~/.m2/new/lib")
	f.wantPrinted(f.check("cat ~/.m2/lib ~/.m2/new/lib"), "real\ngot")
	f.restart()
	f.wantPrinted(f.run(call{line: "cat ~/.m2/new/lib", in: "baseline", RunInputs: shadow.RunInputs{Mode: shadow.Discard}}), "got")
	f.real("test ! -e ~/.m2/new")
}

func TestACheckIsToldWhatElseItsShadowHolds(t *testing.T) {
	for line, isExtra := range map[string]bool{
		"mkdir __pycache__; touch __pycache__/a.pyc; git log": false,
		"touch out/source":             true,
		"mkdir out/empty":              true,
		"rm node_modules/p/i":          true,
		`touch "${TMPDIR:-/tmp}/left"`: true,
		"git tag v2":                   true,
		"echo 2 > a":                   true, // out/a was made from other source
	} {
		t.Run("", func(t *testing.T) {
			inEachShadow(t, ".", project, func(f *fixture) {
				check := call{line: "mkdir -p out; cp a out/a; sleep 0.02", RunInputs: shadow.RunInputs{IsCheck: true}}
				f.install("", "touch node_modules/q")
				first := f.run(check)
				f.bash(line)
				now, err := f.Extra(f.t.Context(), f.ChooseFor(f.t.Context(), f.wanted).Backend, f.changeset.ID())
				if must(f.t, err); len(now) > 0 != (isExtra && line != "echo 2 > a") {
					f.t.Errorf("after %s the shadow holds %q", line, now)
				}
				if second := f.run(check); len(first.Extra) > 0 || len(second.Extra) > 0 != isExtra {
					f.t.Errorf("the extra files were %q, and after %s, %q", first.Extra, line, second.Extra)
				}
			})
		})
	}
}

func TestACommandThatWritesNothingLeavesNothing(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		check := call{line: "true", RunInputs: shadow.RunInputs{IsCheck: true}}
		f.bash("cat a")
		first, saved := f.run(check), f.install("", "touch node_modules/q")
		f.bash("git log")
		if second := f.run(check); len(first.Extra)+len(second.Extra) > 0 || !saved {
			f.t.Errorf("the extra files were %q and %q, and saved is %v", first.Extra, second.Extra, saved)
		}
	})
}

func TestAJobIsNoPartOfACleanRun(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		defer f.job("sleep 60")()
		if r := f.run(call{line: "true", RunInputs: shadow.RunInputs{IsCheck: true}}); len(r.Extra) == 0 {
			f.t.Error("a check beside a job has nothing extra")
		}
		listener, err := net.Listen("tcp", "127.0.0.1:0") // as the job might
		must(f.t, err)
		defer listener.Close()
		if r := f.check("true"); r.Offline == (r.Doubt != "") {
			f.t.Errorf("offline is %v, with the doubt %q", r.Offline, r.Doubt)
		}
	})
}

func TestGrantedCachesAndSocketsCanBeUsed(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		f.write(files{"../home/.shop/lock": ""})
		dir, err := os.MkdirTemp("", "") // a test's own folder has too long a name for a socket
		must(f.t, err)
		defer os.RemoveAll(dir)
		listener, err := net.Listen("unix", filepath.Join(dir, "db"))
		must(f.t, err)
		defer listener.Close()
		connect := fmt.Sprintf(`python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("%s/db")'`, dir)
		if f.kind == "container" { // whose home folder is its own
			f.bash("! " + connect)
			f.run(call{line: connect, RunInputs: shadow.RunInputs{Sockets: []string{dir}}})
			return
		}
		f.bash("! echo x > ~/.shop/lock")
		granted := shadow.RunInputs{Writable: []string{"~/.shop"}, Sockets: []string{dir}}
		f.run(call{line: "echo x > ~/.shop/lock && " + connect, RunInputs: granted})
		if f.kind == "overlay" {
			f.bash("! " + connect)
			f.real("test ! -s ~/.shop/lock")
		}
	})
}

func TestCommandsRunAfterTheStateFolderIsDeleted(t *testing.T) {
	inEachShadow(t, ".", project, func(f *fixture) {
		f.bash("true")
		must(f.t, os.Rename(filepath.Join(f.scratch, "state"), filepath.Join(f.scratch, "gone")))
		f.wantPrinted(f.bash("cat a"), "1")
		f.wantPrinted(f.check("cat a"), "1")
	})
}
