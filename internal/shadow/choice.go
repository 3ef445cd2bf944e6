package shadow

import (
	"context"
	"fmt"

	"tenon/internal/environ"
	"tenon/workspace"
)

// Preference is one client's settings for the kind of shadow.
type Preference struct {
	// Kind, Image and Engine are shell.shadow, shell.container.image and shell.container.engine.
	Kind, Image, Engine string
	// Environ is the client's environment, in which the engine runs.
	Environ environ.Env
	// Ask puts a question to the person, about a subject that an "always" is to cover. If it is nil, the answer is no.
	Ask func(ctx context.Context, subject, question string) bool
}

// Agrees reports whether the person says yes.
func (p Preference) Agrees(ctx context.Context, subject, question string) bool {
	return p.Ask != nil && p.Ask(ctx, subject, question)
}

// Containers finds the container shadow's backend for a client.
type Containers interface {
	Choose(ctx context.Context, layout *Layout, wanted Preference) Choice
	// Reconsider has the next Choose check the engine and the image again.
	Reconsider()
}

// Choice is the kind of shadow that commands get.
type Choice struct {
	Backend
	// Reason says why it is not the overlay, and what confines it.
	Reason string
	// Refusal is set if the kind that the person asks for doesn't work.
	Refusal error
}

// ChooseFor applies a client's settings. It tries each kind on the real workspace the first time that it matters.
func (s *Shadows) ChooseFor(ctx context.Context, wanted Preference) Choice {
	switch {
	case wanted.Kind == "container" && s.containers != nil:
		return s.containers.Choose(ctx, s.Layout(), wanted)
	case wanted.Kind == "copy":
		return s.copyBecause(ctx, `shell.shadow is "copy".`)
	}
	err := s.probe(ctx, s.overlay)
	if err == nil {
		return Choice{Backend: s.overlay}
	}
	choice := s.copyBecause(ctx, fmt.Sprintf("The overlay shadow can't work here: %v.", err))
	if wanted.Kind == "overlay" {
		choice.Refusal = workspace.Errorf(workspace.Failed,
			`%s Nothing was run, because shell.shadow is "overlay". Set it to "auto" to use a copy instead.`,
			choice.Reason)
	}
	return choice
}

// copyBecause prefers a copy whose sandbox passes its self-test, where there is such a sandbox.
func (s *Shadows) copyBecause(ctx context.Context, reason string) Choice {
	sandboxed, has := s.copy.(interface{ WithSeatbelt() Backend })
	if !has || sandboxed.WithSeatbelt() == nil {
		return Choice{Backend: s.copy, Reason: reason}
	}
	if err := s.probe(ctx, sandboxed.WithSeatbelt()); err != nil {
		return Choice{Backend: s.copy, Reason: fmt.Sprintf(
			"%s Seatbelt failed its self-test, so commands ask first: %v.",
			reason, err)}
	}
	return Choice{Backend: sandboxed.WithSeatbelt(),
		Reason: reason + " Seatbelt passed its self-test, and confines commands."}
}

func (s *Shadows) probe(ctx context.Context, backend Backend) error {
	s.probing.Lock()
	defer s.probing.Unlock()
	if err, probed := s.probed[backend]; probed {
		return err
	}
	const key = "probe"
	lease, err := s.store.Lease(key, func(dir string) (Shadow, error) { return backend.Open(s.Layout(), dir) })
	if err != nil {
		return err
	}
	defer s.store.Release(key)
	defer lease.Done()
	// One caller's cancel must not decide for all.
	s.probed[backend] = backend.Probe(context.WithoutCancel(ctx), s.Layout(), lease.Dir)
	return s.probed[backend]
}

// Reconsider has the next Choose try each kind again. Call it when a command couldn't start in one.
func (s *Shadows) Reconsider() {
	s.probing.Lock()
	defer s.probing.Unlock()
	if clear(s.probed); s.containers != nil {
		s.containers.Reconsider()
	}
}
