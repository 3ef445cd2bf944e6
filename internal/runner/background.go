package runner

import (
	"context"
	"fmt"
	"strings"
)

// runInBackground runs a program that Tenon itself chose until ctx ends. Unlike with Run, it can't outlive the
// server on any system. The error says how it ended, and is never nil.
func runInBackground(ctx context.Context, args ...string) error {
	var supervised Runner
	defer supervised.Close()
	var stderr strings.Builder
	process, err := supervised.Start(ctx, Command{Args: args, Dir: "/", Stderr: &stderr, Unlimited: true})
	if err != nil {
		return err
	}
	exit, err := process.Wait()
	if err != nil {
		return err
	}
	return fmt.Errorf("status %d: %s", exit.Code, strings.TrimSpace(stderr.String()))
}
