package copyshadow

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"

	"tenon/internal/shadow/copyshadow/mirror"
	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/workspace"
)

// site is one copy of the repository:
//
//	tree/NAME   the top level, under its own name
//	tree/*      links to what lies beside the top level
//	git         the git folder, if that lies elsewhere
type site struct {
	dir       string
	tree, git *mirror.Mirror // git may be nil
	moves     relocate.Moves // from the real folders to this site's
	bytes     int64
	total     *atomic.Int64 // of all the shadow's sites
}

// gitOverrides are the files that make git work in a copy: those under the top, and those of a git folder outside it.
type gitOverrides struct{ tree, git []workspace.Content }

// newSite makes an empty copy of the real repository or, if parent isn't nil, of another site.
func (s *copyShadow) newSite(parent *site) (_ *site, err error) {
	site := &site{dir: s.nextSiteDir(), total: &s.bytes}
	site.moves = relocate.Moves{{From: s.layout.Top, To: filepath.Join(site.dir, "tree", filepath.Base(s.layout.Top))}}
	if s.layout.GitDir != "" {
		site.moves = append(site.moves, relocate.Move{From: s.layout.GitDir, To: filepath.Join(site.dir, "git")})
	}
	options := mirror.Options{Exact: parent != nil, Watch: true, MakeRoom: s.makeRoom}
	var copies relocate.Moves
	for i, move := range site.moves {
		if parent != nil {
			move.From = parent.moves[i].To
		}
		copies = append(copies, move)
	}
	if !s.forMounting {
		options.Moves = copies
	}
	open := func(move relocate.Move) (*mirror.Mirror, error) {
		options.Source, options.Dir = move.From, move.To
		options.Skip = func(name string) bool {
			return parent == nil && s.isNeverCopied(filepath.Join(move.From, name))
		}
		return mirror.New(options)
	}
	if site.tree, err = open(copies[0]); err != nil {
		return nil, err
	}
	if s.layout.GitDir != "" {
		if site.git, err = open(copies[1]); err != nil {
			return nil, errors.Join(err, site.close())
		}
	}
	if s.confined {
		linkNeighbours(s.layout.Top, site.tree.Dir)
	}
	return site, nil
}

// linkNeighbours keeps a dependency at ../library within reach. Only Landlock can keep such links read-only.
func linkNeighbours(top, copied string) {
	const most = 1000
	parent, err := os.Open(filepath.Dir(top))
	if err != nil {
		return
	}
	defer parent.Close()
	names, _ := parent.Readdirnames(most)
	for _, name := range names {
		// The top's own name is taken, and a missing link only makes a build fail.
		_ = os.Symlink(filepath.Join(parent.Name(), name), filepath.Join(filepath.Dir(copied), name))
	}
}

func (s *site) update(ctx context.Context, view mirror.View, overrides *gitOverrides) error {
	defer s.measure()
	gitView := mirror.View{Withheld: func(string) bool { return false }, Generated: func(string) bool { return true }}
	if overrides != nil {
		view.Overrides, gitView.Overrides = append(view.Overrides, overrides.tree...), overrides.git
	}
	if err := s.tree.Update(ctx, view); err != nil || s.git == nil {
		return err
	}
	return s.git.Update(ctx, gitView)
}

func (s *site) measure() {
	bytes := s.tree.DiskUse()
	if s.git != nil {
		bytes += s.git.DiskUse()
	}
	s.total.Add(bytes - s.bytes)
	s.bytes = bytes
}

func (s *site) close() error {
	s.total.Add(-s.bytes)
	if s.git == nil {
		return s.tree.Close()
	}
	return errors.Join(s.tree.Close(), s.git.Close())
}
