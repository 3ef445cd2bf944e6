package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

var installActions = map[string]lazy.Pattern{
	"npm": actions("install|i|ci|add|update|uninstall|remove"), "pnpm": actions("install|i|add|update|remove"),
	"yarn": actions("install|add|upgrade|remove|$"), "bun": actions("install|i|add|update|remove"),
	"pip": actions("install|uninstall"), "uv": actions("sync|add|remove|pip (install|sync)"),
	"poetry": actions("install|add|update|sync"), "pipenv": actions("install|sync"), "pdm": actions("install|add|sync"),
	"go": actions("get|mod (download|tidy)"), "cargo": actions("fetch|add"),
	"mvn":    actions(`dependency:(resolve|go-offline)`),
	"bundle": actions("install|add"), "composer": actions("install|require|update"), "dotnet": actions("restore"),
	"mix": actions(`deps\.get`),
}

var (
	installValued = setOf("--prefix -C --dir --cwd --filter -F --workspace --registry")
	installIdle   = setOf("--dry-run -v -g --global")
)

// Install is one install, without the line around it.
type Install struct {
	// Command is a line of its own. It keeps the variables and the virtual environment that the install relied on.
	Command string
	// Dir is where to run it, relative to the line's working folder, or "" for that folder.
	Dir string
}

// IsInstall reports whether the line installs a project's dependencies.
func (l *Line) IsInstall() bool {
	return anyCommand(l.commands, installs)
}

// Installs lists the line's installs in order. Making a virtual environment counts, since later installs go into it.
func (l *Line) Installs() []Install {
	var found []Install
	var setup []*command // what has been done to the shell so far, and environments made since the last install
	for _, c := range inOrder(l.commands) {
		switch {
		case anyCommand([]*command{c}, installs):
			if anyCommand([]*command{c}, needsItsLine) {
				return []Install{{Command: strings.TrimSpace(l.text)}}
			}
			found = append(found, bareInstall(setup, c))
			setup = slices.DeleteFunc(setup, makesEnvironment)
		case makesEnvironment(c) || preparesShell(c):
			setup = append(setup, c)
		}
	}
	for i, c := range slices.Backward(setup) {
		if makesEnvironment(c) {
			return append(found, bareInstall(setup[:i], c))
		}
	}
	return found
}

// OnlyInstalls reports whether the line installs, and writes nothing else.
func (l *Line) OnlyInstalls() bool {
	return l.unresolved == "" && len(l.Installs()) > 0 && all(inOrder(l.commands), func(c *command) bool {
		return len(c.writes) == 0 &&
			(anyCommand([]*command{c}, installs) || makesEnvironment(c) || preparesShell(c) || onlyReads(c))
	})
}

func installs(c *command) bool {
	name, arguments := program(c)
	action, idle := installActions[name], hasAny(arguments, installIdle)
	if name == "pip" {
		idle = slices.Contains(arguments, "--dry-run") // its -v is for verbose
	}
	return action != nil && !idle && !hasAny(arguments, helpOptions) &&
		action().MatchString(strings.Join(operands(arguments, installValued), " "))
}

// needsItsLine reports whether a command's arguments come from elsewhere in the line, such as a loop or a pipe.
func needsItsLine(c *command) bool {
	return len(c.reads) > 0 || c.input != nil || slices.ContainsFunc(c.words, func(w word) bool {
		return w == anyWords || w.dynamic && loopVariable().MatchString(w.text)
	})
}

var loopVariable = lazy.Regexp(`\$\{?[a-z]`)

func makesEnvironment(c *command) bool {
	name, arguments := program(c)
	return !hasAny(arguments, helpOptions) &&
		(name == "venv" || name == "virtualenv" || name == "uv" && len(arguments) > 0 && arguments[0] == "venv")
}

// preparesShell reports whether a command only sets variables, as activating a virtual environment does.
func preparesShell(c *command) bool {
	if name := c.name(); name == "source" || name == "." {
		return len(c.words) == 2 && path.Base(c.words[1].text) == "activate"
	}
	return c.name() == "export" || len(c.words) == 0 && len(c.assigns) > 0
}

// bareInstall spells an install after its setup, moving between their folders if those differ.
func bareInstall(setup []*command, install *command) Install {
	commands := append(slices.Clone(setup), install)
	dir := commands[0].dir
	var parts []string
	for _, c := range commands {
		if c.dir != dir {
			parts, dir = append(parts, "cd "+Quote(dirFrom(dir, c.dir))), c.dir
		}
		parts = append(parts, (&command{assigns: c.assigns, words: c.words}).String())
	}
	found := Install{Command: strings.Join(parts, " && ")}
	if start := path.Clean(commands[0].dir); start != "." {
		found.Dir = start
	}
	return found
}

// dirFrom is the way from one folder to another, both of which are relative to a third.
func dirFrom(from, to string) string {
	if way, err := filepath.Rel(path.Clean(from), path.Clean(to)); err == nil {
		return way
	}
	return to
}
