package shelltools

import (
	"context"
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

// inputs says what a command is to see of a view, and pins the view.
func (c *command) inputs(ctx context.Context, view *workspace.View, mode shadow.Mode) (*shadow.RunInputs, error) {
	if err := view.Pin(ctx); err != nil {
		return nil, err
	}
	files, private, err := c.disk(ctx)
	if err != nil {
		return nil, err
	}
	grantedFiles, grantedPorts := c.Gate.Granted()
	grants := slices.Concat(c.settings.ExposeFiles, grantedFiles)
	inputs := &shadow.RunInputs{
		Layout: c.Shadows.Layout(), Mode: mode, Files: files, Overrides: view.Overrides(),
		Network: c.network, Ports: slices.Concat(c.settings.ExposePorts, grantedPorts), Env: c.shadowEnv(view),
	}
	grants, inputs.Revealed = splitGrants(grants, inputs.Root)
	for _, entry := range private {
		sortPrivate(inputs, entry.Path, entry.Mode.IsDir(), grants)
	}
	c.learnSecrets(files, inputs.Exposed)
	// Hiding a file doesn't hide git's record of it, and an unconfined command can read the real one.
	if strings.Contains(c.line, "git") || c.choice.Where() == policy.UnconfinedCopy {
		c.learnSecrets(files, inputs.Withheld)
	}
	c.learnOutsideSecrets(inputs)
	return inputs, nil
}

// disk lists the project's files and its private ones. Those leave out Tenon's own state, which no grant exposes.
func (c *command) disk(ctx context.Context) (files *workspace.Files, private []*workspace.DiskEntry, err error) {
	if files, err = c.Workspace.Files(ctx); err != nil {
		return nil, nil, err
	}
	private, err = c.Workspace.PrivateFiles(ctx)
	layout := c.Shadows.Layout()
	return files, slices.DeleteFunc(slices.Concat(private, layout.PrivateAbove()), func(entry *workspace.DiskEntry) bool {
		return slices.ContainsFunc(layout.Hidden, func(dir string) bool { return paths.Contains(dir, filepath.Join(layout.Root, entry.Path)) })
	}), err
}

// splitGrants tells globs under the root from files outside it.
func splitGrants(grants []string, root string) (globs, outside []string) {
	for _, grant := range grants {
		if rest, inHome := strings.CutPrefix(grant, "~/"); inHome {
			grant = filepath.Join(os.Getenv("HOME"), rest)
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
	switch {
	case isDir && (granted || slices.ContainsFunc(grants, func(grant string) bool { return paths.Contains(name, grant) })):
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
func (s *Shell) learnSecrets(files *workspace.Files, names []string) {
	for _, name := range names {
		if strings.HasPrefix(name, "../") {
			s.Secrets.AddFile(readSmall(filepath.Join(s.Workspace.Root(), name)))
		} else if target, err := files.Readlink(name); err == nil { // a link to a file that several checkouts share
			if !filepath.IsAbs(target) {
				target = filepath.Join(s.Workspace.Root(), path.Dir(name), target)
			}
			s.Secrets.AddFile(readSmall(target))
		} else if content, _, err := files.ReadFile(name, nil, maxSecretsFile); err == nil {
			s.Secrets.AddFile(content)
		}
	}
}

func (s *Shell) learnOutsideSecrets(inputs *shadow.RunInputs) {
	for _, name := range inputs.Revealed {
		s.Secrets.AddFile(readSmall(name))
	}
	for _, name := range shadow.RegistrySettings(inputs.Env) {
		_, tokens := shadow.Scrub(string(readSmall(name)))
		s.Secrets.Add(tokens...)
	}
}

func readSmall(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSecretsFile {
		return nil
	}
	content, _ := os.ReadFile(name) // a command couldn't read it either
	return content
}

// shadowEnv is a clean environment with the project's virtualenv in front.
func (c *command) shadowEnv(view *workspace.View) []string {
	env := runner.Environment(c.settings.PassEnv, c.settings.Env)
	env = runner.Setenv(env, "GIT_OPTIONAL_LOCKS", "0") // or git status would write to .git
	if c.looksWithGitUnasked() {
		env = withInertGit(env)
	}
	layout := c.Shadows.Layout()
	for _, dir := range []string{layout.Root + "/.venv", layout.Root + "/venv", layout.Top + "/.venv"} {
		if _, err := os.Lstat(dir + "/pyvenv.cfg"); err == nil && c.mayUseVirtualenv(view) {
			return runner.Setenv(runner.Setenv(env, "VIRTUAL_ENV", dir), "PATH", dir+"/bin:"+runner.Getenv(env, "PATH"))
		}
	}
	return env
}

// mayUseVirtualenv keeps a program that the repository supplies from standing in for one that the person allowed.
// That matters unless the run needs no approval, or runs the project's code anyway.
func (c *command) mayUseVirtualenv(view *workspace.View) bool {
	if c.settings.Env["PATH"] != "" {
		return false
	}
	program := strings.TrimRight(strings.Fields(c.line)[0], "0123456789.")
	return c.choice.Where() == policy.Overlay && !c.network || program == "python" || c.parsed.IsInstall() || c.isTest(view)
}
