package workspace

import (
	"context"
	"io/fs"
	"slices"
	"sync/atomic"

	"tenon/workspace/internal/filetable"
)

// pin is the disk as a command found it.
type pin struct {
	files      *Files
	digest     string
	above      string          // the digest of the repository's files outside the root
	overridden map[string]bool // the paths at which the view doesn't show the disk
	staged     atomic.Bool     // the command changed something
}

func (p *pin) content() string { return p.digest + p.above }

// heldUntil reports whether the view had one content from the pin to a later one. Equal bytes at both
// ends say nothing of the time between, as with git stash and git stash pop.
func (p *pin) heldUntil(later *pin) bool {
	return p.content() == later.content() && !slices.ContainsFunc(later.files.Since(p.files), func(name string) bool {
		was, is := p.files.Lookup(name), later.files.Lookup(name)
		return was != nil && is != nil && !p.overridden[name] && (was.ModTime != is.ModTime || was.Inode != is.Inode)
	})
}

// Pin notes the state of the disk. Call it just before a command runs on the view; Capture and AddCheck need it.
func (v *View) Pin(ctx context.Context) error {
	now, err := v.measure(ctx)
	if err == nil {
		v.pin.Store(now)
	}
	return err
}

// held returns the view's pin if the content has stayed the same since, else nil. If the disk changed while a
// command ran, nobody knows which version it read.
func (v *View) held(ctx context.Context) *pin {
	pinned := v.pin.Load()
	if pinned == nil || pinned.staged.Load() {
		return nil
	}
	if now, err := v.measure(ctx); err != nil || !pinned.heldUntil(now) {
		return nil
	}
	return pinned
}

// Digest identifies the view's content, over the disk as it is now.
func (v *View) Digest(ctx context.Context) (string, error) {
	now, err := v.measure(ctx)
	if err != nil {
		return "", err
	}
	return now.content(), nil
}

// Saw is the Digest of what a command has seen since Pin. It is "" if that changed meanwhile.
func (v *View) Saw(ctx context.Context) string {
	if pinned := v.held(ctx); pinned != nil {
		return pinned.content()
	}
	return ""
}

// measure identifies the view's content, over the disk as it is now.
func (v *View) measure(ctx context.Context) (*pin, error) {
	files, err := v.w.Files(ctx)
	if err != nil {
		return nil, err
	}
	var changes []filetable.Change
	overridden := map[string]bool{}
	for _, content := range v.Overrides() {
		entry := files.Lookup(content.Path)
		if content.Type != Dir && content.Type != Missing || entry != nil && !entry.Mode.IsDir() {
			changes, overridden[content.Path] = append(changes, tableChange(content)), true
		}
	}
	unlisted, err := v.unlisted(ctx, files, overridden)
	if err != nil {
		return nil, err
	}
	digest, err := filetable.Digest(ctx, files, append(changes, unlisted...))
	if err != nil {
		return nil, err
	}
	above, err := v.w.digestAbove(ctx)
	return &pin{files: files, digest: digest, above: above, overridden: overridden}, err
}

// unlisted stands for what the changeset touches and the file table doesn't count: ignored files and empty folders.
// They count after an apply too, or applying would make a check that never saw them current again.
func (v *View) unlisted(ctx context.Context, files *Files, overridden map[string]bool) ([]filetable.Change, error) {
	var changes []filetable.Change
	fact := func(name, what string) { changes = append(changes, filetable.Change{Path: name + "\x00" + what}) }
	for _, name := range slices.Compact(slices.Sorted(slices.Values(v.folders))) {
		fact(name, string(v.tree.TypeAt(name)))
	}
	var rules *IgnoreRules
	for _, name := range v.touched {
		if overridden[name] || files.Lookup(name) != nil || v.w.Private(name) {
			continue
		}
		if rules == nil {
			var err error
			if rules, err = v.w.IgnoreRules(ctx); err != nil {
				return nil, err
			}
		}
		if !rules.Ignored(name, false) {
			continue
		}
		if node := v.tree.At(name); node.Data != nil {
			changes = append(changes, tableChange(contentOf(name, node)))
		} else {
			fact(name, "gone")
		}
	}
	return changes, nil
}

func tableChange(content Content) filetable.Change {
	change := filetable.Change{
		Path: content.Path, Deleted: content.Type == Missing || content.Type == Dir, Mode: content.Mode,
		Content: content.Data,
	}
	if content.Type == Symlink {
		change.Mode |= fs.ModeSymlink
	}
	return change
}
