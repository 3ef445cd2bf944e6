package container

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"tenon/internal/runner"
)

//go:embed control.sh
var controlScript string

const (
	// replyTime is how long a container may take to start, or to answer, before it counts as stuck.
	replyTime = time.Minute
	// pollInterval is the least time between two measures of what a command uses.
	pollInterval = 200 * time.Millisecond
	// lingerTime and graceTime are as for any command: before SIGTERM for what it leaves running, and before SIGKILL.
	lingerTime = 250 * time.Millisecond
	graceTime  = 500 * time.Millisecond
	// clockTick is the unit of the times in /proc.
	clockTick = 10 * time.Millisecond
)

// instance is one running container. It runs one command at a time, through its first process and with no call to
// the engine, which would take longer than most commands do.
type instance struct {
	engine         *engine
	name           string
	orders         *os.File
	stdout, stderr *stream
	pageBytes      int64
	kill           context.CancelFunc // ends the engine's client
	ended          chan struct{}
	failure        error // set before ended closes
}

// startInstance runs a container with the given options of the engine's run command.
func (e *engine) startInstance(ctx context.Context, image string, options []string) (*instance, error) {
	input, orders, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	marker := "\x1etenon-" + rand.Text() + " "
	c := &instance{engine: e, name: "tenon-" + strings.ToLower(rand.Text()[:12]), orders: orders,
		ended: make(chan struct{})}
	c.stdout, c.stderr = newStream(marker), newStream(marker)
	args := slices.Concat([]string{e.program, "run", "--name", c.name}, e.runOptions(), options,
		[]string{image, "-c", controlScript, "tenon", marker})
	life, kill := context.WithCancel(context.Background())
	c.kill = kill
	go func() {
		defer close(c.ended)
		defer input.Close()
		exit, err := runner.Run(life, runner.Command{Args: args, Dir: "/", Env: e.env, Stdin: input, Stdout: c.stdout,
			Stderr: c.stderr})
		c.failure = cmp.Or(err, fmt.Errorf("the container ended with status %d: %s", exit.Code, c.stderr.unclaimed()))
	}()
	ready, err := c.await(ctx, c.stdout, "ready")
	if err != nil {
		c.stop()
		return nil, fmt.Errorf("starting a container of %s, which must have /bin/sh: %w", image, err)
	}
	c.pageBytes = ready[0] << 10
	return c, nil
}

func (c *instance) hasEnded() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// stop ends the container, which the engine then removes.
func (c *instance) stop() {
	const patience = 5 * time.Second
	_ = c.orders.Close() // fails only the second time
	select {
	case <-c.ended:
	case <-time.After(patience):
		_, _ = c.engine.call(context.Background(), "kill", c.name) // what is left is removed when the next server starts
		c.kill()
		<-c.ended
	}
	c.kill()
}

func (c *instance) order(line string) {
	_ = c.orders.SetWriteDeadline(time.Now().Add(replyTime))
	_, _ = io.WriteString(c.orders, line+"\n") // a container that has ended shows in the wait for its reply
}

// await returns the numbers in the next reply of a kind, and passes over others.
func (c *instance) await(ctx context.Context, from *stream, kind string) ([4]int64, error) {
	for deadline := time.After(replyTime); ; {
		select {
		case reply := <-from.replies:
			if numbers, matches := parseReply(reply, kind); matches {
				return numbers, nil
			}
		case <-c.ended:
			return [4]int64{}, c.failure
		case <-ctx.Done():
			return [4]int64{}, ctx.Err()
		case <-deadline:
			return [4]int64{}, errors.New("the container has stopped answering")
		}
	}
}

func parseReply(reply []string, kind string) (numbers [4]int64, matches bool) {
	if len(reply) == 0 || reply[0] != kind {
		return numbers, false
	}
	for i, word := range reply[1:min(len(reply), len(numbers)+1)] {
		numbers[i], _ = strconv.ParseInt(word, 10, 64)
	}
	return numbers, true
}

// usageIn reads a reply to "usage".
func (c *instance) usageIn(numbers [4]int64) runner.Usage {
	return runner.Usage{
		Processes: int(numbers[0]), Memory: numbers[1] * c.pageBytes, CPU: time.Duration(numbers[2]) * clockTick,
		Written: numbers[3],
	}
}

func (c *instance) measure() (runner.Usage, error) {
	c.order("usage")
	numbers, err := c.await(context.Background(), c.stdout, "usage")
	return c.usageIn(numbers), err
}

// start starts a command, whose Env is only what to add to the image's. ended is called when it has.
func (c *instance) start(ctx context.Context, command runner.Command, ended func()) (*runner.Process, error) {
	before, err := c.measure()
	if err != nil {
		return nil, err
	}
	words := slices.Concat([]string{command.Dir, strconv.Itoa(len(command.Env))}, command.Env, command.Args)
	for i, word := range words {
		words[i] = "'" + strings.NewReplacer(`'`, `'\''`, "\n", `'"$newline"'`).Replace(word) + "'"
	}
	c.stdout.sendTo(cmp.Or(command.Stdout, io.Discard))
	c.stderr.sendTo(cmp.Or(command.Stderr, io.Discard))
	c.order("run " + strings.Join(words, " "))
	return runner.Follow(ctx, command.Timeout, func(ctx context.Context) (exit runner.Exit, stopped bool, err error) {
		defer ended()
		defer c.stdout.sendTo(nil)
		defer c.stderr.sendTo(nil)
		s := &supervision{instance: c, limits: command.Limits, before: before}
		if err := s.run(ctx); err != nil {
			c.stop()
			if ctx.Err() == nil {
				return runner.Exit{Code: -1}, false, err
			}
			s.exit.Code, s.stopped = -1, true
		}
		return s.exit, s.stopped, nil
	}), nil
}
