package blocked

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/approval"
	"tenon/internal/lazy"
	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/system"
)

// maxPaths bounds the paths of one output that are looked up on disk.
const maxPaths = 200

var (
	absolutePath  = lazy.Regexp(`(?:^|[\s'"=:(\[\x60‘]|://)(~?/[\w.@+-][\w.@+/-]*)`)
	serviceSocket = lazy.Regexp(`(?:/var)?/(?:run|tmp)/[\w./-]*` +
		`(?:\.s\.PGSQL\.\d+|(?:mysqld?|docker|redis[\w-]*)\.sock)`)
	socketTrouble = lazy.Regexp(`(?i)socket|\.sock\b|connect|dial unix`)
	writeRefused  = lazy.Regexp(`(?i)read-only file system|EROFS|permission denied|EACCES|AccessDenied|` +
		`operation not permitted|EPERM`)
	sshRefused = lazy.Regexp(`Permission denied \(publickey|Host key verification failed`)
)

// suspect notes something that the shadow withholds and the run may have lacked.
func (f *Finding) suspect(cause Cause) {
	if !slices.Contains(f.Causes, cause) {
		f.Causes = append(f.Causes, cause)
		f.Notes = append(f.Notes, fmt.Sprintf("It may have failed because %s. %s", cause.What, cause.Remedy))
	}
}

// pathsIn lists the absolute paths in a text that lie outside the project.
func (run Run) pathsIn(text string) []string {
	var found []string
	for _, match := range absolutePath().FindAllStringSubmatch(text, -1) {
		name := run.expand(strings.TrimRight(match[1], "."))
		if len(found) < maxPaths && !slices.Contains(found, name) && (run.Top == "" || !paths.Contains(run.Top, name)) {
			found = append(found, name)
		}
	}
	return found
}

func (run Run) home() string { return runner.Getenv(run.Env, "HOME") }

func (run Run) expand(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		return filepath.Join(run.home(), rest)
	}
	return filepath.Clean(name)
}

func (run Run) abbreviate(name string) string {
	if rest, inHome := paths.Within(run.home(), name); inHome && run.home() != "" {
		return "~/" + rest
	}
	return name
}

// findSocket looks for a socket that is listening outside the shadow, in the output or in the files that it names.
func (f *Finding) findSocket(run Run) {
	if !socketTrouble().MatchString(run.Output) {
		return
	}
	candidates := append(serviceSocket().FindAllString(run.Output, 1), run.pathsIn(run.Output)...)
	for _, file := range fileName().FindAllString(run.Command+"\n"+run.Output, 10) {
		if inProject, ok := paths.Within(run.Top, file); ok {
			file = inProject
		}
		candidates = append(candidates, run.pathsIn(run.Read(file))...)
	}
	i := slices.IndexFunc(candidates, func(name string) bool {
		return isSocket(name) && !slices.ContainsFunc(run.Sockets, func(granted string) bool {
			return run.expand(granted) == name
		})
	})
	if i < 0 {
		return
	}
	socket := candidates[i]
	remedy := fmt.Sprintf("Adding %q to shell.exposeSockets grants it.", socket)
	cause := Cause{socket, "the shadow withholds the Unix socket " + socket, remedy, approval.Grant{Socket: socket}}
	if !serviceSocket().MatchString(socket) {
		f.suspect(cause)
		return
	}
	f.lack("the Unix socket "+socket, remedy+" Or connect to 127.0.0.1, with the port in shell.exposePorts.")
	f.Causes[len(f.Causes)-1] = cause
}

// findPaths looks for credentials that are hidden, and for folders that can be written only outside the shadow.
func (f *Finding) findPaths(run Run) {
	if run.home() == "" {
		return
	}
	if sshRefused().MatchString(run.Output) {
		f.findCredential(run, run.expand("~/.ssh"))
	}
	for line := range strings.Lines(run.Output) {
		refused := writeRefused().MatchString(line)
		if !refused && !missing().MatchString(line) {
			continue
		}
		for _, name := range run.pathsIn(line) {
			if !f.findCredential(run, name) && refused {
				f.findFolder(run, name)
			}
		}
		if len(f.Causes) > 3 {
			return
		}
	}
}

// findCredential makes no offer: a key is worth more than a test, so granting one takes a setting.
func (f *Finding) findCredential(run Run, name string) (found bool) {
	for _, store := range shadow.Credentials(run.Env) {
		if _, err := os.Lstat(store); err != nil || !paths.Contains(store, name) {
			continue
		}
		if short := run.abbreviate(store); !slices.Contains(run.Revealed, store) {
			f.suspect(Cause{Name: short, What: "the shadow hides " + short,
				Remedy: fmt.Sprintf("Adding %q to shell.exposeFiles grants it.", short)})
		}
		return true
	}
	return false
}

