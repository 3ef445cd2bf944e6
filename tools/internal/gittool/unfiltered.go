package gittool

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tenon/internal/gitrepo"
)

// A look runs no filter and stays out of submodules, so these work out what git would have learnt from them.

// maxSubmoduleDepth also ends a loop of submodules that name each other.
const maxSubmoduleDepth = 8

type indexEntry struct{ mode, hash, path string }

func (r Repository) indexEntries(ctx context.Context, args ...string) (entries []indexEntry) {
	output, _ := r.look(ctx, append([]string{"ls-files", "-z", "--stage"}, args...)...) // the caller's own look says why
	for _, line := range fields(output) {
		details, path, _ := strings.Cut(line, "\t")
		if parts := strings.Fields(details); len(parts) == 3 {
			entries = append(entries, indexEntry{parts[0], parts[1], path})
		}
	}
	return entries
}

// changedSubmodules lists the submodules that have uncommitted work. Each is opened as a repository of its own,
// which turns its filters off.
func (r Repository) changedSubmodules(ctx context.Context, paths []string) (changed []string) {
	top := gitrepo.Find(r.root, gitrepo.ReadSmall).Top
	if r.depth == maxSubmoduleDepth || gitrepo.ReadSmall(filepath.Join(top, ".gitmodules")) == nil {
		return nil
	}
	for _, entry := range r.indexEntries(ctx, append([]string{"--"}, paths...)...) {
		if entry.mode == "160000" && r.submoduleHasChanged(ctx, filepath.Join(r.root, entry.path)) {
			changed = append(changed, entry.path)
		}
	}
	return changed
}

func (r Repository) submoduleHasChanged(ctx context.Context, dir string) bool {
	if _, isCheckedOut := gitrepo.At(dir, gitrepo.ReadSmall); !isCheckedOut {
		return false
	}
	inner, err := Repository{root: dir, env: r.env, config: lookConfig, depth: r.depth + 1}.open(ctx)
	if err != nil {
		return false
	}
	s, err := inner.status(ctx, "normal", []string{"."})
	return err == nil && len(s.Staged)+len(s.Modified)+len(s.Untracked) > 0
}

// untouchedLFS lists the files that differ from the index only in that it holds their Git LFS pointer.
func (r Repository) untouchedLFS(ctx context.Context) (untouched []string) {
	if !slices.ContainsFunc(r.config, func(setting string) bool { return strings.HasPrefix(setting, "filter.lfs.") }) {
		return nil
	}
	for _, entry := range r.indexEntries(ctx, "--modified", "--", ":(attr:filter=lfs)") {
		if ctx.Err() == nil && r.matchesPointer(entry) {
			untouched = append(untouched, entry.path)
		}
	}
	return untouched
}

// matchesPointer makes the file's pointer as Git LFS would, and compares its hash with the index's.
func (r Repository) matchesPointer(entry indexEntry) bool {
	info, err := os.Lstat(filepath.Join(r.root, entry.path))
	if err != nil || !info.Mode().IsRegular() || (info.Mode()&0o100 != 0) != (entry.mode == "100755") {
		return false
	}
	file, err := os.OpenInRoot(r.root, entry.path)
	if err != nil {
		return false
	}
	defer file.Close()
	content := sha256.New()
	size, err := io.Copy(content, file)
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n",
		content.Sum(nil), size)
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(pointer), pointer)
	return err == nil &&
		(entry.hash == fmt.Sprintf("%x", sha1.Sum(blob)) || entry.hash == fmt.Sprintf("%x", sha256.Sum256(blob)))
}
