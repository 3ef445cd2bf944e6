package copyshadow

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/internal/shadow/sandbox"
)

// movesInCommands turn the ways in which a shell line spells the real tree into the copy.
// They are nil if the copy's path would need quoting that the real one doesn't.
func (r *run) movesInCommands() relocate.Moves {
	if strings.ContainsAny(r.site.dir, " \t\n'\"\\$`&|;<>()[]{}*?!#") {
		return nil
	}
	moves := slices.Clone(r.site.moves)
	if inHome, found := paths.Within(runner.Getenv(r.inputs.Env, "HOME"), r.inputs.Top); found && inHome != "." {
		for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
			moves = append(moves, relocate.Move{From: home + inHome, To: r.site.tree.Dir})
		}
	}
	return moves
}

// environment points a command's variables at the copy.
func (r *run) environment(real []string) []string {
	env := make([]string, len(real))
	for i, pair := range real {
		env[i] = r.site.moves.String(pair)
	}
	add := func(name, separator string, values ...string) {
		values = slices.DeleteFunc(append(values, runner.Getenv(env, name)), func(value string) bool {
			return value == ""
		})
		if len(values) > 0 {
			env = runner.Setenv(env, name, strings.Join(values, separator))
		}
	}
	for _, name := range []string{"TMPDIR", "TMP", "TEMP"} {
		env = runner.Setenv(env, name, r.temp)
	}
	if r.confined {
		add("JAVA_TOOL_OPTIONS", " ", "-Djava.io.tmpdir="+r.temp) // Java doesn't read TMPDIR
	}
	add("GIT_CEILING_DIRECTORIES", ":", filepath.Dir(r.site.tree.Dir))
	add("PYTHONPATH", ":", editableInstalls(real, r.site.moves)...)
	// A shared target folder would pass staged builds off as the real tree's.
	if target := runner.Getenv(env, "CARGO_TARGET_DIR"); filepath.IsAbs(target) && !paths.Contains(r.site.dir, target) {
		env = runner.Setenv(env, "CARGO_TARGET_DIR", filepath.Join(r.temp, "cargo-target-"+filepath.Base(r.site.dir)))
	}
	return env
}

// rules let a command write only its copy, its temp folder and the caches. The real tree is hidden from it,
// so a path that still leads there fails in place of testing the wrong code.
func (r *run) rules(env []string) sandbox.Rules {
	rules := sandbox.Rules{
		Writable: slices.Concat([]string{r.temp}, r.inputs.ExposedSockets(), r.inputs.Own),
		Hidden:   slices.Concat(r.inputs.Hidden, r.inputs.HiddenCredentials()),
		Readable: append([]string{r.realObjects()}, r.inputs.Revealed...),
		Frozen:   shadow.RegistrySettings(env),
	}
	for _, move := range r.site.moves {
		rules.Writable, rules.Hidden = append(rules.Writable, move.To), append(rules.Hidden, move.From)
	}
	inCopy := *r.inputs
	inCopy.Env = env
	for _, cache := range inCopy.Caches() {
		rules.Writable = append(rules.Writable, cache)
		for _, name := range runsLater {
			rules.Frozen = append(rules.Frozen, filepath.Join(cache, name))
		}
		if !paths.Contains(r.site.dir, cache) { // where it would be taken for the command's write
			r.makeCache(cache)
		}
	}
	return rules
}

// runsLater are the entries of a toolchain's folder that the person's own commands would run or obey.
var runsLater = []string{"bin", "env", "config", "config.toml", "init.d", "init.gradle"}

// cacheUsers maps the name of a cache to the files that show that a project needs it, and to its folders.
var cacheUsers = map[string]struct{ manifests, folders string }{
	".cache":   {".", ""},
	"go-build": {"go.mod go.work", ""},
	"pkg":      {"go.mod go.work", ""},
	".cargo":   {"Cargo.toml", "registry git"},
	".npm":     {"package.json", ""},
	"pnpm":     {"pnpm-lock.yaml pnpm-workspace.yaml", ""},
	".m2":      {"pom.xml", "repository"},
	".gradle":  {"gradlew build.gradle build.gradle.kts", "caches daemon native wrapper"},
}

// makeCache makes a cache that the project's toolchain would make on its first run, but can't under Landlock.
func (r *run) makeCache(cache string) {
	user := cacheUsers[filepath.Base(cache)]
	if slices.ContainsFunc(strings.Fields(user.manifests), func(name string) bool {
		return name == "." || r.site.has(name) || r.site.has(r.inputs.FromRoot(name))
	}) {
		for _, folder := range append(strings.Fields(user.folders), ".") {
			_ = os.MkdirAll(filepath.Join(cache, folder), 0o755) // the toolchain reports what it can't write
		}
	}
}
