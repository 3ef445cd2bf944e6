package copyshadow

import (
	"context"
	"slices"

	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadow/sandbox"
)

// WithSeatbelt is the same backend under macOS's sandbox, or nil. It is to be used only if its Probe succeeds.
func (b backend) WithSeatbelt() shadow.Backend { return b.withSeatbelt }

func (b backend) Probe(ctx context.Context, _ *shadow.Layout, dir string) error {
	if b.seatbelt == "" {
		return nil
	}
	return b.seatbelt.SelfTest(ctx, dir)
}

// wrapInSeatbelt closes to a command the ports that other programs listen on, unless they are granted. While one of
// the shadow's own jobs runs, it goes by the list from before that started, so that the job can be reached.
func (r *run) wrapInSeatbelt(ctx context.Context, command *runner.Command) (err error) {
	program, err := runner.LookPath(command.Args[0], command.Env)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.started == 0 {
		if r.othersPorts, err = sandbox.ListeningPorts(ctx); err != nil {
			return err
		}
	}
	r.started, r.counted = r.started+1, true
	network := sandbox.Network{Open: r.inputs.Network,
		Closed: slices.DeleteFunc(slices.Clone(r.othersPorts), func(port int) bool {
			return slices.Contains(r.inputs.Ports, port)
		})}
	command.Args = r.seatbelt.Wrap(r.rules(command.Env), network, append([]string{program}, command.Args[1:]...))
	return nil
}

func (r *run) leaveSeatbelt(outcome *shadow.Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counted {
		r.started--
		outcome.Offline = !r.inputs.Network
	}
}
