package container

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tenon/internal/paths"
)

// Where a container has the shadow's own folders.
const (
	homeInside   = "/tenon/home"
	cachesInside = "/tenon/caches"
	tempInside   = "/tmp"
)

// ownVariables send toolchains to the container's home folder and caches, since the image's own are read-only.
var ownVariables = []string{
	"HOME=" + homeInside, "TMPDIR=" + tempInside, "XDG_CACHE_HOME=" + cachesInside, "GOPATH=" + cachesInside + "/go",
	"CARGO_HOME=" + cachesInside + "/cargo", "npm_config_cache=" + cachesInside + "/npm",
	"GRADLE_USER_HOME=" + cachesInside + "/gradle", "MAVEN_ARGS=-Dmaven.repo.local=" + cachesInside + "/maven",
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// ofThisMachine matches the variables that describe the machine's own system and toolchains, not the image's.
	ofThisMachine = regexp.MustCompile(`^(PATH|USER|LOGNAME|SHELL|LANG|LANGUAGE|CC|CXX|AR|(C|CXX|CPP|LD)FLAGS|` +
		`(LC|XDG|CONDA|PYENV|NVM|RBENV|ASDF|MISE|NIX)_.*)$`)
)

// environment is what to add to the image's variables: a command's own, without those that make sense only on this
// machine, such as any that names one of its folders outside the project.
func environment(env []string, top string) []string {
	kept := slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return !variableName.MatchString(name) || ofThisMachine.MatchString(name) ||
			slices.ContainsFunc(filepath.SplitList(value), func(path string) bool {
				if !filepath.IsAbs(path) || paths.Contains(top, path) || paths.Contains("/dev", path) || path == "/" {
					return false
				}
				_, err := os.Lstat(path)
				return err == nil
			})
	})
	return append(kept, ownVariables...)
}
