package shelltools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tenon/internal/runner"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	maxRunningJobs = 32
	// keptOutputs is how many ended jobs and cut results can still be read.
	keptOutputs = 16
)

// job is a command in the background, or the output of one that has ended.
type job struct {
	id    string
	owner string // the changeset in whose shadow it runs, if any
	logs  streams
	stop  func()
	ended chan struct{} // closes once the fields below are set
	ran
	notes notes
}

func (j *job) isRunning() bool {
	select {
	case <-j.ended:
		return false
	default:
		return true
	}
}

// jobs is a shell's jobs, oldest first.
type jobs struct {
	mu    sync.Mutex // guards the fields below
	all   []*job
	count int
}

func (t *jobs) add(j *job) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count++
	j.id = fmt.Sprint("job-", t.count)
	if ended := slices.DeleteFunc(slices.Clone(t.all), (*job).isRunning); len(ended) >= keptOutputs {
		t.all = slices.DeleteFunc(t.all, func(other *job) bool { return other == ended[0] })
	}
	t.all = append(t.all, j)
	return j.id
}

// remember keeps a foreground command's output for paging.
func (t *jobs) remember(r ran) (id string) {
	j := &job{ran: r, stop: func() {}, ended: make(chan struct{})}
	close(j.ended)
	return t.add(j)
}

func (t *jobs) find(id string) *job {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.all, func(j *job) bool { return j.id == id }); i >= 0 {
		return t.all[i]
	}
	return nil
}

func (t *jobs) running() (ids []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, j := range t.all {
		if j.isRunning() {
			ids = append(ids, j.id)
		}
	}
	return ids
}

// stopAll ends the jobs in a changeset's shadow, and waits for them.
func (t *jobs) stopAll(ctx context.Context, changesetID string) {
	t.mu.Lock()
	owned := slices.DeleteFunc(slices.Clone(t.all), func(j *job) bool { return j.owner != changesetID })
	t.mu.Unlock()
	for _, j := range owned {
		j.stop()
	}
	for _, j := range owned {
		select {
		case <-j.ended:
		case <-ctx.Done():
		}
	}
}

type startedData struct {
	JobID string `json:"jobId"`
	Where string `json:"where"`
}

// startJob starts the command to run until it ends, job stops it or the shell closes.
func (c *command) startJob(ctx context.Context) tool.Result {
	if running := c.jobs.running(); len(running) >= maxRunningJobs {
		return tool.Failf(workspace.Failed, "%d jobs are running, which is the most. Stop one of them first: %s.",
			len(running), strings.Join(running, ", "))
	}
	j := &job{logs: streams{c.runner.NewLogs(nil)}, ended: make(chan struct{})}
	process, finish, err := c.launch(ctx, j.logs)
	if err != nil {
		return c.failure(c.explain(err))
	}
	if j.stop = process.Stop; c.Changeset != nil && !c.isLive {
		j.owner = c.Changeset.ID()
	}
	id := c.jobs.add(j)
	c.running.Go(func() {
		defer close(j.ended)
		var err error
		if j.exit, err = process.Wait(); err != nil {
			j.notes = j.notes.add(err.Error())
		} else if !j.exit.Cancelled {
			j.notes = j.notes.add(c.interruption(j.exit))
		}
		j.notes = j.notes.add(finish()...)
		j.printed = j.logs.close()
	})
	caveat := "It keeps the files as they are now, and nothing that it writes is staged."
	if c.isLive {
		caveat = paragraphs("What it changes can't be undone.", c.unseenByLive(ctx))
	}
	text := fmt.Sprintf("Started %s (%s). Read its output or stop it with the job tool. %s", id, c.place(), caveat)
	return tool.Result{Text: text, Data: startedData{id, c.where()}, Changeset: c.Changeset}
}

// launch returns a job's process, and what to call when that has ended.
func (c *command) launch(ctx context.Context, logs streams) (*runner.Process, func() []string, error) {
	if c.isLive {
		process, err := c.startLive(c.life, logs)
		return process, func() []string { return nil }, err
	}
	if err := c.judge.Classify(c.Command); err != nil {
		return nil, nil, err
	}
	return c.runner.Start(ctx, c.life, c.Command, logs.Logs)
}
