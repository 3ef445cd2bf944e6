package policy

import (
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/internal/paths"
)

var (
	// printers open no file, whatever their arguments.
	printers = setOf(
		"echo true false : pwd whoami id uname nproc basename dirname seq sleep tr which type printenv exit expr")
	// readers only read, whatever their options.
	readers = setOf(`cat head tail wc ls grep egrep fgrep cut nl tac rev paste join comm cmp diff fold column od hexdump
		strings stat du df realpath readlink md5sum sha1sum sha256sum sha512sum shasum cksum jq cd`)
	versioned = setOf("go node npm pnpm yarn python pip cargo rustc gcc g++ clang make java mvn git ruby")

	findWrites = setOf("-delete -fls -fprint -fprint0 -fprintf -exec -execdir -ok -okdir")
	rgRuns     = setOf("--pre --hostname-bin --search-zip")
	gitReads   = setOf(
		"status diff log show blame grep ls-files ls-tree rev-parse rev-list describe shortlog merge-base")
	gitLists = setOf("-a -r -v -vv --all --list --show-current")
	// sedReads matches scripts that print or drop lines by address, or substitute with no w or e flag.
	sedReads = lazy.Regexp(`^(((\d+|\$|/[^/\\\[]*/)(,(\+?\d+|\$|/[^/\\\[]*/))?)?([pdq=]|s/[^/\\\[\n]*/[^/\\\n]*/[gip\d]*)(;|$))+$`)
)

// conditionalReaders only read if their arguments pass a check.
var conditionalReaders = map[string]func(arguments []string) bool{
	"[":       func(a []string) bool { return !slices.Contains(a, "-v") },
	"test":    func(a []string) bool { return !slices.Contains(a, "-v") },
	"printf":  func(a []string) bool { return len(a) > 0 && !isOption(a[0]) },
	"command": func(a []string) bool { return hasOption(a, "vV") },
	"env":     func(a []string) bool { return len(a) == 0 },
	"set":     func(a []string) bool { return all(a, shellOptions().MatchString) },
	"date": func(a []string) bool {
		return all(a, func(s string) bool { return s == "-u" || strings.HasPrefix(s, "+") })
	},
	"file": func(a []string) bool { return !hasOption(a, "C", "compile") },
	"find": func(a []string) bool { return !hasAny(a, findWrites) },
	"rg":   func(a []string) bool { return !hasAny(a, rgRuns) && !hasOption(a, "z") },
	"sort": func(a []string) bool { return !hasOption(a, "oT", "output", "compress-program", "temporary-directory") },
	"tree": func(a []string) bool { return !hasOption(a, "oR") },
	"uniq": func(a []string) bool { return len(operands(a, nil)) < 2 },
	"xxd":  func(a []string) bool { return len(operands(a, nil)) < 2 },
	"gofmt": func(a []string) bool {
		return all(a, func(s string) bool { return !isOption(s) || s == "-l" || s == "-d" })
	},
	"sed": sedOnlyReads,
	"git": gitOnlyReads,
}

var shellOptions = lazy.Regexp(`^([-+][euxo]+|pipefail|errexit|nounset)$`)

func sedOnlyReads(arguments []string) bool {
	rest := operands(arguments, nil)
	return len(rest) > 0 && sedReads().MatchString(rest[0]) &&
		all(arguments, func(a string) bool { return !isOption(a) || strings.Trim(a[1:], "nEr") == "" })
}

func gitOnlyReads(arguments []string) bool {
	if len(arguments) > 0 && arguments[0] == "--no-pager" {
		arguments = arguments[1:]
	}
	if len(arguments) == 0 {
		return false
	}
	action, rest := arguments[0], arguments[1:]
	if action == "branch" || action == "tag" || action == "remote" {
		return all(rest, func(a string) bool { return gitLists[a] })
	}
	return gitReads[action] &&
		!hasOption(rest, "O", "output", "ext-diff", "textconv", "open-files-in-pager", "show-signature", "help")
}

// onlyReads reports whether a command changes no file and runs no program that the line doesn't name.
func onlyReads(c *command) bool {
	if !c.unadorned() || len(c.words) > 0 && !c.fromPath() {
		return false
	}
	if len(c.runs) > 0 {
		return c.relay == plain && all(c.runs, onlyReads)
	}
	name, arguments := c.name(), c.arguments()
	if name == "" || printers[name] || readers[name] || versioned[name] && asksVersion(name, arguments) {
		return true
	}
	check := conditionalReaders[name]
	return check != nil && !slices.ContainsFunc(c.words, mayBecomeOption) && check(arguments)
}

func asksVersion(name string, arguments []string) bool {
	return len(arguments) == 1 && (arguments[0] == "--version" || name == "go" && arguments[0] == "version")
}

// mayBecomeOption reports whether a word could expand to an option, as * does beside a file named --output=x.
func mayBecomeOption(w word) bool {
	return w.dynamic || w.glob && strings.IndexAny(w.text, "*?[-") == 0
}

// isHarmlessLook reports whether a confined copy may run a command unasked.
func (p Place) isHarmlessLook(c *command) bool {
	return onlyReads(c) && p.readsNothingPersonal(c) && (!p.GitRunsPrograms || !anyCommand([]*command{c}, looksWithGit))
}

func looksWithGit(c *command) bool {
	return c.name() == "git" && gitOnlyReads(c.arguments())
}

// LooksWithGit reports whether the line has a git command that only reads.
func (l *Line) LooksWithGit() bool {
	return anyCommand(l.commands, looksWithGit)
}

// readsNothingPersonal reports whether a command's files are all in the copy or the system's own.
// Landlock confines writes, so a read of the home folder, the real tree or a process's environment has to ask.
func (p Place) readsNothingPersonal(c *command) bool {
	files := c.reads
	if len(c.words) > 0 && len(c.runs) == 0 && !printers[c.name()] {
		files = slices.Concat(files, c.words[1:])
	}
	if target, ok := cdTarget(c); ok {
		files = slices.Concat(files, []word{target})
	}
	return all(c.runs, p.readsNothingPersonal) && all(files, func(w word) bool {
		return !w.dynamic && !p.personal(c.dir, w)
	})
}

var attachedValue = lazy.Regexp(`^(--[\w-]+=|-\w+)`)

func (p Place) personal(dir string, w word) bool {
	name := attachedValue().ReplaceAllString(w.text, "")
	if strings.HasPrefix(name, "~") {
		return true
	}
	resolved := p.resolve(dir, name)
	if !strings.HasPrefix(joinDir(dir, name), "/") {
		return !paths.Contains(p.Root, resolved)
	}
	return w.glob ||
		slices.ContainsFunc([]string{p.Root, p.Home, "/proc", "/run", "/home", "/Users"}, func(folder string) bool {
			return paths.Contains(folder, resolved) || paths.Contains(resolved, folder)
		})
}

// ReadOnly reports whether the line changes no file and runs no program of the project's.
func (l *Line) ReadOnly() bool {
	return l.unresolved == "" && all(l.commands, onlyReads)
}
