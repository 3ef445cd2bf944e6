package overlay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/overlay/keeper"
	"tenon/internal/shadow/overlay/layers"
	"tenon/internal/shadow/sandbox"
)

// What is hidden is covered with one of these, from the shadow's folder.
const (
	emptyFolder = "empty"
	emptyFile   = "blank"
)

// scratchParent holds the shadow's own folders that replace the scratchFolders. Its commands share them.
const scratchParent = "scratch"

var scratchFolders = []string{"/tmp", "/var/tmp", "/run"}

// systemPaths lead into /run on some systems, and programs can't do without them.
var systemPaths = []string{"/etc/resolv.conf", "/run/current-system", "/run/opengl-driver"}

func makeMountSources(dir string) error {
	return errors.Join(os.MkdirAll(filepath.Join(dir, emptyFolder), 0o755),
		os.WriteFile(filepath.Join(dir, emptyFile), nil, 0o644))
}

// wallPlan works out one command's walls.
type wallPlan struct {
	keeper.Walls
	resolver
	inputs  *shadow.RunInputs
	scratch []string
}

func planWalls(dir string, inputs *shadow.RunInputs, mount *layers.Mount, caches []string) (keeper.Walls, error) {
	p := &wallPlan{Walls: keeper.Walls{Dir: dir, Caches: caches, Online: inputs.Network}, resolver: resolver{},
		inputs: inputs}
	p.Overlays = []keeper.Overlay{{Target: inputs.Top, Lower: mount.Lower, Upper: mount.Upper, Work: mount.Work}}
	if inputs.GitDir != "" {
		p.Overlays = append(p.Overlays,
			keeper.Overlay{Target: inputs.GitDir, Lower: mount.GitLower, Upper: mount.GitUpper,
				Work: mount.GitWork})
	}
	if err := p.replaceScratch(); err != nil {
		return p.Walls, err
	}
	restored := p.restoreNeeded()
	p.letThrough()
	slices.SortStableFunc(p.Replaced, func(a, b keeper.Bind) int { return strings.Compare(a.Target, b.Target) })
	for _, path := range slices.Concat(inputs.Hidden, p.credentials()) {
		p.hide(path)
	}
	if restored || !sandbox.BlocksSockets() { // Landlock allows the sockets anywhere under a scratch folder
		p.hideSockets()
	}
	return p.Walls, p.scrubRegistrySettings()
}

func (p *wallPlan) replaceScratch() error {
	folders := scratchFolders
	if own := runner.Getenv(p.inputs.Env, "TMPDIR"); filepath.IsAbs(own) {
		folders = append(slices.Clone(folders), filepath.Clean(own))
	}
	for i, folder := range folders {
		folder = p.resolve(folder)
		if info := p.stat(folder); info == nil || !info.IsDir() || slices.Contains(p.scratch, folder) ||
			paths.Contains(p.inputs.Top, folder) {
			continue
		}
		own := fmt.Sprint(scratchParent, "/", i)
		if err := os.MkdirAll(filepath.Join(p.Dir, own), 0o755); err != nil {
			return err
		}
		p.scratch = append(p.scratch, folder)
		p.Replaced = append(p.Replaced, keeper.Bind{Source: own, Target: folder, Writable: true})
	}
	return nil
}

// restoreNeeded brings back, read-only, what the environment names inside a scratch folder, such as a home or a
// toolchain. It reports whether that includes a folder.
func (p *wallPlan) restoreNeeded() (folders bool) {
	var needed []string
	for _, path := range slices.Concat(systemPaths, pathsIn(p.inputs.Env), p.inputs.Revealed) {
		if parent := filepath.Dir(path); filepath.Base(path) == "bin" && p.inScratch(parent) {
			path = parent // programs look for their libraries next door
		}
		needed = append(needed, path, p.resolve(path))
	}
	slices.Sort(needed)
	var restored []string
	for _, path := range needed {
		covers := func(dir string) bool { return paths.Contains(dir, path) }
		if !p.inScratch(path) || slices.Contains(p.scratch, path) || covers(p.inputs.Top) ||
			slices.ContainsFunc(restored, covers) {
			continue
		}
		if info := p.stat(p.resolve(path)); info != nil && (info.IsDir() || info.Mode().IsRegular()) {
			restored, folders = append(restored, path), folders || info.IsDir()
			p.Replaced = append(p.Replaced, keeper.Bind{Source: path, Target: path})
		}
	}
	return folders
}

