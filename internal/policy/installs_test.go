package policy

import (
	"fmt"
	"testing"
)

func TestInstalls(t *testing.T) {
	for _, c := range []struct {
		line, want string
		only       bool
	}{
		{"npm install x && npm test", "[{npm install x }]", false},
		{"cd web && A=1 npm i 'a b' 2>&1 | tail -5; cd ..; go get x", "[{A=1 npm i 'a b' web} {go get x }]", true},
		{"npm ci > log", "[{npm ci }]", false},
		{"timeout 60 bash -c 'pip install -v x && pytest'", "[{pip install -v x }]", false},
		{"python3 -m venv .venv && . .venv/bin/activate && pip install a && pip install b",
			"[{python3 -m venv .venv && . .venv/bin/activate && pip install a } {. .venv/bin/activate && pip install b }]", true},
		{"source .venv/bin/activate; cd lib; pip install -e .", "[{source .venv/bin/activate && cd lib && pip install -e . }]", true},
		{"export V=2; npm i x@$V", "[{export V=2 && npm i x@$V }]", true},
		{"uv venv", "[{uv venv }]", true},
		{"for p in a b; do npm i $p; done", "[{for p in a b; do npm i $p; done }]", true},
		{"npm install --dry-run; npm test", "[]", false},
	} {
		if line := Parse(c.line); fmt.Sprint(line.Installs()) != c.want || line.OnlyInstalls() != c.only {
			t.Errorf("%s: got %v and %v", c.line, line.Installs(), line.OnlyInstalls())
		}
	}
}

func TestIsCheck(t *testing.T) {
	for line, want := range map[string]bool{
		"go  test ./... # all": true, "go test ./... 2>&1": true, "cd /p && go test ./... && echo ok": true,
		"go test ./a": false, "A=1 go test ./...": false, "cd a && go test ./...": false, "go test ./... | tail": false,
		"touch a && go test ./...": false, "export GOFLAGS=-short; go test ./...": false,
	} {
		if got := Parse(line).IsCheck("go test ./...", Place{Root: "/p", Cwd: "."}); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
	if Parse("make test").IsCheck("make test", Place{Root: "/p", Cwd: "a"}) {
		t.Error("the check is only the check in the root")
	}
}

func TestChain(t *testing.T) {
	for line, want := range map[string]string{
		"jest 'a  b' && tsc >log && (cd a && x)": "[jest 'a  b' tsc >log (cd a && x)]",
		"cd a && jest":                           "[]", "jest || tsc": "[]", "jest; tsc": "[]", "A=1 && jest": "[]",
	} {
		if got := fmt.Sprint(Parse(line).Chain()); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}
