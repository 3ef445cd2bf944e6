package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/cmd/tenon/internal/harness"
)

// fix is a project's test command, and the one edit that makes it pass.
type fix struct {
	command        string
	path, old, new string
	// failure is in the output of the failing test, so that a broken toolchain isn't taken for it.
	failure string
}

// shadowRun is one server on a project, with a changeset that outlasts the rejection of a fix.
type shadowRun struct {
	*harness.Editor
	t         *testing.T
	shadow    string
	changeset string
}

// inBothShadows runs body in each shadow, and fails if it changes any file of the repository at top.
func inBothShadows(t *testing.T, p *harness.Project, top string, body func(run shadowRun)) {
	for _, shadow := range []string{"overlay", "copy"} {
		t.Run(shadow, func(t *testing.T) {
			repository := *p
			repository.T, repository.Root = t, top
			before := repository.Tree()
			body(startShadow(t, p, shadow, nil))
			if after := repository.Tree(); !maps.Equal(before, after) {
				maps.DeleteFunc(after, func(name, content string) bool { return before[name] == content })
				t.Errorf("the real tree changed: %v", slices.Collect(maps.Keys(after)))
			}
		})
	}
}

func startShadow(t *testing.T, p *harness.Project, shadow string, shell harness.Object) shadowRun {
	project := *p
	project.T = t
	settings := harness.Object{"shadow": shadow}
	maps.Copy(settings, shell)
	editor := project.Start(harness.Object{"shell": settings})
	note := editor.OK(editor.Tool("", "write_file", harness.Object{"path": "NOTES", "content": "note\n"}))
	return shadowRun{editor, t, shadow, note.Changeset.ID}
}

func (r shadowRun) bash(command string) harness.Result {
	r.t.Helper()
	return r.bashWith(harness.Object{"command": command})
}

func (r shadowRun) bashWith(arguments harness.Object) harness.Result {
	r.t.Helper()
	arguments["timeout_s"] = 170
	return r.Tool(r.changeset, "bash", arguments)
}

func (r shadowRun) stdout(command string) string {
	r.t.Helper()
	return strings.TrimSpace(r.OK(r.bash(command)).Data["stdout"].(string))
}

// expect runs a test command, and checks the changeset's verdict and that the text holds each phrase.
func (r shadowRun) expect(command, tested string, phrases ...string) harness.Result {
	r.t.Helper()
	result := r.bash(command)
	lacks := func(phrase string) bool { return !strings.Contains(result.Text, phrase) }
	if got := r.Changeset(r.changeset).Tested; got != tested || result.Data["where"] != r.shadow || slices.ContainsFunc(phrases, lacks) {
		r.t.Fatalf("%s: want %s in the %s shadow, saying %q; got %s\n%s", command, tested, r.shadow, phrases, got, result.Text)
	}
	return result
}

func (r shadowRun) reject(path string) {
	r.t.Helper()
	for _, file := range r.Changeset(r.changeset).Files {
		for _, hunk := range file.Hunks {
			if file.Path == path {
				r.OK(r.Act("reject", r.changeset, harness.Object{"hunkIds": []string{hunk.ID}}))
			}
		}
	}
}

// prove checks that the test fails, passes once the fix is staged, and fails again once it is rejected.
func (r shadowRun) prove(f fix) {
	r.t.Helper()
	r.expect(f.command, "failed", f.failure)
	r.Replace(r.changeset, f.path, f.old, f.new)
	r.expect(f.command, "passed")
	r.reject(f.path)
	r.expect(f.command, "failed", f.failure)
}

func (r shadowRun) wantPaths(paths ...string) {
	r.t.Helper()
	if got := r.Changeset(r.changeset).Paths(); !slices.Equal(got, paths) {
		r.t.Errorf("the changeset holds %q, want %q", got, paths)
	}
}

// toolchainProject is a project whose package managers reach their registries as they do on this machine.
func toolchainProject(t *testing.T, files harness.Files) *harness.Project {
	t.Parallel()
	p := harness.NewProject(t, files)
	passRegistrySettings(p)
	return p
}

func passRegistrySettings(p *harness.Project) {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
		if slices.ContainsFunc([]string{"PROXY", "CERT", "_CA_", "PIP_", "PYENV_", "CARGO_HOME", "RUSTUP_", "JAVA_HOME", "MAVEN_"},
			func(part string) bool { return strings.Contains(name, part) }) {
			p.Env = append(p.Env, pair)
		}
	}
}

// useRealHome gives the project the toolchains, settings and caches that live in the person's home folder.
func useRealHome(p *harness.Project) {
	p.Env = append(p.Env, "HOME="+os.Getenv("HOME"))
}

func TestToolchainGoInALinkedWorktree(t *testing.T) {
	p := toolchainProject(t, harness.Files{
		"go.mod":      "module sum\n\ngo 1.22\n",
		"sum.go":      "package sum\n\nfunc Sum(a, b int) int { return a - b }\n",
		"sum_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(2, 1) != 3 {\n\t\tt.Fatal(\"wrong sum\")\n\t}\n}\n",
	})
	p.ShareGoCaches()
	p.Commit()
	worktree := filepath.Join(p.Scratch, "worktree")
	p.Run("git", "worktree", "add", "-q", "-b", "side", worktree)
	p.Root = worktree
	p.Run("go", "vet", ".")
	inBothShadows(t, p, p.Root, func(run shadowRun) {
		if log := run.stdout("go build -x . 2>&1"); strings.Contains(log, " -p runtime ") {
			run.t.Errorf("the build cache is cold:\n%s", log)
		}
		run.prove(fix{"go test ./...", "sum.go", "a - b", "a + b", "wrong sum"})
		result := run.OK(run.bash("git add -A && git -c user.name=T -c user.email=t@example.com commit -qm Lost && git rev-parse --show-toplevel"))
		if !strings.Contains(result.Text, ".git") || result.Data["stdout"] != worktree+"\n" {
			run.t.Errorf("want the real path, and word of the dropped commit: %s", result.Text)
		}
		const history = "git log --all --format=%s; git status --porcelain"
		if shadowed, real := run.stdout(history), p.Run("sh", "-c", history); shadowed != "Lost\nStart" || real != "Start\n" {
			run.t.Errorf("want the commit in the shadow alone: %q there, %q outside", shadowed, real)
		}
	})
}

