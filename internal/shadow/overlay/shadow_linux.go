package overlay

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"tenon/internal/paths"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/folders"
	"tenon/internal/shadow/installed"
	"tenon/internal/shadow/overlay/keeper"
	"tenon/internal/shadow/overlay/layers"
)

// idleTime is how long a keeper waits for another command.
const idleTime = time.Minute

// overlay is one changeset's shadow. Its files outlast its keeper, which comes and goes.
type overlay struct {
	dir string

	mu      sync.Mutex    // guards the fields below
	stack   *layers.Stack // made by the first Prepare
	keeper  *keeper.Keeper
	caches  cachePlan // the keeper's
	keepers int       // how many there have been
	runs    int       // prepared and not finished
	expiry  *time.Timer
	scratch []keeper.Bind // the temp folders of the last command
	// mountPoints holds the paths at which any command has had a mount. Those in a temp folder had to be made there.
	mountPoints map[string]bool
	broken      error // why output could not be dropped
}

// Open makes an overlay shadow that keeps its layers in dir.
func (Backend) Open(_ *shadow.Layout, dir string) (shadow.Shadow, error) {
	return &overlay{dir: paths.Real(dir), mountPoints: map[string]bool{}}, nil
}

func (o *overlay) Prepare(ctx context.Context, inputs *shadow.RunInputs) (_ shadow.Run, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if mount := mountInside(inputs.Top); mount != "" { // an older keeper wouldn't see it, and would show what it covers
		return nil, fmt.Errorf("a file system has been mounted at %s; run the command again to use a copy", mount)
	}
	if o.broken != nil {
		return nil, o.broken
	}
	if o.stack == nil {
		stack, err := layers.New(inputs.Layout, o.dir)
		if err := errors.Join(err, makeMountSources(o.dir)); err != nil {
			return nil, err
		}
		o.stack = stack
	}
	if err := o.ensureKeeper(inputs); err != nil {
		return nil, err
	}
	r := &run{overlay: o, inputs: inputs, keeper: o.keeper}
	if r.mount, err = o.stack.Prepare(ctx, inputs); err != nil {
		return nil, err
	}
	if r.walls, err = planWalls(o.dir, inputs, r.mount, o.caches.paths); err != nil {
		return nil, err
	}
	o.runs++
	for _, target := range r.walls.Targets() {
		o.mountPoints[target] = true
	}
	o.scratch = slices.DeleteFunc(slices.Clone(r.walls.Replaced), func(bind keeper.Bind) bool { return !bind.Writable })
	r.places = shadow.Places{Top: inputs.Top}
	if i := slices.IndexFunc(o.scratch, func(bind keeper.Bind) bool { return bind.Target != "/run" }); i >= 0 {
		r.places.Temp, r.places.RealTemp = o.scratch[i].Target, filepath.Join(o.dir, o.scratch[i].Source)
	}
	return r, nil
}

// ensureKeeper starts a keeper, or replaces one whose mounts are out of date unless a job still needs it.
func (o *overlay) ensureKeeper(inputs *shadow.RunInputs) error {
	caches := planCaches(o.dir, inputs)
	if o.keeper != nil && (o.runs > 0 || reflect.DeepEqual(caches, o.caches)) {
		return nil
	}
	o.endKeeper()
	o.keepers++
	setup, err := caches.setup(o.dir, o.keepers)
	if err != nil {
		return err
	}
	o.caches = caches
	o.keeper, err = keeper.Start(setup)
	return err
}

func (o *overlay) endKeeper() {
	if o.keeper != nil {
		o.keeper.Close()
		o.keeper = nil
	}
}

// rest ends the keeper unless a command is using it.
func (o *overlay) rest() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.runs == 0 {
		o.endKeeper()
	}
}

// Used reports whether commands have left output or changed a cache.
func (o *overlay) Used() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stack == nil {
		return false
	}
	for _, cache := range o.caches.paths {
		if !folders.IsEmpty(filepath.Join(o.dir, cacheLayer(cache))) {
			return true
		}
	}
	return o.stack.Used()
}

func (o *overlay) Leftovers(since time.Time) iter.Seq[shadow.Leftover] {
	o.mu.Lock()
	defer o.mu.Unlock()
	var dirs []shadow.Leftover
	if o.stack != nil {
		dirs = o.stack.OutputFolders()
	}
	for _, bind := range o.scratch {
		dirs = append(dirs, shadow.Leftover{Name: bind.Target, File: filepath.Join(o.dir, bind.Source)})
	}
	for _, cache := range o.caches.paths {
		if !shadow.IsHarmless(filepath.Base(cache)) {
			dirs = append(dirs,
				shadow.Leftover{Name: cache, File: filepath.Join(o.dir, cacheLayer(cache)), InCache: true})
		}
	}
	mountPoints := maps.Clone(o.mountPoints)
	return func(yield func(shadow.Leftover) bool) {
		unlessMountPoint := func(leftover shadow.Leftover) bool { return mountPoints[leftover.Name] || yield(leftover) }
		for _, dir := range dirs {
			if !shadow.LeftoversIn(dir, since, unlessMountPoint) {
				return
			}
		}
	}
}

func (o *overlay) SaveOutput(layer *installed.Editor) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stack.SaveOutput(layer)
}

// DropOutput does nothing while a job may still need the output.
func (o *overlay) DropOutput() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.runs > 0 || o.stack == nil {
		return
	}
	o.broken = o.stack.DropOutput()
	for _, bind := range o.scratch {
		folders.Clear(filepath.Join(o.dir, bind.Source))
	}
}

func (o *overlay) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.expiry != nil {
		o.expiry.Stop()
	}
	o.endKeeper()
	if o.stack != nil {
		o.stack.Close()
	}
	return nil
}

type run struct {
	overlay *overlay
	inputs  *shadow.RunInputs
	keeper  *keeper.Keeper
	mount   *layers.Mount
	walls   keeper.Walls
	places  shadow.Places
	started bool
}

func (r *run) Places() shadow.Places { return r.places }

func (r *run) Start(ctx context.Context, command runner.Command) (*runner.Process, error) {
	process, err := r.keeper.Run(ctx, command, r.walls, r.inputs.Ports)
	r.started = err == nil
	return process, err
}

func (r *run) Finish(ctx context.Context) (shadow.Outcome, error) {
	o := r.overlay
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.runs--; o.runs == 0 && !r.started {
		o.endKeeper() // it may have died
	}
	if o.expiry == nil {
		o.expiry = time.AfterFunc(idleTime, o.rest)
	}
	o.expiry.Reset(idleTime)
	outcome, err := o.stack.Finish(ctx, r.inputs, r.mount)
	outcome.Offline = !r.inputs.Network
	return outcome, err
}
