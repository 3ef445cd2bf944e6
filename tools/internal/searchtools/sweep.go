package searchtools

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"tenon/internal/index"
)

// A finding is what one file gave.
type finding[T any] struct {
	items []T
	count int // may be more than were kept
	err   error
}

// A skippedFile is one that might have matched.
type skippedFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// A visitor searches one file. earlier is at most the count of the files before it. It is called by one goroutine.
type visitor[T any] func(candidate *index.Candidate, earlier int) finding[T]

// sweep searches files in parallel and returns what they gave, in order. It ends with the file that
// takes the count past enough, so what it returns doesn't depend on which goroutine was faster.
func sweep[T any](
	ctx context.Context, files []index.Candidate, enough int, newVisitor func() visitor[T],
) (items []T, count int, skipped []skippedFile, err error) {
	findings := make([]*finding[T], len(files))
	var next, counted atomic.Int64
	var fault atomic.Pointer[any]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				fault.Store(&cause)
			}
		}()
		visit := newVisitor()
		for ctx.Err() == nil {
			earlier := int(counted.Load())
			if earlier > enough {
				return
			}
			i := int(next.Add(1) - 1)
			if i >= len(files) {
				return
			}
			if found := visit(&files[i], earlier); found.count > 0 || found.err != nil {
				findings[i] = new(found)
				counted.Add(int64(found.count))
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (len(files)+1)/2) - 1 {
		helpers.Go(work)
	}
	work()
	if helpers.Wait(); fault.Load() != nil {
		panic(*fault.Load()) // here the dispatcher can catch it
	}
	for i, found := range findings {
		if found == nil || count > enough {
			continue
		}
		items, count = append(items, found.items...), count+found.count
		if found.err != nil && !errors.Is(found.err, fs.ErrNotExist) {
			skipped = append(skipped, skippedFile{files[i].Path, reason(found.err)})
		}
	}
	return items, count, skipped, ctx.Err()
}

func reason(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "reading it failed: " + failure.Err.Error()
	}
	return err.Error()
}
