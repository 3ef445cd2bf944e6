//go:build containers

package shadow_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tenon/internal/runner"
	"tenon/internal/shadow"
)

// .ci/with-podman makes these. The first has Python, bash, git and make, and the second only BusyBox.
const pythonImage, bareImage = "localhost/tenon-test-python", "localhost/tenon-test-bare"

func init() {
	kinds, containerWanted = []string{"container"}, shadow.Preference{Image: pythonImage, Engine: os.Getenv("TENON_TEST_ENGINE")}
}

// inEachImage holds bash and BusyBox's shell to the same behaviour.
func inEachImage(t *testing.T, test func(*fixture)) {
	t.Parallel()
	for name, image := range map[string]string{"python": pythonImage, "bare": bareImage} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "container", ".", project)
			f.wanted.Image = image
			test(f)
		})
	}
}

func (f *fixture) try(c call) result {
	f.t.Helper()
	_, finish := f.start(c)
	return finish()
}

func TestAContainerHasTheCopyAtItsRealPathAndNothingElse(t *testing.T) {
	inEachImage(t, func(f *fixture) {
		f.write(files{".env": "KEY=made-up\n", "../home/notes": "mine\n"})
		f.more = []string{"PLAIN=it's\ntwo lines", "SOME_HOME=" + f.scratch + "/home"}
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(f.t, err)
		defer listener.Close()
		connect := fmt.Sprint("nc 127.0.0.1 ", listener.Addr().(*net.TCPAddr).Port, " -e true")
		f.wantPrinted(f.bash(`pwd; echo "$PLAIN$SOME_HOME"; echo new > b; test ! -e .env -a ! -e ../home && ! touch /bin/x 2>/dev/null`),
			f.root+"\nit's\ntwo lines")
		f.wantStaged("b")
		f.bash("! " + connect)
		f.run(call{line: connect, RunInputs: shadow.RunInputs{Network: true}})
		f.real(`test ! -e b && test -z "$(find ../state ! -user "$(id -u)")"`)

		f.wantPrinted(f.bash("sh -c 'kill -INT $$; echo ignored'; echo $?"), "130")
		if r := f.try(call{line: "printf 'no end' >&2; exit 7"}); r.exit.Code != 7 || r.printed != "no end" || r.exit.Orphans {
			f.t.Errorf("got %+v", r)
		}
		if r := f.bash("yes | head -c 3000000"); len(r.printed) != 3000000-1 {
			f.t.Errorf("%d bytes came through", len(r.printed))
		}
	})
}

func TestAContainerEndsWhatACommandStarted(t *testing.T) {
	inEachImage(t, func(f *fixture) {
		const hog = "head -c 90000000 /dev/zero | tr '\\0' x | sort | sleep 60"
		for line, want := range map[string]runner.Exit{
			"setsid sleep 60 &":                              {Orphans: true},
			"trap '' TERM; sleep 60":                         {TimedOut: true, Code: 137},
			"trap 'kill 0' EXIT; sleep 60 &":                 {Code: 143},
			"for i in $(seq 30); do sleep 60 & done; wait":   {Limit: "processes = 20", Code: 143},
			"while :; do :; done":                            {Limit: "cpuSeconds = 1", Code: 143},
			"head -c 9000000 /dev/zero > /tmp/big; sleep 60": {Limit: "writeMb = 5", Code: 143},
			hog: {Limit: "memoryMb = 40", Code: 143},
		} {
			c := call{line: line, limits: runner.Limits{Processes: 20, WriteMB: 5, MemoryMB: 40}}
			if want.TimedOut {
				c.timeout = 300 * time.Millisecond
			} else if strings.HasPrefix(want.Limit, "cpu") {
				c.limits.CPUSeconds = 1
			}
			if got := f.try(c).exit; got != want && !strings.Contains(line, "kill 0") {
				f.t.Errorf("%s: got %+v, want %+v", line, got, want)
			}
			f.bash("! pidof sleep sort")
		}
		if r := f.try(call{line: "kill -9 -1; sleep 60", timeout: 100 * time.Millisecond}); !r.exit.TimedOut {
			f.t.Errorf("after the listener was killed: %+v", r.exit)
		}
		f.wantPrinted(f.bash("cat a"), "1")
	})
}

func TestAContainersJobKeepsItsViewAndSharesTheLoopback(t *testing.T) {
	inEachImage(t, func(f *fixture) {
		const fetch = "wget -qO- http://127.0.0.1:8123/a"
		stop := f.job("httpd -f -p 127.0.0.1:8123")
		f.wantPrinted(f.bash("echo 2 > a; until "+fetch+" 2>/dev/null; do sleep 0.05; done"), "1")
		f.check("! " + fetch)
		if r := stop(); !r.exit.Cancelled {
			f.t.Errorf("the job ended with %+v", r.exit)
		}
		f.bash("! " + fetch)
	})
}

func TestWhatAnInstallPutsInTheContainersHomeIsShared(t *testing.T) {
	inEachImage(t, func(f *fixture) {
		f.install("", "mkdir -p ~/.local/bin; echo 'echo installed' > ~/.local/bin/tool; chmod +x ~/.local/bin/tool")
		f.bash("tool; echo 'echo patched' > ~/.local/bin/tool; touch ~/left")
		f.restart()
		f.wantPrinted(f.check("tool; test ! -e ~/left"), "installed")
	})
}

func TestTheContainerShadowSaysWhatItLacksAndAsksFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "container", ".", files{".devcontainer.json": "{\n  // \"image\": \"old\",\n  \"image\": \"" + bareImage + "\"\n}\n"})
	// The stand-in records a pull in place of making one.
	f.write(files{"../engine": fmt.Sprintf("#!/bin/sh\n[ $1 != pull ] || exec touch %s/pulled\nexec %s \"$@\"\n", f.scratch, f.wanted.Engine)})
	f.real("chmod +x ../engine")
	var asked []string
	refusal := func(engine, image string, yes bool) string {
		asked = nil
		return fmt.Sprint(f.ChooseFor(t.Context(), shadow.Preference{
			Kind: "container", Engine: engine, Image: image,
			Ask: func(_ context.Context, subject, _ string) bool { asked = append(asked, subject); return yes },
		}).Refusal)
	}
	engine := f.scratch + "/engine"
	for _, c := range []struct{ engine, image, want string }{
		{"/no/engine", bareImage, "shell.container.engine"}, {"/bin/false", bareImage, "Start it"},
		{engine, "--privileged", "no name of an image"}, {engine, "", bareImage}, {engine, "localhost/absent", "pull localhost/absent"},
	} {
		if got := refusal(c.engine, c.image, false); !strings.Contains(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
	f.real("test ! -e ../pulled")
	if got := refusal(engine, "", true); got != "<nil>" || !slices.Equal(asked, []string{"container image " + bareImage}) {
		t.Errorf("asked %q, and got %s", asked, got)
	}
	refusal(engine, "localhost/absent", true)
	f.real("test -e ../pulled")
}
