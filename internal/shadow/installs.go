package shadow

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tenon/internal/paths"
	"tenon/internal/shadow/installed"
)

// layerDir is where a changeset's installs and downloads are stored. Unlike its shadows, they outlast the server.
func (s *Shadows) layerDir(changesetID string) string {
	return filepath.Join(paths.Real(s.stateDir), "installed", changesetID)
}

func (s *Shadows) layerOf(changesetID string) installed.Layer {
	if changesetID == "" {
		return installed.Layer{}
	}
	s.layers.Lock()
	defer s.layers.Unlock()
	return installed.Load(s.layerDir(changesetID))
}

func (s *Shadows) editLayer(changesetID string, change func(*installed.Editor) error) error {
	s.layers.Lock()
	defer s.layers.Unlock()
	return installed.Edit(s.layerDir(changesetID), change)
}

func (s *Shadows) removeLayer(changesetID string) {
	if changesetID == "" {
		return
	}
	s.layers.Lock()
	defer s.layers.Unlock()
	s.store.Discard(s.layerDir(changesetID))
}

// pruneLayers removes the layers that nobody has changed for a month, as after a crash between an apply and its
// Release. If a changeset does need one, its installs run again.
func (s *Shadows) pruneLayers() {
	const month = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(s.layerDir("")) // there is no folder until the first install
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > month {
			s.removeLayer(entry.Name())
		}
	}
}

// Installed lists the names under which a changeset's installs were saved, oldest first.
func (s *Shadows) Installed(changesetID string) []string {
	return s.layerOf(changesetID).Names
}

// DropInstalls takes a changeset's installs out of its shadows, as when the real tree has them. The downloads stay.
func (s *Shadows) DropInstalls(changesetID string) error {
	if s.Installed(changesetID) == nil {
		return nil
	}
	return s.editLayer(changesetID, (*installed.Editor).DropInstalls)
}

// SaveInstall gives the output of the lease's last run, which had IsInstall set, to all of the changeset's shadows.
// It saves nothing if the shadow held other output, which the install may have relied on. Run the install in
// the clean shadow then.
func (l *Lease) SaveInstall(name string) (saved bool, err error) {
	owner := l.owner()
	if l.last == nil || !l.last.installsAlone || owner == "" {
		return false, nil
	}
	l.last.installsAlone = false
	defer l.shadows.pruneLayers()
	defer l.dropOutput()
	err = l.shadows.editLayer(owner, func(layer *installed.Editor) error {
		if err := layer.AddInstall(name); err != nil {
			return err
		}
		return l.Shadow.SaveOutput(layer)
	})
	if err != nil {
		return false, fmt.Errorf("saving what %s installed: %w", name, err)
	}
	return true, nil
}

// holdsOutput reports whether commands have left anything in the project or the temp folders.
func (l *Lease) holdsOutput() bool {
	for leftover := range l.Shadow.Leftovers(time.Time{}) {
		if !leftover.InCache {
			return true
		}
	}
	return false
}

// shareDownloads gives the changeset's other shadows what a run that could download has put in the caches.
func (r *leasedRun) shareDownloads() {
	owner := r.lease.owner()
	if owner == "" || !r.inputs.Network && !r.inputs.IsInstall || r.inputs.MayEditCaches || r.shared {
		return
	}
	r.shared = true
	downloads := slices.DeleteFunc(slices.Collect(r.lease.Shadow.Leftovers(r.inputs.Began)), func(leftover Leftover) bool {
		return !leftover.InCache
	})
	if len(downloads) == 0 {
		return
	}
	err := r.lease.shadows.editLayer(owner, func(layer *installed.Editor) error {
		for _, download := range downloads {
			if err := layer.AddDownload(download.Name, download.File); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		r.lease.shadows.log.Warn("sharing a command's downloads", "error", err)
	}
}
