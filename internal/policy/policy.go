// Package policy judges shell lines by their syntax. It runs nothing and reads nothing.
package policy

import (
	"path"
	"strings"
)

// Where is the way that a command runs.
type Where int

const (
	// Live is the real tree and network. It is the zero value, so that a forgotten field asks.
	Live Where = iota
	// UnconfinedCopy is the copy shadow where nothing stops a write outside the copy.
	UnconfinedCopy
	// ConfinedCopy is the copy shadow under Landlock.
	ConfinedCopy
	// Overlay is the overlay shadow.
	Overlay
)

// Place is where a line would run.
type Place struct {
	Where Where
	// Network is set for a shadow run on the machine's own network.
	Network bool
	// Root is the workspace's real path, Home the person's home folder, and Cwd the working folder, relative to Root.
	Root, Home, Cwd string
	// GitRunsPrograms says that the repository's settings make git run other programs, even to show a diff.
	GitRunsPrograms bool
}

// Way names the place as an "always" answer knows it: "live", "network", "copy" or "overlay".
func (p Place) Way() string {
	switch {
	case p.Where == Live:
		return "live"
	case p.Network:
		return "network"
	case p.Where == Overlay:
		return "overlay"
	}
	return "copy"
}

// resolve gives the absolute form of a path that a command names after moving to dir.
func (p Place) resolve(dir, name string) string {
	name = joinDir(joinDir(p.Cwd, dir), name)
	if rest, ok := cutHome(name); ok {
		return path.Join("/", p.Home, rest)
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", p.Root, name)
}

// joinDir is name as seen from dir. It leaves ".." in, since only a Place knows what lies above "~".
func joinDir(dir, name string) string {
	if _, home := cutHome(name); home || dir == "" || path.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}

func cutHome(name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, "~")
	return rest, ok && (rest == "" || rest[0] == '/')
}

// set is a set of names, written as one string of words.
type set map[string]bool

func setOf(words string) set {
	s := set{}
	for name := range strings.FieldsSeq(words) {
		s[name] = true
	}
	return s
}
