package container

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"sync"

	"tenon/internal/fault"
	"tenon/internal/shadow"
	"tenon/internal/shadow/copyshadow"
)

var imageName = regexp.MustCompile(`^[A-Za-z0-9][\w.:/@+-]*$`)

// chooser finds the backend for each client's engine and image.
type chooser struct {
	copy shadow.Backend

	mu       sync.Mutex // guards the fields below
	backends map[backendKey]*backend
	accepted map[string]bool // the images from a devcontainer.json that the person has agreed to
}

// backendKey has what decides which engine's server a client reaches.
type backendKey struct{ program, server, image string }

// New returns the source of container shadows, whose copies ask makeRoom before they take more disk space.
func New(makeRoom func(bytes int64) bool) shadow.Containers {
	return &chooser{copy: copyshadow.ForMounting(makeRoom), backends: map[backendKey]*backend{},
		accepted: map[string]bool{}}
}

func (c *chooser) Choose(ctx context.Context, layout *shadow.Layout, wanted shadow.Preference) shadow.Choice {
	b, err := c.find(ctx, layout, wanted)
	if err != nil {
		return shadow.Choice{Backend: &backend{}, Reason: err.Error(), Refusal: err}
	}
	return shadow.Choice{Backend: b, Reason: fmt.Sprintf("Commands run in %s, with %s.", b.image, b.engine.program)}
}

func (c *chooser) Reconsider() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.backends {
		b.checked.Store(false)
	}
}

func (c *chooser) find(ctx context.Context, layout *shadow.Layout, wanted shadow.Preference) (*backend, error) {
	engine, err := findEngine(wanted.Engine, wanted.Environ, layout.Top)
	if err != nil {
		return nil, err
	}
	image, err := c.imageFor(ctx, layout, wanted)
	if err != nil {
		return nil, err
	}
	key := backendKey{program: engine.program, image: image}
	for _, name := range []string{"DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION"} {
		key.server += wanted.Environ.Get(name) + "\n"
	}
	c.mu.Lock()
	b := c.backends[key]
	c.mu.Unlock()
	if b != nil && b.checked.Load() {
		return b, nil
	}
	if err := engine.connect(ctx); err != nil {
		return nil, err
	}
	if err := ensureImage(ctx, engine, image, wanted); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.backends[key] == nil {
		c.backends[key] = &backend{copy: c.copy, engine: engine, image: image}
	}
	c.backends[key].checked.Store(true)
	return c.backends[key], nil
}

// imageFor is shell.container.image, or else the image of the project's dev container if the person agrees to it.
func (c *chooser) imageFor(ctx context.Context, layout *shadow.Layout, wanted shadow.Preference) (string, error) {
	if wanted.Image != "" && !imageName.MatchString(wanted.Image) {
		return "", fault.Errorf(fault.InvalidArgument, "shell.container.image is %q, which is no name of an image.",
			wanted.Image)
	} else if wanted.Image != "" {
		return wanted.Image, nil
	}
	const unset = "The container shadow needs an image. Name one in shell.container.image"
	image, err := devContainerImage(layout.Root, layout.Top)
	if err != nil {
		return "", fault.Errorf(fault.Failed, "%s, since %w.", unset, err)
	} else if image == "" {
		return "", fault.Errorf(fault.Failed, "%s.", unset)
	}
	c.mu.Lock()
	accepted := c.accepted[image]
	c.mu.Unlock()
	question := fmt.Sprintf("Run commands in %s, the image that this project's devcontainer.json names?", image)
	if !accepted && !wanted.Agrees(ctx, "container image "+image, question) {
		return "", fault.Errorf(fault.Denied, "%s, such as %q from devcontainer.json.", unset, image)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.accepted[image] = true
	return image, nil
}

func ensureImage(ctx context.Context, engine *engine, image string, wanted shadow.Preference) error {
	if engine.hasImage(ctx, image) {
		return nil
	}
	pull := filepath.Base(engine.program) + " pull " + image
	if !wanted.Agrees(ctx, pull, fmt.Sprintf("The image %s is not on this machine. Download it?", image)) {
		return fault.Errorf(fault.Denied, "The image %s is not on this machine, and was not downloaded. "+
			"Run `%s`, or name another in shell.container.image.", image, pull)
	}
	if _, err := engine.call(ctx, "pull", image); err != nil {
		return fault.Errorf(fault.Failed, "The image %s could not be downloaded. Check shell.container.image: %w", image, err)
	}
	return nil
}
