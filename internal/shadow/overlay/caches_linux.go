package overlay

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tenon/internal/paths"
	"tenon/internal/shadow"
	"tenon/internal/shadow/installed"
	"tenon/internal/shadow/overlay/keeper"
)

// maxGraftSize is the size, as lstat gives it, of the largest folder to graft: each entry costs every command a mount.
const maxGraftSize = 32 << 10

// cachePlan is the toolchain caches that get an overlay.
type cachePlan struct {
	paths  []string
	grafts []keeper.Graft
	// listed holds the modification time of each grafted folder, since a graft doesn't follow its changes.
	listed []time.Time
	// downloads lie between each cache and the shadow's own writes to it.
	downloads installed.Layer
}

func planCaches(dir string, inputs *shadow.RunInputs) cachePlan {
	plan := cachePlan{downloads: inputs.Installed.WithoutInstalls()}
	if plan.downloads.DownloadsEdition == 0 {
		plan.downloads = installed.Layer{} // so that a keeper outlasts its shadow's change of owner
	}
	var caches []string
	resolver := resolver{}
	for _, cache := range inputs.Caches() {
		caches = append(caches, resolver.resolve(cache))
	}
	slices.Sort(caches)
	for _, cache := range caches {
		// An overlay can't hold its own layers, and the project has one already.
		overlaps := func(other string) bool { return paths.Contains(cache, other) || paths.Contains(other, cache) }
		if !slices.ContainsFunc(slices.Concat([]string{dir, inputs.Top}, inputs.Own, plan.paths), overlaps) &&
			plan.makeRoomFor(cache, resolver) {
			plan.paths = append(plan.paths, cache)
		}
	}
	slices.SortFunc(plan.grafts, func(a, b keeper.Graft) int { return strings.Compare(a.Dir, b.Dir) })
	return plan
}

// makeRoomFor plans a mount point for a cache that doesn't exist, and reports whether the cache will have one.
func (p *cachePlan) makeRoomFor(cache string, resolver resolver) bool {
	existing := cache
	for resolver.stat(existing) == nil {
		existing = filepath.Dir(existing)
	}
	info := resolver.stat(existing)
	if existing == cache || !info.IsDir() {
		return info.IsDir()
	}
	if existing == "/" || info.Size() > maxGraftSize || slices.Contains(scratchFolders, existing) {
		return false
	}
	i := slices.IndexFunc(p.grafts, func(graft keeper.Graft) bool { return graft.Dir == existing })
	if i < 0 {
		i, p.grafts, p.listed = len(p.grafts), append(p.grafts, keeper.Graft{Dir: existing}), append(p.listed,
			info.ModTime())
	}
	p.grafts[i].New = append(p.grafts[i].New, cache)
	return true
}

// setup makes the caches' layers. The upper ones last, and each keeper needs work folders of its own.
func (p cachePlan) setup(dir string, keeperNumber int) (keeper.Setup, error) {
	setup := keeper.Setup{Dir: dir, Grafts: p.grafts}
	for _, cache := range p.paths {
		overlay := keeper.Overlay{Target: cache, Upper: cacheLayer(cache),
			Work: fmt.Sprint(cacheLayer(cache), "-work", keeperNumber)}
		if downloads := p.downloads.Downloads(cache); downloads != "" {
			overlay.Lower = []string{downloads}
		}
		for _, name := range []string{overlay.Upper, overlay.Work} {
			if err := os.MkdirAll(filepath.Join(dir, name), 0o755); err != nil {
				return setup, err
			}
		}
		setup.Caches = append(setup.Caches, overlay)
	}
	return setup, nil
}

func cacheLayer(cache string) string {
	return fmt.Sprintf("cache-%.6x", sha256.Sum256([]byte(cache)))
}
