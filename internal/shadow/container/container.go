// Package container is the shadow that runs commands in the person's Docker or Podman. A container gets a copy of the
// repository at its real path, and nothing else of the machine.
//
// A shadow's commands share one container with no network. A command that has the network gets a second, and one
// that runs in a fork of the copy, as a job does, gets another that shares the first one's loopback.
package container

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tenon/internal/fault"
	"tenon/internal/paths"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow"
	"tenon/internal/shadow/copyshadow/relocate"
	"tenon/internal/shadow/folders"
)

// backend makes the shadows of one engine and image.
type backend struct {
	copy    shadow.Backend
	engine  *engine
	image   string
	checked atomic.Bool // the engine answers and has the image
}

func (*backend) Name() string { return "container" }

// Where is that of the overlay, which confines a command as well.
func (*backend) Where() policy.Where { return policy.Overlay }

func (*backend) Probe(context.Context, *shadow.Layout, string) error { return nil }

func (b *backend) Open(layout *shadow.Layout, dir string) (shadow.Shadow, error) {
	copied, err := b.copy.Open(layout, dir)
	if err != nil {
		return nil, err
	}
	dir = paths.Real(dir)
	// The project's shadows share their caches, as they would the real ones. Another image's builds may not suit.
	caches := filepath.Join(layout.Workspace.StateDir(), "container-caches",
		fmt.Sprintf("%.6x", sha256.Sum256([]byte(b.image))))
	return &containerShadow{
		Unmounted: copied.(copyshadow.Unmounted), backend: b, running: map[place]*running{},
		home: filepath.Join(dir, "home"), temp: filepath.Join(dir, "tmp"), caches: paths.Real(caches),
	}, nil
}

// containerShadow is one copy and its containers.
type containerShadow struct {
	copyshadow.Unmounted
	backend            *backend
	home, temp, caches string

	mu      sync.Mutex // guards the fields below
	running map[place]*running
	sockets []string // those that the containers have
	targets []string // the paths at which they have folders and sockets of their own
	filled  string   // says which downloads the home folder has
}

// place tells one of a shadow's containers from the others.
type place struct {
	tree   string
	online bool
}

type running struct {
	*instance
	busy atomic.Bool
}

func (s *containerShadow) Prepare(ctx context.Context, inputs *shadow.RunInputs) (shadow.Run, error) {
	if len(inputs.Own) > 0 {
		return nil, errNoPrograms
	}
	if err := s.prepareFolders(inputs); err != nil {
		return nil, fmt.Errorf("preparing the container's folders: %w", err)
	}
	inCopy, err := s.Unmounted.Prepare(ctx, inputs)
	if err != nil {
		return nil, err
	}
	return &run{Run: inCopy, shadow: s, inputs: inputs}, nil
}

var errNoPrograms = fault.Errorf(fault.Unsupported,
	`the container shadow can't give a program your terminal or your folders; set shell.shadow to "auto" for this`)

func (s *containerShadow) prepareFolders(inputs *shadow.RunInputs) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, dir := range []string{s.home, s.temp, s.caches} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	downloads := inputs.Installed.Downloads(homeInside)
	edition := fmt.Sprint(downloads, inputs.Installed.DownloadsEdition)
	if downloads == "" || edition == s.filled {
		return nil
	}
	s.filled = edition
	return fillHome(s.home, downloads)
}

// containerFor returns the container for a run, and starts it if need be.
func (s *containerShadow) containerFor(
	ctx context.Context, inputs *shadow.RunInputs, copies relocate.Moves,
) (*running, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	main, sockets := place{tree: s.Main()[0].To}, inputs.ExposedSockets()
	if first := s.running[main]; first != nil && first.hasEnded() || !slices.Equal(sockets, s.sockets) {
		s.stopIdle(func(place) bool { return true })
		s.sockets = sockets
	}
	wanted := place{tree: copies[0].To, online: inputs.Network}
	switch {
	case wanted.online:
		return s.ensure(ctx, wanted, copies, "host")
	case wanted == main:
		return s.ensure(ctx, main, copies, "none")
	}
	first, err := s.ensure(ctx, main, s.Main(), "none")
	if err != nil {
		return nil, err
	}
	return s.ensure(ctx, wanted, copies, "container:"+first.name)
}

func (s *containerShadow) ensure(
	ctx context.Context, at place, copies relocate.Moves, network string,
) (*running, error) {
	if known := s.running[at]; known != nil && !known.hasEnded() {
		return known, nil
	} else if known != nil {
		known.stop()
	}
	options := []string{
		"--network=" + network, mountOption(s.home, homeInside), mountOption(s.caches, cachesInside),
		mountOption(s.temp, tempInside),
	}
	for _, socket := range s.sockets {
		copies = append(slices.Clone(copies), relocate.Move{From: socket, To: paths.Real(socket)})
	}
	for _, mount := range copies {
		options = append(options, mountOption(mount.To, mount.From))
		if err := s.makeMountPoint(mount); err != nil {
			return nil, err
		}
	}
	started, err := s.backend.engine.startInstance(ctx, s.backend.image, options)
	if err != nil {
		return nil, err
	}
	s.running[at] = &running{instance: started}
	return s.running[at], nil
}

