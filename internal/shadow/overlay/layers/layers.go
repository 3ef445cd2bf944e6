//go:build linux

// Package layers keeps the folders that an overlay lays over a project. From the top down they are:
//
//	upper    what the foreground command writes, and between commands only the output that stays
//	stage    buffers and hunks, and copies of files whose real time would let a build go stale
//	frozen   earlier uppers, newest first, which stopped changing so that a job could share them
//	installs the changeset's, which all of its shadows share
//	mask     whiteouts over private files, and over what the installs removed
//
// Paths inside a layer are relative to the project's top.
package layers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"tenon/internal/shadow"
	"tenon/internal/shadow/folders"
	"tenon/workspace"
)

// maxFrozen keeps a mount within the kernel's 500 layers.
const maxFrozen = 480

// Stack is the layers of one shadow. Its methods are called as those of a shadow.Shadow are.
type Stack struct {
	layout *shadow.Layout
	dir    string
	names  int

	upper       string
	gitUpper    string // for the git folder outside the top, if there is one
	frozen      []string
	stage, mask *serverLayer
	times       *timekeeper
	prepared    time.Time // when the last Prepare began

	removals sync.WaitGroup
}

// Mount is the layers of one command, by their names in the stack's folder or by absolute paths.
type Mount struct {
	Lower       []string
	Upper, Work string
	// GitUpper and GitWork are for the git folder outside the top, if there is one.
	GitLower          []string
	GitUpper, GitWork string

	scratch []string // to remove afterwards
}

// New makes an empty stack in the folder dir.
func New(layout *shadow.Layout, dir string) (*Stack, error) {
	s := &Stack{layout: layout, dir: dir, times: newTimekeeper()}
	var stage, mask string
	err := s.makeFolders(&s.upper, &s.gitUpper, &stage, &mask)
	s.stage, s.mask = newServerLayer(dir, stage, layout.Top), newServerLayer(dir, mask, layout.Top)
	return s, err
}

// makeFolders gives each name a new folder. Any may become the root of a mount, so each has the top's mode.
func (s *Stack) makeFolders(names ...*string) error {
	for _, name := range names {
		s.names++
		*name = strconv.FormatInt(int64(s.names), 36) + "l"
		if err := makeFolderLike(s.path(*name), s.layout.Top); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stack) path(layer string) string {
	if filepath.IsAbs(layer) {
		return layer
	}
	return filepath.Join(s.dir, layer)
}

// Prepare brings the layers into line with a run's inputs.
func (s *Stack) Prepare(ctx context.Context, inputs *shadow.RunInputs) (*Mount, error) {
	began := time.Now()
	rebuilt, err := s.dropOutdated(ctx, inputs)
	if err != nil {
		return nil, err
	}
	wanted := s.times.plan(inputs, rebuilt || builtSince(inputs, s.prepared))
	s.prepared = began
	changed, err := s.stage.update(wanted)
	if err != nil {
		return nil, err
	}
	if _, err := s.mask.update(whiteouts(inputs)); err != nil {
		return nil, err
	}
	if inputs.Mode == shadow.Job || slices.ContainsFunc(changed, func(name string) bool {
		return covers(s.path(s.upper), name)
	}) {
		if err := s.freeze(); err != nil {
			return nil, err
		}
	}
	s.times.settle()
	return s.mount(inputs)
}

func whiteouts(inputs *shadow.RunInputs) map[string]item {
	items := map[string]item{}
	for _, name := range inputs.Withheld {
		items[inputs.FromRoot(name)] = item{Content: workspace.Content{Type: workspace.Missing}}
	}
	for _, name := range inputs.Installed.Removed {
		items[name] = item{Content: workspace.Content{Type: workspace.Missing}}
	}
	return items
}

// freeze moves the upper layer below the stage and starts a new one.
func (s *Stack) freeze() error {
	if folders.IsEmpty(s.path(s.upper)) {
		return nil
	}
	if len(s.frozen) == maxFrozen {
		return fmt.Errorf(
			"this changeset's shadow has reached %d layers; apply or reject the changeset to get a new one",
			maxFrozen)
	}
	s.frozen = slices.Insert(s.frozen, 0, s.upper)
	return s.makeFolders(&s.upper)
}

func (s *Stack) mount(inputs *shadow.RunInputs) (*Mount, error) {
	m := &Mount{Upper: s.upper}
	stage, mask := s.stage.name, s.mask.name
	fresh := []*string{&m.Work}
	switch {
	case inputs.GitDir == "":
	case inputs.Mode == shadow.Capture:
		m.GitUpper, fresh = s.gitUpper, append(fresh, &m.GitWork)
	case inputs.Mode == shadow.Job: // it can't share a layer that later commands write
		fresh = append(fresh, &m.GitUpper, &m.GitWork)
	default:
		m.GitLower, fresh = []string{s.gitUpper}, append(fresh, &m.GitUpper, &m.GitWork)
	}
	switch inputs.Mode {
	case shadow.Discard:
		m.Lower, fresh = []string{s.upper}, append(fresh, &m.Upper)
	case shadow.Job:
		fresh = append(fresh, &m.Upper, &stage, &mask)
	}
	if err := s.makeFolders(fresh...); err != nil {
		return nil, err
	}
	for _, name := range fresh {
		m.scratch = append(m.scratch, *name)
	}
	m.Lower = slices.Concat(m.Lower, []string{stage}, s.frozen)
	if installs := inputs.Installed.Files(); installs != "" {
		m.Lower = append(m.Lower, installs)
	}
	m.Lower = append(m.Lower, mask)
	if inputs.Mode == shadow.Job {
		return m, errors.Join(s.stage.linkInto(s.path(stage)), s.mask.linkInto(s.path(mask)))
	}
	return m, nil
}

// Finish collects what a command wrote through a mount, and leaves behind only the output that stays.
func (s *Stack) Finish(ctx context.Context, inputs *shadow.RunInputs, m *Mount) (shadow.Outcome, error) {
	defer s.removals.Go(func() {
		for _, name := range m.scratch {
			_ = folders.RemoveAll(s.path(name)) // what is left goes with the shadow
		}
	})
	c := &collector{inputs: inputs, upper: s.path(m.Upper)}
	for _, name := range m.Lower {
		c.lower = append(c.lower, s.path(name))
	}
	err := c.collect(ctx)
	if m.GitUpper != "" && holdsNewFile(s.path(m.GitUpper), inputs.Began) {
		c.outcome.InGit = append(c.outcome.InGit, inputs.GitDir)
	}
	if inputs.Mode != shadow.Capture {
		c.written = nil
	}
	s.times.ran(c.written)
	return c.outcome, err
}

// Close waits until the stack has stopped changing its folder.
func (s *Stack) Close() {
	s.removals.Wait()
}
