package shadowrun

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tenon/internal/paths"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/workspace"
)

// maxSecretsFile is the size of the largest private file whose values are redacted.
const maxSecretsFile = 1 << 20

// inputs says what a command is to see of a view.
func (r *Runner) inputs(ctx context.Context, c *Command, view *workspace.View) (*shadow.RunInputs, error) {
	files, private, err := r.disk(ctx, view)
	if err != nil {
		return nil, err
	}
	settings := r.granted(c.Settings)
	inputs := &shadow.RunInputs{
		Layout: r.Shadows.Layout(), Mode: c.Mode, Files: files, Overrides: view.Overrides(),
		Network: c.Network, Ports: settings.ExposePorts, Writable: settings.Writable, Sockets: settings.ExposeSockets,
		Env: r.environment(c, &settings), IsCheck: c.IsCheck, IsInstall: c.Install != "",
		Own: c.Own, Unstaged: c.Unstaged,
		MayEditCaches: c.Network && c.Place == Working && c.Install == "" && !policy.Parse(c.Line).OnlyFetches(),
	}
	var grants []string
	grants, inputs.Revealed = splitGrants(settings.ExposeFiles, inputs.Root, runner.Getenv(inputs.Env, "HOME"))
	for _, entry := range private {
		sortPrivate(inputs, entry.Path, entry.Mode.IsDir(), grants)
	}
	r.learnSecrets(files, inputs.Exposed)
	// Hiding a file doesn't hide git's record of it, and an unconfined command can read the real one.
	if strings.Contains(c.Line, "git") || c.choice.Where() == policy.UnconfinedCopy {
		r.learnSecrets(files, inputs.Withheld)
	}
	r.learnOutsideSecrets(inputs)
	return inputs, nil
}

// granted is the settings along with what the person has granted when asked.
func (r *Runner) granted(settings *Settings) Settings {
	s := *settings
	for _, grant := range r.Gate.Grants() {
		s.ExposeFiles = with(s.ExposeFiles, grant.File)
		s.ExposePorts = with(s.ExposePorts, grant.Port)
		s.ExposeSockets = with(s.ExposeSockets, grant.Socket)
		s.Writable = with(s.Writable, grant.Folder)
		s.PassEnv = with(s.PassEnv, grant.Variable)
	}
	return s
}

// with adds an item that isn't zero to a copy of the list.
func with[T comparable](list []T, item T) []T {
	var zero T
	if item == zero {
		return list
	}
	return append(slices.Clip(list), item)
}

// Conditions identifies all that a shadow gives to commands besides the files.
func (r *Runner) Conditions(settings *Settings) string {
	s := r.granted(settings)
	env := runner.EnvironmentOf(s.Environ, s.PassEnv, s.Env)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %v %q %q %q %q %v",
		env, s.ExposeFiles, s.ExposePorts, s.ExposeSockets, s.Writable, s.Shadow, s.ContainerImage, s.Limits))
	return hex.EncodeToString(sum[:8])
}

// LearnPrivateFiles keeps the values in every private file out of output, for a command that can read them all.
func (r *Runner) LearnPrivateFiles(ctx context.Context) error {
	files, private, err := r.disk(ctx, r.Workspace.View())
	for _, entry := range private {
		r.learnSecrets(files, []string{entry.Path})
	}
	return err
}

// disk lists the project's files and its private ones. Those leave out Tenon's own state, which no grant exposes.
func (r *Runner) disk(ctx context.Context, view *workspace.View) (*workspace.Files, []*workspace.DiskEntry, error) {
	files, private, err := view.Disk(ctx)
	layout := r.Shadows.Layout()
	isState := func(entry *workspace.DiskEntry) bool {
		name := filepath.Join(layout.Root, entry.Path)
		return slices.ContainsFunc(layout.Hidden, func(dir string) bool { return paths.Contains(dir, name) })
	}
	return files, slices.DeleteFunc(slices.Concat(private, layout.PrivateAbove()), isState), err
}