// letThrough binds each granted socket, and each of the program's own paths, at its real path and, if a
// scratch folder has taken the link that led there, at the path by which it was granted.
func (p *wallPlan) letThrough() {
	for _, name := range slices.Concat(p.inputs.ExposedSockets(), p.inputs.Own) {
		real := paths.Real(name)
		if p.stat(real) == nil {
			continue
		}
		p.Through = append(p.Through, keeper.Bind{Source: real, Target: real, Writable: true})
		if name != real && p.inScratch(name) {
			p.Through = append(p.Through, keeper.Bind{Source: name, Target: name, Writable: true})
		}
	}
}

func (p *wallPlan) isThrough(path string) bool {
	return slices.ContainsFunc(p.Through, func(bind keeper.Bind) bool {
		return paths.Contains(bind.Target, p.resolve(path))
	})
}

func (p *wallPlan) inScratch(path string) bool {
	return slices.ContainsFunc(p.scratch, func(folder string) bool {
		return path != folder && paths.Contains(folder, path)
	})
}

func pathsIn(env []string) (paths []string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		for _, path := range filepath.SplitList(value) {
			if filepath.IsAbs(path) && name != "XDG_RUNTIME_DIR" {
				paths = append(paths, filepath.Clean(path))
			}
		}
	}
	return paths
}

func (p *wallPlan) credentials() []string {
	return slices.DeleteFunc(p.inputs.HiddenCredentials(), p.isRevealed)
}

func (p *wallPlan) isRevealed(path string) bool {
	return slices.Contains(p.inputs.Revealed, path)
}

// hide covers a file or folder, unless the project lies in it.
func (p *wallPlan) hide(path string) {
	path = p.resolve(path)
	info := p.stat(path)
	isHidden := slices.ContainsFunc(p.Hidden, func(cover keeper.Bind) bool {
		return paths.Contains(cover.Target, path)
	})
	if info == nil || isHidden || paths.Contains(path, p.inputs.Root) ||
		info.Mode()&(fs.ModeSymlink|fs.ModeDevice) != 0 {
		return // a history that links to /dev/null is a common one
	}
	cover := keeper.Bind{Source: emptyFile, Target: path, Optional: true}
	if info.IsDir() {
		cover.Source = emptyFolder
	}
	p.Hidden = append(p.Hidden, cover)
}

// hideSockets covers the Unix sockets that are being listened on now.
func (p *wallPlan) hideSockets() {
	table, _ := os.ReadFile("/proc/net/unix")
	seen := map[string]bool{}
	for row := range strings.Lines(string(table)) {
		if _, path, named := strings.Cut(strings.TrimSuffix(row, "\n"), " /"); named && !seen[path] {
			seen[path] = true
			if path = filepath.Join("/", path); (!p.inScratch(path) || p.isRestored(path)) && !p.isThrough(path) {
				p.hide(path)
			}
		}
	}
}

func (p *wallPlan) isRestored(path string) bool {
	return slices.ContainsFunc(p.Replaced, func(bind keeper.Bind) bool {
		return !bind.Writable && paths.Contains(bind.Target, path)
	})
}

// scrubRegistrySettings leaves a command without the network the settings of its package managers, but not their
// tokens.
func (p *wallPlan) scrubRegistrySettings() error {
	for i, path := range shadow.RegistrySettings(p.inputs.Env) {
		if p.inputs.Network || p.stat(path) == nil || p.isRevealed(path) {
			continue
		}
		text, _ := os.ReadFile(path) // what the server can't read, a command can't either
		scrubbed, secrets := shadow.Scrub(string(text))
		if len(secrets) == 0 {
			continue
		}
		standIn := fmt.Sprint("registry", i)
		if err := os.WriteFile(filepath.Join(p.Dir, standIn), []byte(scrubbed), 0o600); err != nil {
			return err
		}
		p.Hidden = append(p.Hidden, keeper.Bind{Source: standIn, Target: p.resolve(path), Optional: true})
	}
	return nil
}
