package verdict

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Bounds on what is remembered. Forgetting costs a run, or a note that the model gets twice.
const (
	maxCells      = 128
	maxCellTests  = 300_000
	maxChangesets = 64
)

// Memory is the runs of one project, across its changesets and clients. The zero value is ready to use.
type Memory struct {
	mu         sync.Mutex // guards the fields below, and users and heard in each state
	cells      []*cell    // oldest first
	changesets map[string]*changesetState
}

type changesetState struct {
	busy  chan struct{} // full while the changeset is being judged
	users int
	// heard holds the failing tests and the verdicts that the model knows of.
	heard map[string]bool
	// formatted is the content that task.format last left. It belongs to whoever fills busy.
	formatted string
}

// state needs mu.
func (m *Memory) state(changesetID string) *changesetState {
	if state := m.changesets[changesetID]; state != nil {
		return state
	}
	if m.changesets == nil {
		m.changesets = map[string]*changesetState{}
	}
	if len(m.changesets) >= maxChangesets {
		maps.DeleteFunc(m.changesets, func(id string, state *changesetState) bool {
			return state.users == 0 && !slices.ContainsFunc(m.cells, func(c *cell) bool { return c.changesetID == id })
		})
	}
	m.changesets[changesetID] = &changesetState{busy: make(chan struct{}, 1), heard: map[string]bool{}}
	return m.changesets[changesetID]
}

// hold waits until nobody else is judging the changeset.
func (m *Memory) hold(ctx context.Context, changesetID string) (_ *changesetState, release func(), _ error) {
	m.mu.Lock()
	state := m.state(changesetID)
	state.users++
	m.mu.Unlock()
	leave := func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		state.users--
	}
	select {
	case state.busy <- struct{}{}:
		return state, func() { <-state.busy; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, nil, fmt.Errorf("waiting for another check of this changeset: %w", ctx.Err())
	}
}

// hear notes that a changeset's model has been told some things, and reports whether any was news to it.
func (m *Memory) hear(changesetID string, things ...string) (news bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	heard := m.state(changesetID).heard
	for _, thing := range things {
		news = news || !heard[thing]
		heard[thing] = true
	}
	return news
}

func (m *Memory) remember(c *cell) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cells = append(m.cells, c)
	tests := 0
	for i, kept := range slices.Backward(m.cells) {
		if tests += len(kept.report.Tests); len(m.cells)-i > maxCells || tests > maxCellTests && kept != c {
			m.cells = slices.Delete(m.cells, 0, i+1)
			return
		}
	}
}

// all lists the cells that fit, latest first.
func (m *Memory) all(fits func(*cell) bool) []*cell {
	m.mu.Lock()
	cells := slices.Clone(m.cells)
	m.mu.Unlock()
	slices.Reverse(cells)
	return slices.DeleteFunc(cells, func(c *cell) bool { return !fits(c) })
}

// latest is the last cell that fits, or nil.
func (m *Memory) latest(fits func(*cell) bool) *cell {
	if cells := m.all(fits); len(cells) > 0 {
		return cells[0]
	}
	return nil
}

// recordedAs is the cell of one of a changeset's checks, or nil.
func (m *Memory) recordedAs(changesetID, checkID string) *cell {
	return m.latest(func(c *cell) bool { return c.changesetID == changesetID && c.checkID == checkID })
}