func (f *Finding) findFolder(run Run, name string) {
	folder := run.cacheFolder(name)
	existing := name
	for !paths.Exists(existing) && existing != "/" {
		existing = filepath.Dir(existing)
	}
	if folder == "" || !system.Writable(existing) {
		return
	}
	short := run.abbreviate(folder)
	cause := Cause{Name: short, What: "the shadow can't write in " + short,
		Remedy: fmt.Sprintf("If it is a cache, adding %q to shell.writable grants it.", short)}
	if info, err := os.Stat(folder); short != folder && (err != nil || info.IsDir()) {
		cause.Grant.Folder = short
	}
	f.suspect(cause)
}

// cacheFolder is the folder of one tool that holds a path, or "" if the path is no place for a cache.
func (run Run) cacheFolder(name string) string {
	rest, inHome := paths.Within(run.home(), name)
	if !inHome {
		for _, system := range strings.Fields("/bin /sbin /lib /lib64 /usr /etc /dev /proc /sys") {
			if paths.Contains(system, name) {
				return ""
			}
		}
		return strings.TrimSuffix(filepath.Dir(name), "/")
	}
	parts, depth := strings.Split(rest, "/"), 1
	switch parts[0] {
	case ".":
		return ""
	case ".cache", ".config":
		depth = 2
	case ".local", "Library":
		depth = 3
	}
	if len(parts) < depth {
		return ""
	}
	return filepath.Join(run.home(), filepath.Join(parts[:depth]...))
}

var (
	variableName = lazy.Regexp(`\b[A-Z][A-Z0-9_]{2,}\b`)
	// shellsOwn are variables that bash sets for itself.
	shellsOwn = strings.Fields("PWD OLDPWD SHLVL")
)

// findVariable looks for a variable that the person has and the run didn't. A plain word such as DEBUG counts only
// in a line that complains.
func (f *Finding) findVariable(run Run) {
	for line := range strings.Lines(run.Output) {
		for _, name := range variableName().FindAllString(line, 20) {
			if runner.Getenv(run.Outside, name) == "" || runner.Getenv(run.Env, name) != "" ||
				slices.Contains(shellsOwn, name) {
				continue
			}
			if !unknownName().MatchString(line) && (strings.Contains(name, "_") || missing().MatchString(line)) {
				f.suspect(Cause{name, "the shadow withholds the variable " + name,
					fmt.Sprintf("Adding %q to shell.passEnv grants it.", name), approval.Grant{Variable: name}})
			}
		}
		if len(f.Causes) > 3 {
			return
		}
	}
}

func patterns(texts ...string) lazy.Pattern {
	return lazy.Regexp(`(?m)` + strings.Join(texts, "|"))
}

var (
	missingProgram = patterns(
		`(?:sh|\.sh|\d): ([^\s:]+): (?:command )?not found`,
		`^(?:g?make(?:\[\d+\])?|env|/usr/bin/env|timeout|xargs|`+
			`\S*bash(?:: line \d+)?): ['‘]?([^\s:'’]+)['’]?: No such file or directory`,
		`exec: "([^"]+)": executable file not found`,
		`spawn(?:Sync)? (\S+) ENOENT`,
		`Cannot run program "([^"]+)"`,
		"linker `([^`]+)` not found",
		"no such (?:sub)?command: `([^`]+)`",
	)
	missingPackage = patterns(
		`No module named '?([\w.]+)`,
		`Cannot find (?:module|package) '([^'./][^']*)'`,
		`Failed to (?:load url|resolve import) "?([^\s"./][^\s"]*)`,
		`(?:no required module provides|missing go\.sum entry for module providing|`+
			`cannot find(?: module providing)?) package "?([^\s";:]+)`,
		"(?:no matching package named|failed to download) `([^`\\s]+)",
		`(?:artifacts? could not be resolved:|Could not (?:find|resolve|transfer)(?: artifact)?) ([\w.-]+:[\w.-]+)`,
		`error while loading shared libraries: ([^:]+):`,
		`fatal error: '?([\w/.-]+\.h(?:pp)?)'?(?:: No such file| file not found)`,
		`cannot load such file -- (\S+)`,
	)
)

// findMissing looks for a program or a package that isn't there. It adds no note, since the output says as much.
func (f *Finding) findMissing(run Run) {
	for _, pattern := range []*regexp.Regexp{missingProgram(), missingPackage()} {
		for _, match := range pattern.FindAllStringSubmatch(run.Output, 10) {
			name := strings.Join(match[1:], "") // only one group has matched
			cause := Cause{Name: name, What: "the program " + name + " is missing",
				Remedy: "Install it, or set task.check to a command that runs here."}
			if pattern == missingPackage() {
				cause.What = name + " isn't installed"
				cause.Remedy = "Install the project's dependencies, and test again."
			}
			if !slices.Contains(f.Causes, cause) {
				f.Causes = append(f.Causes, cause)
			}
		}
	}
}
