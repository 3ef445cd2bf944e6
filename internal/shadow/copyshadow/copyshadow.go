// Package copyshadow is the shadow that needs nothing from the kernel: a private copy of the repository,
// brought up to date before each command. Landlock or Seatbelt confines commands to it, where there is one.
//
// A changeset's commands share one copy, which keeps their build output. A run whose writes must not last gets
// a fork, which is a copy of that copy.
package copyshadow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"tenon/internal/paths"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/folders"
	"tenon/internal/shadow/sandbox"
	"tenon/workspace"
)

type backend struct {
	// confined says that commands run in a sandbox: seatbelt if that is set, else Landlock.
	confined     bool
	seatbelt     sandbox.Seatbelt
	withSeatbelt shadow.Backend
	// forMounting makes shadows that are Unmounted.
	forMounting bool
	makeRoom    func(bytes int64) bool
}

// New returns the copy shadow, which asks makeRoom before it takes more disk space.
// TENON_LANDLOCK=off and TENON_WATCH=off make it work as it does with no sandbox and no watcher.
func New(makeRoom func(bytes int64) bool) shadow.Backend {
	b := &backend{confined: sandbox.Available() && os.Getenv("TENON_LANDLOCK") != "off", makeRoom: makeRoom}
	if seatbelt := sandbox.FindSeatbelt(); seatbelt != "" && !b.confined {
		b.withSeatbelt = &backend{confined: true, seatbelt: seatbelt, makeRoom: makeRoom}
	}
	return b
}

func (backend) Name() string { return "copy" }

func (b backend) Where() policy.Where {
	switch {
	case b.seatbelt != "": // which, unlike Landlock, also keeps a command off the network
		return policy.Overlay
	case b.confined:
		return policy.ConfinedCopy
	}
	return policy.UnconfinedCopy
}

func (b backend) Open(layout *shadow.Layout, dir string) (shadow.Shadow, error) {
	s := &copyShadow{backend: b, layout: layout, dir: paths.Real(dir), left: map[leftPath]time.Time{}}
	var err error
	if !b.forMounting {
		s.temp, err = folders.TempDir(dir)
	}
	if err == nil {
		s.main, err = s.newSite(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("making the copy shadow: %w", err)
	}
	return s, nil
}

// copyShadow is one changeset's copies.
type copyShadow struct {
	backend
	layout    *shadow.Layout
	dir, temp string
	runner    runner.Runner

	// These need no lock: only Prepare and the Finish of a run that isn't a job use them, and those take turns.
	main              *site
	sites             int
	withheld, exposed []string         // as of the last update
	files             *workspace.Files // as of the last update

	mu    sync.Mutex // guards the fields below
	spare *site      // an idle fork
	// left holds what commands have left in main, with the time at which the last to write each path began.
	left map[leftPath]time.Time
	// dropped holds what the next command is not to see.
	dropped []leftPath
	// started counts the commands under Seatbelt, and othersPorts were being listened on before the first.
	started     int
	othersPorts []int

	bytes atomic.Int64
}

func (s *copyShadow) Prepare(ctx context.Context, inputs *shadow.RunInputs) (shadow.Run, error) {
	holdsOutput := s.resetDropped()
	view, err := s.viewOf(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if err := s.main.update(ctx, view, s.gitOverrides()); err != nil {
		return nil, fmt.Errorf("updating the copy shadow: %w", err)
	}
	r := &run{copyShadow: s, inputs: inputs, site: s.main, leaks: s.main.tree.Leaks()}
	// Resetting main undoes a run too, but only to what the real tree has.
	if inputs.Mode == shadow.Job || inputs.Mode == shadow.Discard && holdsOutput {
		if r.site, err = s.takeFork(); err == nil {
			if err = r.site.update(ctx, viewOfFork(view), nil); err != nil {
				err = errors.Join(err, s.returnFork(r.site))
			}
		}
		if err != nil {
			return nil, fmt.Errorf("forking the copy shadow: %w", err)
		}
	}
	return r, nil
}

func (s *copyShadow) takeFork() (*site, error) {
	s.mu.Lock()
	fork := s.spare
	s.spare = nil
	s.mu.Unlock()
	if fork != nil {
		return fork, nil
	}
	return s.newSite(s.main)
}

// returnFork keeps one fork, so that the next verify or job costs only what has changed.
func (s *copyShadow) returnFork(fork *site) error {
	s.mu.Lock()
	fork, s.spare = s.spare, fork
	s.mu.Unlock()
	if fork == nil {
		return nil
	}
	return errors.Join(fork.close(), folders.RemoveAll(fork.dir))
}

func (s *copyShadow) nextSiteDir() string {
	s.sites++
	return filepath.Join(s.dir, strconv.Itoa(s.sites))
}

// DiskUse lets the store keep its cap without walking the copies.
func (s *copyShadow) DiskUse() int64 { return s.bytes.Load() }

func (s *copyShadow) Close() error {
	s.runner.Close()
	var errs []error
	for _, site := range slices.DeleteFunc([]*site{s.main, s.spare}, func(site *site) bool { return site == nil }) {
		errs = append(errs, site.close())
	}
	return errors.Join(errs...)
}
