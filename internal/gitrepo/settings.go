package gitrepo

import (
	"os"
	"slices"

	"tenon/internal/lazy"
)

// Inert are the settings, as NAME=VALUE, for any git that runs unasked. They stop it from starting a file monitor,
// and from taking a folder of ordinary files, which anyone can commit or stage, for a repository.
var Inert = []string{"core.fsmonitor=", "safe.bareRepository=explicit"}

// InertForLooks adds what only Tenon's own looks can do without: hooks, signatures, submodules and index writes.
var InertForLooks = slices.Concat(Inert, []string{
	"core.hooksPath=" + os.DevNull, "log.showSignature=false", "status.submoduleSummary=false",
	"submodule.recurse=false", "diff.autoRefreshIndex=false",
})

var programSetting = lazy.Regexp(`^(filter\..*|diff\.(external|.*\.(textconv|command))|gpg\..*program|` +
	`core\.sshcommand|remote\..*\.uploadpack|protocol\..*allow)$`)

// RunsProgram reports whether a setting makes a look at a repository run a program, whatever Inert says.
func RunsProgram(setting string) bool {
	return programSetting().MatchString(setting)
}
