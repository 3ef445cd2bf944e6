package libraries

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// find builds a machine from "folder/", "file=text" and "link->target" entries, with the project in
// home/shop, and lists what Find reports of it. A $ stands for the machine's top folder.
func find(t *testing.T, env map[string]string, entries ...string) []string {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range append(entries, "home/shop/") {
		if err := create(top + "/" + strings.ReplaceAll(entry, "$", top)); err != nil {
			t.Fatal(err)
		}
	}
	env["HOME"] = "$/home"
	var found []string
	for _, dir := range Find(top+"/home/shop", func(name string) string { return strings.ReplaceAll(env[name], "$", top) }) {
		if inside, ok := strings.CutPrefix(dir, top); ok {
			found = append(found, inside)
		}
	}
	return found
}

func create(entry string) error {
	link, target, isLink := strings.Cut(entry, "->")
	file, text, isFile := strings.Cut(link, "=")
	err := os.MkdirAll(filepath.Dir(file), 0o755)
	switch {
	case err == nil && isLink:
		return os.Symlink(target, link)
	case err == nil && isFile:
		return os.WriteFile(file, []byte(text), 0o755)
	}
	return err
}

func TestFind(t *testing.T) {
	type env = map[string]string
	for name, c := range map[string]struct {
		env           env
		entries, want []string
	}{
		"defaults": {env{}, []string{"home/go/pkg/mod/", "home/.cargo/registry/", "home/.cargo/credentials.toml="},
			[]string{"/home/go/pkg/mod", "/home/.cargo/registry"}},
		"variables": {env{"GOMODCACHE": "$/mod", "CARGO_HOME": "$/cargo", "VIRTUAL_ENV": "$/venv"},
			[]string{"mod/", "home/go/pkg/mod/", "cargo/registry/", "venv/lib/python3.12/site-packages/"},
			[]string{"/mod", "/venv/lib/python3.12", "/cargo/registry"}},
		"go env -w":  {env{}, []string{"home/.config/go/env=GOPATH=$/gopath\n", "gopath/pkg/mod/"}, []string{"/gopath/pkg/mod"}},
		"go on PATH": {env{"PATH": "$/bin"}, []string{"sdk/bin/go=", "sdk/src/runtime/", "bin/go->$/sdk/bin/go"}, []string{"/sdk/src"}},
		"pyenv": {env{"PATH": "$/pyenv/shims"}, []string{"pyenv/shims/python3=", "pyenv/versions/3.12.1/lib/python3.12/"},
			[]string{"/pyenv/versions/3.12.1/lib/python3.12"}},
		"linked environment": {env{}, []string{"envs/a/pyvenv.cfg=", "envs/a/lib/python3.12/site-packages/", "home/shop/.venv->$/envs/a"},
			[]string{"/envs/a/lib/python3.12/site-packages"}},
		"only this project's environment": {env{"WORKON_HOME": "$/envs"},
			[]string{"envs/shop-x1/pyvenv.cfg=", "envs/shop-x1/lib/python3.12/site-packages/", "envs/shopping/pyvenv.cfg=", "envs/shopping/lib/python3.12/site-packages/"},
			[]string{"/envs/shop-x1/lib/python3.12/site-packages"}},
		"a project can't link to other folders": {env{},
			[]string{"home/notes/", "home/shop/.venv/pyvenv.cfg=", "home/shop/.venv/lib/python3.12/site-packages->$/home/notes"}, nil},
		"nor through an active environment": {env{"VIRTUAL_ENV": "$/home/shop/.venv"},
			[]string{"home/notes/", "home/shop/.venv/lib/python3.12->$/home/notes"}, nil},
		"nor bring its own toolchain": {env{"PATH": "$/home/shop/bin"},
			[]string{"home/notes/runtime/", "home/shop/bin/go=", "home/shop/src->$/home/notes"}, nil},
		"the home folder is no library": {env{"GOMODCACHE": "$/home"}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if got := find(t, c.env, c.entries...); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
