package relocate

import (
	"bytes"
	"testing"
)

var moves = Moves{{"/home/me/app", "/state/1/app"}}

func TestOnlyWholePathsAreRewritten(t *testing.T) {
	for text, want := range map[string]string{
		"/home/me/app":                        "/state/1/app",
		"a.o: /home/me/app/a.h /home/me/app/": "a.o: /state/1/app/a.h /state/1/app/",
		"cc -I/home/me/app/include":           "cc -I/state/1/app/include",
		"PATH=/bin:/home/me/app/bin":          "PATH=/bin:/state/1/app/bin",
		`{"url": "file:///home/me/app"}`:      `{"url": "file:///state/1/app"}`,
		"It is in /home/me/app.":              "It is in /state/1/app.",
		"/home/me/app2 /home/me/app.old":      "/home/me/app2 /home/me/app.old",
		"/mnt/home/me/app ./home/me/app":      "/mnt/home/me/app ./home/me/app",
		"http://host/home/me/app":             "http://host/home/me/app",
		"/home/me/appé":                       "/home/me/appé",
	} {
		if got := moves.String(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestACopyInsideTheOriginalIsNotMovedAgain(t *testing.T) {
	inside := Moves{{"/home/me", "/home/me/.state/1/me"}}
	const real, copied = "/home/me/a", "/home/me/.state/1/me/a"
	if got := inside.String(real + " " + copied); got != copied+" "+copied {
		t.Errorf("got %q", got)
	}
	if got := inside.Back().String(copied); got != real {
		t.Errorf("got %q back", got)
	}
}

func TestLinks(t *testing.T) {
	for target, want := range map[string]string{
		"../b":             "../b",
		"/home/me/app/b":   "/state/1/app/b",
		"/usr/bin/python3": "/usr/bin/python3",
		"../../library":    "/home/me/library",
		"../../app/b":      "../../app/b",
		"../../../me/app":  "/state/1/app",
	} {
		if got := moves.Link("/home/me/app/dir/link", target); got != want {
			t.Errorf("%q became %q, want %q", target, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	shallow := Moves{{"/app", "/state/1/app"}}
	for _, test := range []struct {
		moves            Moves
		name             string
		generated, leaks bool
		text, want       string
	}{
		{moves, ".venv/lib/site-packages/a.pth", true, false, "/home/me/app/src", "/state/1/app/src"},
		{moves, ".venv/lib/site-packages/big.py", true, false, "/home/me/app", "/home/me/app"},
		{moves, "node_modules/.bin/jest", true, false, "NODE_PATH=/home/me/app/x", "NODE_PATH=/state/1/app/x"},
		{moves, "main.d", false, false, "a.o: /home/me/app/a.h", "a.o: /state/1/app/a.h"},
		{moves, "build/config.h", true, false, `"/home/me/app"`, `"/state/1/app"`},
		{moves, "build/main.o", true, true, "\x00/home/me/app\x00", "\x00/home/me/app\x00"},
		{moves, "run", false, true, "#!/home/me/app/sh\ncd /home/me/app", "#!/state/1/app/sh\ncd /home/me/app"},
		{moves, "config.py", false, true, "'/home/me/app'", "'/home/me/app'"},
		{shallow, "dist/routes.js", true, true, "get('/app/login')", "get('/app/login')"},
		{shallow, ".venv/bin/pytest", true, false, "#!/app/.venv/bin/python", "#!/state/1/app/.venv/bin/python"},
	} {
		got, leaks := test.moves.File(HandlingOf(test.name, test.generated), []byte(test.text))
		if string(got) != test.want || leaks != test.leaks {
			t.Errorf("%s: got %q and leaks = %v, want %q and %v", test.name, got, leaks, test.want, test.leaks)
		}
	}
	isSource := func(entry string) bool { return entry == "src" }
	if shallow.Leads([]byte("get('/app/login')"), isSource) || !shallow.Leads([]byte("'/app/login' '/app/src/a'"), isSource) {
		t.Error("under a root such as /app, only a path that exists leads to the original")
	}
}

func FuzzTextMovesBack(f *testing.F) {
	f.Add([]byte("-I/home/me/app/x:/home/me/app.\n/home/me/app/home/me/app"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if bytes.Contains(text, []byte(moves[0].To)) {
			t.Skip()
		}
		moved := moves.Text(text)
		if back := moves.Back().Text(moved); moves.Mentioned(moved) || !bytes.Equal(back, text) {
			t.Errorf("%q became %q, then %q", text, moved, back)
		}
	})
}