// pythonProject has its package in dir, installed as editable in .venv along with the requirements.
func pythonProject(t *testing.T, dir string, more harness.Files, requirements ...string) *harness.Project {
	p := toolchainProject(t, harness.Files{
		".gitignore": ".venv/\n*.egg-info/\n.env\n",
		"pyproject.toml": "[build-system]\nrequires = ['setuptools>=64']\nbuild-backend = 'setuptools.build_meta'\n" +
			"[project]\nname = 'calc'\nversion = '1'\nscripts = { calc = 'calc:main' }\n" +
			"[tool.setuptools]\npackages = ['calc']\npackage-dir = " + map[string]string{"src": "{ '' = 'src' }", "lib": "{ calc = 'lib/calc' }"}[dir] + "\n",
		dir + "/calc/__init__.py": "def add(a, b):\n    return a - b\n\n\ndef main():\n    print(add(2, 1))\n",
		"tests/test_calc.py":      "import calc\n\n\ndef test_add():\n    assert calc.add(2, 1) == 3, 'wrong sum'\n",
	})
	p.Write(more)
	useRealHome(p)
	p.Run("python3", "-m", "venv", ".venv")
	p.Run(p.Path(".venv/bin/pip"), append([]string{"install", "-q", "--no-compile", "-e", ".", "pytest"}, requirements...)...)
	p.Commit()
	p.Run(p.Path(".venv/bin/calc")) // leaves bytecode of the real source
	return p
}

func provePython(t *testing.T, dir string) {
	p := pythonProject(t, dir, nil)
	inBothShadows(t, p, p.Root, func(run shadowRun) {
		source := dir + "/calc/__init__.py"
		run.prove(fix{"pytest -q", source, "a - b", "a + b", "wrong sum"})
		run.Replace(run.changeset, source, "a - b", "a * b")
		got := run.stdout(`.venv/bin/calc; . .venv/bin/activate; cd /; python -c 'import calc; print(calc.add(4, 5), calc.__file__)'`)
		if want := "2\n20 " + p.Path(source); got != want {
			run.t.Errorf("got %q, want %q", got, want)
		}
		run.wantPaths("NOTES", source)
	})
}

func TestToolchainPythonWithAnEditableInstall(t *testing.T) { provePython(t, "src") }

func TestToolchainMakeWithGCC(t *testing.T) {
	p := toolchainProject(t, harness.Files{
		".gitignore": "build/\n",
		// The absolute paths end up in the .d files and in the program.
		"Makefile": "test: build/sum\n\t./build/sum\nbuild/sum: build/main.o build/other.o\n\tcc -o $@ $^\n" +
			"build/%.o: %.c\n\t@mkdir -p build\n\tcc -MMD -I$(CURDIR)/include -DROOT='\"$(CURDIR)\"' -c -o $@ $<\n-include build/*.d\n",
		"include/sum.h": "#define SUM(a, b) (a - b)\n",
		"other.c":       "int other;\n",
		"want.txt":      "3\n",
		"main.c": "#include <stdio.h>\n#include \"sum.h\"\nint main(void) {\n\tint want;\n\tFILE *f = fopen(ROOT \"/want.txt\", \"r\");\n" +
			"\tif (!f || fscanf(f, \"%d\", &want) != 1) return 2;\n\treturn SUM(2, 1) != want && puts(\"wrong sum\");\n}\n",
	})
	p.Commit()
	p.Run("make", "build/sum")
	inBothShadows(t, p, p.Root, func(run shadowRun) {
		run.prove(fix{"make test", "want.txt", "3", "1", "wrong sum"})
		run.prove(fix{"make test", "include/sum.h", "a - b", "a + b", "wrong sum"})
		run.Replace(run.changeset, "include/sum.h", "a - b", "a + b")
		if text := run.expect("make test", "passed", "main.c").Text; strings.Contains(text, "other.c") {
			run.t.Errorf("the build was not incremental:\n%s", text)
		}
		if text := run.expect("make test", "passed").Text; strings.Contains(text, "cc ") {
			run.t.Errorf("nothing changed, yet something was built:\n%s", text)
		}
		run.wantPaths("NOTES", "include/sum.h")
	})
}

func TestToolchainBuildInTheRealTreeCannotHideAStagedEdit(t *testing.T) {
	for _, shadow := range []string{"overlay", "copy"} {
		t.Run(shadow, func(t *testing.T) {
			p := toolchainProject(t, harness.Files{
				".gitignore": "out\n", "in": "good\n", "Makefile": "test: out\n\tgrep good out\nout: in\n\tcp in out\n",
			})
			run := startShadow(t, p, shadow, nil)
			run.Replace(run.changeset, "in", "good", "bad")
			run.expect("make test", "failed")
			p.Run("make", "test")
			run.expect("make test", "failed")
		})
	}
}
