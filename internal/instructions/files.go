// Package instructions finds what people write for coding agents: rules, saved prompts and skills.
//
// The person's own files are trusted. A repository's are not: nothing in them reaches a private file, git's own
// folder, or anything outside the repository.
package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"tenon/internal/gitrepo"
	"tenon/internal/paths"
	"tenon/internal/plaintext"
	"tenon/workspace"
)

const maxFileBytes = 1 << 20

var (
	errOutside = errors.New("it lies outside the repository")
	errPrivate = errors.New("it is private")
	errLarge   = fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)
)

// Reader reads the files as the person has them: an edit that is only staged is no instruction yet.
// It is for one use, by one goroutine.
type Reader struct {
	// Problems has a sentence for each file, or part of one, that was found and can't be used.
	Problems []string

	workspace            *workspace.Workspace
	view                 *workspace.View
	root, top, configDir string
}

// NewReader reads a workspace's instructions, and the person's own in configDir unless that is empty.
func NewReader(w *workspace.Workspace, configDir string) *Reader {
	r := &Reader{workspace: w, view: w.View(), root: w.Root(), top: w.Root(), configDir: configDir}
	// A home folder that is a repository of dotfiles is not the repository of every folder in it.
	home, _ := os.UserHomeDir()
	if top := gitrepo.Find(r.root, gitrepo.ReadSmall).Top; top != "" && !paths.Contains(top, paths.Real(home)) {
		r.top = top
	}
	return r
}

// place is an absolute path, with who chose it.
type place struct {
	path     string
	personal bool
}

func (p place) join(name string) place {
	return place{filepath.Join(p.path, name), p.personal}
}

// projectFolders lists the folders from the repository's top down to the root.
func (r *Reader) projectFolders() []place {
	folders := []place{{path: r.root}}
	for dir := r.root; dir != r.top && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		folders = append(folders, place{path: dir})
	}
	slices.Reverse(folders)
	return folders
}

// name is a path as tools take it: relative under the root, and otherwise absolute.
func (r *Reader) name(p place) string {
	if relative, inside := paths.Within(r.root, p.path); inside {
		return relative
	}
	return p.path
}

func (r *Reader) report(format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); !slices.Contains(r.Problems, problem) {
		r.Problems = append(r.Problems, problem)
	}
}

// check refuses a place that a repository may not point at.
func (r *Reader) check(p place) error {
	if p.personal {
		return nil
	}
	for _, path := range []string{p.path, paths.Real(p.path)} {
		fromTop, inside := paths.Within(r.top, path)
		if !inside {
			return errOutside
		}
		fromRoot, inRoot := paths.Within(r.root, path)
		isGit := func(part string) bool { return strings.EqualFold(part, ".git") }
		if inRoot && r.workspace.Private(fromRoot) || !inRoot && r.workspace.Private(fromTop) ||
			slices.ContainsFunc(strings.Split(fromTop, "/"), isGit) || paths.Contains(r.workspace.StateDir(), path) {
			return errPrivate
		}
	}
	return nil
}

// read returns a file's text. The error is fs.ErrNotExist if there is no such file.
func (r *Reader) read(p place) (string, error) {
	text, err := r.readRaw(p)
	switch {
	case workspace.KindOf(err) == workspace.NotFound || errors.Is(err, syscall.ENOTDIR):
		return "", fs.ErrNotExist
	case err != nil:
		return "", err
	case len(text) > maxFileBytes:
		return "", errLarge
	case !utf8.ValidString(text):
		r.report("%s is not UTF-8, so the model misses some of its characters. Save it as UTF-8.", r.name(p))
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}

func (r *Reader) readRaw(p place) (string, error) {
	real := paths.Real(p.path)
	info, statErr := os.Stat(real)
	inRoot := !p.personal && paths.Contains(r.root, real)
	// Under the root it may be an editor's new buffer.
	if statErr != nil && !inRoot {
		return "", statErr
	}
	if statErr == nil && info.IsDir() {
		return "", fs.ErrNotExist
	}
	if err := r.check(p); err != nil {
		if statErr != nil {
			return "", statErr
		}
		return "", err
	}
	if statErr == nil && info.Size() > maxFileBytes {
		return "", errLarge
	}
	if inRoot {
		document, err := r.view.Read(real)
		if err != nil {
			return "", err
		}
		return document.Text, nil
	}
	return readOutside(real, info)
}

func readOutside(path string, info fs.FileInfo) (string, error) {
	errNotText := errors.New("it is not a text file")
	if !info.Mode().IsRegular() {
		return "", errNotText
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, ok := plaintext.Decode(data)
	if !ok {
		return "", errNotText
	}
	return text, nil
}

// list names what a folder holds, without hidden entries. A missing folder, or a file, holds nothing.
func (r *Reader) list(folder place) (names []string) {
	real := paths.Real(folder.path)
	if !isFolder(real) {
		return nil
	}
	err := r.check(folder)
	if err == nil {
		names, err = r.entries(place{real, folder.personal})
	}
	if err != nil {
		r.report("%s is not used: %v.", r.name(folder), err)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })
}

func (r *Reader) entries(folder place) (names []string, _ error) {
	if !folder.personal && paths.Contains(r.root, folder.path) {
		entries, err := r.view.ReadDir(folder.path)
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
		return names, err
	}
	entries, err := os.ReadDir(folder.path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