// makeMountPoint is for a project or a socket under /tmp. The engine would make the way there as root.
func (s *containerShadow) makeMountPoint(mount relocate.Move) error {
	name, inTemp := paths.Within(tempInside, mount.From)
	if !inTemp {
		return nil
	}
	s.targets = append(s.targets, mount.From)
	if info, err := os.Stat(mount.To); err == nil && !info.IsDir() {
		name = filepath.Dir(name)
	}
	temp, err := os.OpenRoot(s.temp)
	if err != nil {
		return err
	}
	defer temp.Close()
	return temp.MkdirAll(name, 0o755)
}

// stopIdle stops some of the containers that run no command. The first goes last, and only if no other is left,
// since the others use its network.
func (s *containerShadow) stopIdle(chosen func(place) bool) {
	main := place{tree: s.Main()[0].To}
	var stopping sync.WaitGroup
	for at, container := range s.running {
		if at != main && chosen(at) && !container.busy.Load() {
			delete(s.running, at)
			stopping.Go(container.stop)
		}
	}
	stopping.Wait()
	if first := s.running[main]; first != nil && chosen(main) && (len(s.running) == 1 || first.hasEnded()) {
		delete(s.running, main)
		first.stop()
	}
}

func (s *containerShadow) leadsToMount(name string) bool {
	return slices.ContainsFunc(s.targets, func(target string) bool { return paths.Contains(name, target) })
}

func (s *containerShadow) Leftovers(since time.Time) iter.Seq[shadow.Leftover] {
	return func(yield func(shadow.Leftover) bool) {
		for leftover := range s.Unmounted.Leftovers(since) {
			if !yield(leftover) {
				return
			}
		}
		inTemp := func(leftover shadow.Leftover) bool {
			s.mu.Lock()
			isMountPoint := s.leadsToMount(leftover.Name)
			s.mu.Unlock()
			return isMountPoint || yield(leftover)
		}
		_ = shadow.LeftoversIn(shadow.Leftover{Name: tempInside, File: s.temp}, since, inTemp) &&
			shadow.LeftoversIn(shadow.Leftover{Name: homeInside, File: s.home, InCache: true}, since, yield)
	}
}

func (s *containerShadow) DropOutput() {
	s.Unmounted.DropOutput()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, container := range s.running {
		if container.busy.Load() {
			return // a job may still need these
		}
	}
	folders.Clear(s.home)
	s.filled = ""
	s.clearTemp(tempInside)
}

// clearTemp spares the mount points, whose removal would take the mounts out of the containers.
func (s *containerShadow) clearTemp(dir string) {
	inTemp, _ := paths.Within(tempInside, dir)
	entries, _ := os.ReadDir(filepath.Join(s.temp, inTemp))
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); !s.leadsToMount(name) {
			_ = folders.RemoveAll(filepath.Join(s.temp, inTemp, entry.Name())) // what is left goes with the shadow
		} else if entry.IsDir() {
			s.clearTemp(name)
		}
	}
}

func (s *containerShadow) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, container := range s.running {
		container.busy.Store(false)
	}
	s.stopIdle(func(place) bool { return true })
	return s.Unmounted.Close()
}

// run is one command in one of a shadow's containers.
type run struct {
	shadow.Run
	shadow *containerShadow
	inputs *shadow.RunInputs
}

func (r *run) Places() shadow.Places {
	return shadow.Places{Top: r.inputs.Top, Temp: tempInside, RealTemp: r.shadow.temp}
}

func (r *run) Start(ctx context.Context, command runner.Command) (*runner.Process, error) {
	if command.Stdio != nil {
		return nil, errNoPrograms
	}
	copies := r.shadow.Folders(r.Run)
	if info, err := os.Stat(copies.Path(command.Dir)); err != nil || !info.IsDir() {
		return nil, errors.New("the command could not start: there is no folder " + command.Dir)
	}
	container, err := r.shadow.containerFor(ctx, r.inputs, copies)
	if err != nil {
		return nil, err
	}
	command.Env = environment(command.Env, r.inputs.Top)
	if strings.HasSuffix(command.Args[0], "/bash") { // the image has its own
		command.Args = append([]string{"bash"}, command.Args[1:]...)
	}
	container.busy.Store(true)
	process, err := container.start(ctx, command, func() { container.busy.Store(false) })
	if err != nil {
		container.stop()
		container.busy.Store(false)
	}
	return process, err
}

func (r *run) Finish(ctx context.Context) (shadow.Outcome, error) {
	outcome, err := r.Run.Finish(ctx)
	if outcome.Offline = !r.inputs.Network; outcome.Offline && len(r.inputs.Ports) > 0 {
		outcome.Notes = append(outcome.Notes, "No port can be exposed to the container shadow. To reach one, use network: true.")
	}
	r.shadow.mu.Lock()
	defer r.shadow.mu.Unlock()
	r.shadow.stopIdle(func(at place) bool { // whose fork the copy has given up
		_, err := os.Stat(at.tree)
		return err != nil
	})
	return outcome, err
}
