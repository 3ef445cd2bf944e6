package runner

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/environ"
	"tenon/internal/paths"
)

// inherited lists the variables that every command gets from the person. A star stands for any ending.
var inherited = strings.Fields(`
	PATH HOME USER LOGNAME SHELL TMPDIR TZ LANG LANGUAGE LC_* LOCALE_ARCHIVE TERM
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_DATA_DIRS XDG_CONFIG_DIRS

	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
	SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS GIT_SSL_CAINFO

	GOROOT GOPATH GOBIN GOCACHE GOMODCACHE GOENV GOFLAGS GOPROXY GOPRIVATE GONOPROXY GOSUMDB GONOSUMDB GOINSECURE
	GOTOOLCHAIN GOEXPERIMENT GOWORK GOOS GOARCH GOAMD64 GO111MODULE CGO_*
	CARGO_* RUSTUP_* RUSTC RUSTFLAGS RUSTDOCFLAGS RUST_BACKTRACE
	VIRTUAL_ENV PYTHONPATH PYTHONHOME PYTHONUSERBASE PYENV_* CONDA_* MAMBA_ROOT_PREFIX PIP_* UV_* POETRY_*
	NODE_PATH NODE_OPTIONS NVM_* VOLTA_HOME PNPM_HOME COREPACK_* npm_config_* NPM_CONFIG_* pnpm_config_*
	YARN_* BUN_INSTALL DENO_DIR
	JAVA_HOME JAVA_TOOL_OPTIONS M2_HOME MAVEN_* GRADLE_* ANDROID_HOME SDKMAN_DIR DOTNET_ROOT NUGET_PACKAGES
	GEM_HOME GEM_PATH RBENV_* BUNDLE_PATH ASDF_* MISE_*
	CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH
	PKG_CONFIG_PATH CMAKE_PREFIX_PATH CCACHE_DIR SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET NIX_*
`)

// secretWords keep a variable such as CARGO_REGISTRY_TOKEN out of the families above.
var secretWords = []string{"TOKEN", "SECRET", "PASS", "AUTH", "KEY", "CREDENTIAL"}

// unattended keeps a command from waiting for a person, or holding back what it has printed. Nothing here may change
// what a program prints, since tests compare that: colours are stripped from the output afterwards.
var unattended = map[string]string{
	"PAGER": "cat", "GIT_PAGER": "cat", "MANPAGER": "cat",
	"EDITOR": "false", "VISUAL": "false", "GIT_EDITOR": "true", "GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never",
	"SSH_ASKPASS_REQUIRE": "never", "DEBIAN_FRONTEND": "noninteractive", "PIP_NO_INPUT": "1", "PYTHONUNBUFFERED": "1",
	"COREPACK_ENABLE_DOWNLOAD_PROMPT": "0", "npm_config_update_notifier": "false",
}

// Environment is a clean environment for Tenon's own programs: the built-in variables and those that pass names,
// taken from this process, and then the values in set.
func Environment(pass []string, set map[string]string) []string {
	return clean(os.Environ(), pass, set)
}

// EnvironmentOf is Environment for a command that a client asked for, with the variables taken from that client.
// If it was started from the desktop, PATH gains the folders of the person's login shell.
func EnvironmentOf(client environ.Env, pass []string, set map[string]string) []string {
	return clean(withLoginPath(client.List()), pass, set)
}

func clean(base, pass []string, set map[string]string) []string {
	values := map[string]string{"PATH": "/usr/local/bin:/usr/bin:/bin"}
	maps.Copy(values, unattended)
	for _, pair := range base {
		name, value, _ := strings.Cut(pair, "=")
		if isListed(pass, name) || isListed(inherited, name) && unattended[name] == "" && !soundsSecret(name) {
			values[name] = value
		}
	}
	maps.Copy(values, set)
	env := make([]string, 0, len(values))
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	slices.Sort(env)
	return env
}

func isListed(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isFamily := strings.CutSuffix(pattern, "*")
		return name == pattern || isFamily && strings.HasPrefix(name, prefix)
	})
}

func soundsSecret(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) })
}

// Getenv is the value of a variable in env, or "".
func Getenv(env []string, name string) string {
	for _, pair := range env {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value
		}
	}
	return ""
}

// Setenv returns a copy of env in which a variable has the given value.
func Setenv(env []string, name, value string) []string {
	others := slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	return append(others, name+"="+value)
}

// PathOutside is env's PATH without the folders of a project, such as node_modules/.bin. It is for programs that run
// unasked, since a repository could supply one of the same name.
func PathOutside(env []string, project string) string {
	dirs := slices.DeleteFunc(filepath.SplitList(Getenv(env, "PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || paths.Contains(project, paths.Real(dir))
	})
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// IdentityVariables let a live command act as the person: to sign, commit and push.
var IdentityVariables = strings.Fields(`
	GIT_AUTHOR_* GIT_COMMITTER_* EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM
	SSH_AUTH_SOCK GIT_SSH GIT_SSH_COMMAND GIT_SSH_VARIANT GNUPGHOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS
`)

// CredentialVariables hold tokens, or reach the programs that ask for them. Only lines that Tenon itself writes get
// them, beside IdentityVariables.
var CredentialVariables = strings.Fields(`
	SSH_ASKPASS KRB5CCNAME GPG_AGENT_INFO DISPLAY WAYLAND_DISPLAY XAUTHORITY
	GIT_ASKPASS VSCODE_GIT_* GH_TOKEN GITHUB_TOKEN GH_CONFIG_DIR GCM_CREDENTIAL_STORE
`)
