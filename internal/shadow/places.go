package shadow

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/fault"
	"tenon/internal/paths"
	"tenon/internal/runner"
)

// Each place is a path that starts with a variable. One whose variable has no value and no default is left out.
var (
	caches = strings.Fields(`
		XDG_CACHE_HOME XDG_CACHE_HOME/go-build XDG_CACHE_HOME/pip XDG_CACHE_HOME/uv XDG_CACHE_HOME/pnpm
		XDG_CACHE_HOME/yarn XDG_CACHE_HOME/node HOME/Library/Caches
		GOCACHE GOMODCACHE GOPATH/pkg CARGO_HOME CARGO_TARGET_DIR CCACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR
		HOME/.npm npm_config_cache NPM_CONFIG_CACHE npm_config_store_dir YARN_CACHE_FOLDER COREPACK_HOME
		XDG_DATA_HOME/pnpm XDG_DATA_HOME/uv HOME/Library/pnpm HOME/.yarn HOME/.bun/install DENO_DIR
		HOME/.m2 GRADLE_USER_HOME HOME/.nuget HOME/.gem HOME/.bundle`)

	credentials = strings.Fields(`
		HOME/.ssh HOME/.gnupg HOME/.aws HOME/.azure HOME/.kube HOME/.docker HOME/.oci HOME/.password-store
		HOME/.netrc HOME/.git-credentials HOME/.pypirc HOME/.pgpass HOME/.my.cnf HOME/.vault-token HOME/.s3cfg
		HOME/.terraform.d/credentials.tfrc.json HOME/.gem/credentials HOME/.m2/settings-security.xml
		HOME/.bash_history HOME/.zsh_history HOME/.python_history HOME/.psql_history HOME/.mysql_history
		HOME/.Xauthority HOME/.pki HOME/.mozilla HOME/.thunderbird HOME/.claude HOME/.claude.json HOME/.codex
		HOME/Library/Keychains HOME/Library/Cookies
		CARGO_HOME/credentials CARGO_HOME/credentials.toml XDG_CACHE_HOME/huggingface/token
		XDG_CACHE_HOME/huggingface/stored_tokens XDG_DATA_HOME/keyrings XDG_DATA_HOME/kwalletd
		XDG_CONFIG_HOME/gcloud XDG_CONFIG_HOME/gh XDG_CONFIG_HOME/hub XDG_CONFIG_HOME/glab-cli XDG_CONFIG_HOME/op
		XDG_CONFIG_HOME/git/credentials XDG_CONFIG_HOME/github-copilot XDG_CONFIG_HOME/rclone XDG_CONFIG_HOME/sops
		XDG_CONFIG_HOME/containers/auth.json XDG_CONFIG_HOME/google-chrome XDG_CONFIG_HOME/chromium
		XDG_CONFIG_HOME/BraveSoftware XDG_CONFIG_HOME/tenon HOME/.local/state/tenon`)

	registrySettings = strings.Fields(`
		HOME/.npmrc HOME/.yarnrc.yml XDG_CONFIG_HOME/pnpm/rc HOME/.m2/settings.xml GRADLE_USER_HOME/gradle.properties
		XDG_CONFIG_HOME/pip/pip.conf HOME/.pip/pip.conf XDG_CONFIG_HOME/pypoetry/auth.toml HOME/.bundle/config`)

	// defaults are relative to the home folder.
	defaults = map[string]string{
		"XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share",
		"GOPATH": "go", "CARGO_HOME": ".cargo", "GRADLE_USER_HOME": ".gradle",
	}
)

// Caches lists, in order, the folders where toolchains keep downloads and build results. Some don't exist, and
// some lie inside others.
func (s *RunInputs) Caches() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(locate(caches, s.Env), s.absolute(s.Writable)))))
}

// ExposedSockets lists the Sockets that exist, and those directly in the folders among them.
func (s *RunInputs) ExposedSockets() (sockets []string) {
	for _, name := range s.absolute(s.Sockets) {
		candidates := []string{name}
		entries, _ := os.ReadDir(name) // fails for a socket
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(name, entry.Name()))
		}
		sockets = append(sockets, slices.DeleteFunc(candidates, func(name string) bool {
			info, err := os.Stat(name)
			return err != nil || info.Mode()&os.ModeSocket == 0
		})...)
	}
	return sockets
}

// absolute resolves paths as settings have them: from the home folder after ~/, and otherwise from the root.
func (s *RunInputs) absolute(names []string) (resolved []string) {
	for _, name := range names {
		base := s.Root
		if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
			base, name = runner.Getenv(s.Env, "HOME"), rest
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(base, name)
		}
		if filepath.IsAbs(name) {
			resolved = append(resolved, filepath.Clean(name))
		}
	}
	return resolved
}

// Credentials lists, in order, the files and folders where a person's keys and tokens may be. Some don't exist.
func Credentials(env []string) []string { return locate(credentials, env) }

// HiddenCredentials is Credentials without the program's Own.
func (s *RunInputs) HiddenCredentials() []string {
	return slices.DeleteFunc(Credentials(s.Env), func(name string) bool { return slices.Contains(s.Own, name) })
}

// checkOwn refuses a folder that would make the project, or Tenon's own files, really writable.
func (s *RunInputs) checkOwn() error {
	for _, own := range s.Own {
		for _, guarded := range append([]string{s.Top, cmp.Or(s.GitDir, s.Top)}, s.Hidden...) {
			if real := paths.Real(own); paths.Contains(real, guarded) || paths.Contains(guarded, real) {
				return fault.Errorf(fault.Permission, "%s can't be made writable, because it overlaps %s", own, guarded)
			}
		}
	}
	return nil
}

// RegistrySettings lists the files that say where packages come from. Installs need them, and they may hold tokens.
func RegistrySettings(env []string) []string { return locate(registrySettings, env) }

func locate(places, env []string) []string {
	home := runner.Getenv(env, "HOME")
	var found []string
	for _, place := range places {
		variable, rest, _ := strings.Cut(place, "/")
		base, _, _ := strings.Cut(runner.Getenv(env, variable), ":") // GOPATH is a list
		if fallback := defaults[variable]; fallback != "" {
			base = cmp.Or(base, filepath.Join(home, fallback))
		}
		if filepath.IsAbs(base) {
			found = append(found, filepath.Join(base, rest))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
