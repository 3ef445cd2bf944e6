package project

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/workspace"
)

const (
	defaultFiles  = 20
	mostFiles     = 1000
	maxQueryBytes = 4096
)

// FindFiles lists the files whose paths hold the query's characters in order, in either case, the best match first.
// Ignored and private files are never among them.
func (c *Client) FindFiles(ctx context.Context, query api.FileQuery) ([]string, error) {
	if query.Limit < 0 || query.Limit > mostFiles || len(query.Query) > maxQueryBytes {
		return nil, workspace.Errorf(workspace.InvalidArgument,
			"limit must be from 1 to %d, and query at most %d bytes", mostFiles, maxQueryBytes)
	}
	c.Settings()
	files, err := c.Workspace.Files(ctx)
	if err != nil {
		return nil, err
	}
	type match struct {
		path string
		rank int
	}
	var matches []match
	typed := strings.ToLower(strings.TrimPrefix(query.Query, "./"))
	for entry := range files.All() {
		if rank, ok := rankPath(strings.ToLower(entry.Path), typed); ok && !entry.Mode.IsDir() {
			matches = append(matches, match{entry.Path, rank<<16 + len(entry.Path)})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.rank-b.rank, strings.Compare(a.path, b.path)) })
	paths := make([]string, min(len(matches), cmp.Or(query.Limit, defaultFiles)))
	for i := range paths {
		paths[i] = matches[i].path
	}
	return paths, nil
}

// rankPath is lower for a better match.
func rankPath(name, typed string) (rank int, ok bool) {
	if !holdsInOrder(name, typed) {
		return 0, false
	}
	base := path.Base(name)
	return slices.Index([]bool{
		strings.HasPrefix(base, typed), strings.HasPrefix(name, typed), strings.Contains(base, typed),
		strings.Contains(name, typed), holdsInOrder(base, typed), true,
	}, true), true
}

func holdsInOrder(name, typed string) bool {
	for _, r := range typed {
		var found bool
		if _, name, found = strings.Cut(name, string(r)); !found {
			return false
		}
	}
	return true
}
