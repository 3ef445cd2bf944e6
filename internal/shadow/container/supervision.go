package container

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tenon/internal/runner"
)

// stopTime is how long a container may go without answering once its command is to be stopped.
const stopTime = 3 * time.Second

// supervision follows one command in a container, and leaves no process behind. It polls the limits, since a
// rootless engine often can't enforce any.
type supervision struct {
	*instance
	limits runner.Limits
	before runner.Usage

	exit            runner.Exit
	exited, stopped bool
}

func (s *supervision) run(ctx context.Context) error {
	for rest := pollInterval; !s.exited && !s.stopped && s.exit.Limit == ""; {
		select {
		case reply := <-s.stdout.replies:
			s.noteExit(reply)
		case <-s.ended:
			return s.failure
		case <-ctx.Done():
			s.stopped = true
		case <-time.After(rest):
			began := time.Now()
			if _, err := s.poll(ctx); err != nil {
				return err
			}
			rest = min(max(pollInterval, 10*time.Since(began)), 2*time.Second)
		}
	}
	if err := s.endProcesses(ctx); err != nil {
		return err
	}
	s.order("finish")
	for _, output := range []*stream{s.stdout, s.stderr} {
		if _, err := s.await(context.Background(), output, "finished"); err != nil {
			return err
		}
	}
	return nil
}

func (s *supervision) noteExit(reply []string) {
	if numbers, matches := parseReply(reply, "exit"); matches {
		s.exit.Code, s.exited = int(numbers[0]), true
		s.order("end") // the first process takes the orders again
	}
}

// poll compares the command's use with its limits, and counts its processes.
func (s *supervision) poll(ctx context.Context) (processes int, err error) {
	s.order("usage")
	for deadline, stop := time.After(replyTime), ctx.Done(); ; {
		select {
		case reply := <-s.stdout.replies:
			numbers, matches := parseReply(reply, "usage")
			if s.noteExit(reply); !matches {
				continue
			}
			used := s.usageIn(numbers)
			used.CPU, used.Written = used.CPU-s.before.CPU, used.Written-s.before.Written
			s.exit.Limit = cmp.Or(s.exit.Limit, s.limits.ExceededBy(used))
			return used.Processes, nil
		case <-s.ended:
			return 0, s.failure
		case <-stop:
			deadline, stop = time.After(stopTime), nil
		case <-deadline:
			return 0, errors.New("the container has stopped answering")
		}
	}
}

// endProcesses gives what is left a moment to end by itself, unless the command is being stopped, and then ends it.
func (s *supervision) endProcesses(ctx context.Context) error {
	const interval = 20 * time.Millisecond
	byItself := !s.stopped && s.exit.Limit == ""
	politeAt, polite := time.Now(), true
	if byItself {
		politeAt = politeAt.Add(lingerTime)
	}
	for {
		switch since := time.Since(politeAt); {
		case since > replyTime:
			return errors.New("its processes can't be ended")
		case since >= 0 && polite:
			s.order("signal TERM")
			s.exit.Orphans, polite = byItself, false
		case since > graceTime:
			s.order("signal KILL")
		}
		exited := s.exited
		if processes, err := s.poll(ctx); err != nil || processes == 0 && exited {
			return err
		}
		time.Sleep(interval)
	}
}
