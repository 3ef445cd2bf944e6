package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tenon/internal/api"
	"tenon/internal/lazy"
	"tenon/lsp/internal/editor"
)

// abandonedAfter is the age at which the pages of a server that crashed are removed.
const abandonedAfter = 7 * 24 * time.Hour

// page is a file written for the person to read: a diff, an answer or a question.
// It never changes, since some editors don't reload a file that they have open.
type page struct {
	uri   uri.URI
	lines []string
	// altered is set once the person has typed in it, after which its lines name no hunks.
	altered atomic.Bool

	// These are set for a diff.
	choice   api.Choice
	sections []section
	links    map[int]place // by the line that names a test
}

// section is the lines of a diff page that show one hunk.
type section struct {
	path, hunkID string
	first, last  int
	line         int // where the hunk is in its file, from 0
	newLine      int // the proposed text's number for the first line below the header
}

func (p *page) add(prefix, text string) {
	for line := range strings.Lines(text) {
		p.lines = append(p.lines, prefix+strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
}

// shelf keeps one server's pages in a folder of their own.
type shelf struct {
	stateDir string

	mu     sync.Mutex // guards the fields below
	dir    string
	byName map[string]*page
}

var notInName = lazy.Regexp(`[^\pL\pN]+`)

// put writes a page under a name made from its title, unless the same page is there.
func (s *shelf) put(p *page, title, extension string) (*page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.makeDir(); err != nil {
		return nil, err
	}
	stem := cmp.Or(strings.Trim(notInName().ReplaceAllString(strings.ToLower(shorten(title, 24)), "-"), "-"), "tenon")
	name := stem + extension
	for n := 2; s.byName[name] != nil; n++ {
		if old := s.byName[name]; !old.altered.Load() && slices.Equal(old.lines, p.lines) &&
			reflect.DeepEqual(old.choice, p.choice) {
			return old, nil
		}
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	path := filepath.Join(s.dir, name)
	if err := os.WriteFile(path, []byte(strings.Join(p.lines, "\n")+"\n"), 0o400); err != nil {
		return nil, err
	}
	p.uri, s.byName[name] = editor.FileURI(path), p
	return p, nil
}

func (s *shelf) makeDir() (err error) {
	parent := filepath.Join(s.stateDir, "pages")
	if s.dir != "" {
		return os.MkdirAll(s.dir, 0o700)
	}
	others, _ := os.ReadDir(parent)
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, other.Name())) // tried again by the next server
		}
	}
	if err = os.MkdirAll(parent, 0o700); err == nil {
		s.dir, err = os.MkdirTemp(parent, "")
	}
	return err
}

// find goes by the last two parts of the path, as an editor may resolve symlinks in the rest.
func (s *shelf) find(location string) *page {
	path, _ := editor.FilePath(location)
	s.mu.Lock()
	defer s.mu.Unlock()
	if filepath.Base(filepath.Dir(path)) != filepath.Base(s.dir) {
		return nil
	}
	return s.byName[filepath.Base(path)]
}

func (s *shelf) clear() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return os.RemoveAll(s.dir)
}

// showPage writes a page and opens it.
func (r *Review) showPage(ctx context.Context, p *page, title, extension string) error {
	for i, line := range p.lines {
		p.lines[i] = editor.Visible(r.project.Tools.Redact(line))
	}
	p, err := r.pages.put(p, title, extension)
	if err != nil {
		return fmt.Errorf("the page could not be written: %w", err)
	}
	if err := r.show(ctx, p.uri, 0); err != nil {
		path, _ := editor.FilePath(string(p.uri))
		return fmt.Errorf("open %s yourself: %w", path, err)
	}
	return nil
}

// show is tried whatever the editor declared, since Helix handles it without saying so.
func (r *Review) show(ctx context.Context, location uri.URI, line int) error {
	at := protocol.Position{Line: uint32(line)}
	params := protocol.ShowDocumentParams{URI: location, TakeFocus: new(true),
		Selection: &protocol.Range{Start: at, End: at}}
	var shown protocol.ShowDocumentResult
	if err := r.editor.Call(ctx, protocol.MethodWindowShowDocument, params, &shown); err != nil || !shown.Success {
		return errors.New("the editor did not show it")
	}
	return nil
}
