package shadow

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"tenon/internal/gitrepo"
	"tenon/internal/runner"
)

// committed reads files from the real repository's HEAD. It leaves out what git doesn't have or can't give,
// which then counts as uncommitted.
func (s *RunInputs) committed(ctx context.Context, names []string) map[string][]byte {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.ContainsAny(name, "\r\n") })
	var request, answer bytes.Buffer
	for _, name := range names {
		request.WriteString("HEAD:./" + name + "\n")
	}
	args := []string{"git"}
	for _, setting := range gitrepo.InertForLooks {
		args = append(args, "-c", setting)
	}
	_, _ = runner.Run(ctx, runner.Command{
		Args: append(args, "cat-file", "--batch=%(objecttype) %(objectsize)"),
		Env: []string{
			"PATH=" + runner.PathOutside(s.Env, s.Top), "HOME=" + runner.Getenv(s.Env, "HOME"),
			"GIT_ALLOW_PROTOCOL=none",
		},
		Dir: s.Root, Stdin: &request, Stdout: &answer, Timeout: time.Minute,
	})
	files := map[string][]byte{}
	for _, name := range names {
		header, _ := answer.ReadString('\n')
		kind, length, _ := strings.Cut(strings.TrimSuffix(header, "\n"), " ")
		size, err := strconv.Atoi(length)
		if err != nil || size >= answer.Len() { // the line says "missing"
			continue
		}
		if data := answer.Next(size + 1)[:size]; kind == "blob" {
			files[name] = data
		}
	}
	return files
}