// splitGrants tells globs under the root from files outside it.
func splitGrants(grants []string, root, home string) (globs, outside []string) {
	for _, grant := range grants {
		if rest, inHome := strings.CutPrefix(grant, "~/"); inHome {
			grant = filepath.Join(home, rest)
		}
		grant = path.Clean(grant)
		if inRoot, ok := paths.Within(root, grant); ok {
			globs = append(globs, inRoot)
		} else if path.IsAbs(grant) {
			outside = append(outside, grant)
		} else {
			globs = append(globs, grant)
		}
	}
	return globs, outside
}

// sortPrivate adds a private entry to Exposed or Withheld. A folder is opened up if a grant names something in it.
func sortPrivate(inputs *shadow.RunInputs, name string, isDir bool, grants []string) {
	granted := slices.ContainsFunc(grants, func(grant string) bool {
		return paths.Contains(grant, name) || doublestar.MatchUnvalidated(grant, name)
	})
	holdsGrant := slices.ContainsFunc(grants, func(grant string) bool { return paths.Contains(name, grant) })
	switch {
	case isDir && (granted || holdsGrant):
		if granted {
			grants = []string{name}
		}
		entries, _ := os.ReadDir(filepath.Join(inputs.Root, name)) // a command couldn't list it either
		for _, entry := range entries {
			sortPrivate(inputs, path.Join(name, entry.Name()), entry.IsDir(), grants)
		}
	case granted:
		inputs.Exposed = append(inputs.Exposed, name)
	default:
		inputs.Withheld = append(inputs.Withheld, name)
	}
}

// learnSecrets keeps the values in private files out of output.
func (r *Runner) learnSecrets(files *workspace.Files, names []string) {
	for _, name := range names {
		if strings.HasPrefix(name, "../") {
			r.Secrets.AddFile(readSmall(filepath.Join(r.Workspace.Root(), name)))
		} else if target, err := files.Readlink(name); err == nil { // a link to a file that several checkouts share
			if !filepath.IsAbs(target) {
				target = filepath.Join(r.Workspace.Root(), path.Dir(name), target)
			}
			r.Secrets.AddFile(readSmall(target))
		} else if content, _, err := files.ReadFile(name, nil, maxSecretsFile); err == nil {
			r.Secrets.AddFile(content)
		}
	}
}

func (r *Runner) learnOutsideSecrets(inputs *shadow.RunInputs) {
	for _, name := range inputs.Revealed {
		r.Secrets.AddFile(readSmall(name))
	}
	for _, name := range shadow.RegistrySettings(inputs.Env) {
		_, tokens := shadow.Scrub(string(readSmall(name)))
		r.Secrets.Add(tokens...)
	}
}

func readSmall(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSecretsFile {
		return nil
	}
	content, _ := os.ReadFile(name) // a command couldn't read it either
	return content
}

// environment is a clean one, with the project's virtualenv in front.
func (r *Runner) environment(c *Command, settings *Settings) []string {
	env := runner.EnvironmentOf(settings.Environ, settings.PassEnv, settings.Env)
	env = runner.Setenv(env, "GIT_OPTIONAL_LOCKS", "0") // or git status would write to .git
	if c.looksWithGitUnasked() {
		env = withInertGit(env)
	}
	layout := r.Shadows.Layout()
	for _, dir := range []string{layout.Root + "/.venv", layout.Root + "/venv", layout.Top + "/.venv"} {
		if _, err := os.Lstat(dir + "/pyvenv.cfg"); err == nil && c.mayUseVirtualenv() {
			return runner.Setenv(runner.Setenv(env, "VIRTUAL_ENV", dir), "PATH", dir+"/bin:"+runner.Getenv(env, "PATH"))
		}
	}
	return env
}

// mayUseVirtualenv keeps a program that the repository supplies from standing in for one that the person allowed.
// That matters unless the run needs no approval, or runs the project's code anyway.
func (c *Command) mayUseVirtualenv() bool {
	if c.Settings.Env["PATH"] != "" {
		return false
	}
	program := strings.TrimRight(strings.Fields(c.Line)[0], "0123456789.")
	return c.choice.Where() == policy.Overlay && !c.Network || program == "python" || c.IsTest ||
		policy.Parse(c.Line).IsInstall()
}
