//go:build linux

package layers

import (
	"bytes"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tenon/internal/shadow"
	"tenon/workspace"
)

// tick is more than the time by which the kernel's clock for files can lag.
const tick = 20 * time.Millisecond

// outputExtensions mark the files that a build leaves among its sources.
var outputExtensions = []string{".o", ".a", ".so", ".obj", ".out", ".class", ".jar", ".exe", ".wasm"}

// timekeeper decides what the stage holds, so that a file's time changes when, and only when, its content differs
// from what the last command saw. Its paths are relative to the root.
type timekeeper struct {
	clock shadow.Clock
	files *workspace.Files // as the last command had them
	// shown holds every path whose time on disk can't be trusted, with what the last command saw there.
	shown map[string]shownFile
	links map[string]string // the targets of the staged links
	// began and ended frame the last command, and latest is the last present time given to a file.
	began, ended, latest time.Time
}

type shownFile struct {
	item
	// copyOf is set if the item is this file on disk, under another time.
	copyOf *workspace.DiskEntry
}

func newTimekeeper() *timekeeper {
	return &timekeeper{clock: shadow.Clock{}, shown: map[string]shownFile{}}
}

// plan returns the stage for a run's inputs, by paths relative to the top. rebuilt says that build output has changed
// on disk. That output knows nothing of the overrides, so they must be newer than it.
func (t *timekeeper) plan(inputs *shadow.RunInputs, rebuilt bool) map[string]item {
	rebuilt = t.noteDiskChanges(inputs.Files) || rebuilt
	t.noteLinks(inputs.Overrides)
	stage := make(map[string]item, len(t.shown))
	for _, content := range inputs.Overrides {
		if rebuilt {
			delete(t.shown, content.Path)
		}
		stage[inputs.FromRoot(content.Path)] = t.show(content, nil)
	}
	for name, last := range t.shown {
		if _, overridden := stage[inputs.FromRoot(name)]; overridden {
			continue
		}
		entry := t.files.Lookup(name)
		if entry != nil && entry == last.copyOf {
			stage[inputs.FromRoot(name)] = last.item
		} else if content, ok := t.read(entry); ok {
			stage[inputs.FromRoot(name)] = t.show(content, entry)
		} else {
			t.shown[name] = shownFile{}
		}
	}
	return stage
}

// noteDiskChanges distrusts each changed file whose new time would hide the change, as after mv, cp -p or a save
// during a command. It reports whether any of them looks like build output.
func (t *timekeeper) noteDiskChanges(files *workspace.Files) (built bool) {
	before := t.files
	if t.files = files; before == nil {
		return false
	}
	for _, name := range files.Since(before) {
		was, now := before.Lookup(name), files.Lookup(name)
		isFile := now != nil && now.Mode.IsRegular()
		built = built || isFile && looksBuilt(now)
		if was == nil || !was.Mode.IsRegular() || now != nil && was.Stamp == now.Stamp {
			continue
		}
		t.sawOnDisk(was)
		if _, distrusted := t.shown[name]; !distrusted &&
			(!isFile || t.hidesChange(name, now.Size, time.Unix(0, now.ModTime), t.ended)) {
			t.shown[name] = shownFile{}
		}
	}
	return built
}

// noteLinks gives a new time to the file behind each link that leads somewhere new: builds follow links.
func (t *timekeeper) noteLinks(overrides []workspace.Content) {
	staged := map[string]string{}
	for _, content := range overrides {
		if content.Type == workspace.Symlink {
			staged[content.Path] = string(content.Data)
		}
	}
	outdate := func(link, target string) {
		if name := path.Join(path.Dir(link), target); t.files.Lookup(name) != nil {
			t.shown[name] = shownFile{}
		}
	}
	for link, target := range staged {
		if t.links[link] != target {
			outdate(link, target)
		}
	}
	for link, last := range t.links {
		if target, err := t.files.Readlink(link); err == nil && staged[link] == "" && target != last {
			outdate(link, target)
		}
	}
	t.links = staged
}

func looksBuilt(file *workspace.DiskEntry) bool {
	extension := path.Ext(file.Path)
	return slices.Contains(outputExtensions, extension) || extension == "" && file.Mode&0o100 != 0
}

// hidesChange reports whether a tool that last ran at the given time could take new content with this stamp for the
// old.
func (t *timekeeper) hidesChange(name string, size int64, modified, lastRun time.Time) bool {
	return !modified.After(lastRun) || t.clock.Seen(name, size, modified)
}

func (t *timekeeper) sawOnDisk(entry *workspace.DiskEntry) {
	if entry != nil {
		t.clock.Saw(entry.Path, entry.Size, time.Unix(0, entry.ModTime))
	}
}

func (t *timekeeper) read(entry *workspace.DiskEntry) (workspace.Content, bool) {
	if entry == nil || !entry.Mode.IsRegular() {
		return workspace.Content{}, false
	}
	data, _, err := t.files.ReadFile(entry.Path, nil, workspace.MaxTextBytes)
	return workspace.Content{Path: entry.Path, Type: workspace.Regular, Mode: entry.Mode.Perm(), Data: data}, err == nil
}

// show gives content the time that it last had, or a new one if the last command saw something else.
func (t *timekeeper) show(content workspace.Content, copyOf *workspace.DiskEntry) item {
	next := item{Content: content}
	switch last := t.shown[content.Path]; {
	case content.Type != workspace.Regular:
	case last.Type == workspace.Regular && bytes.Equal(last.Data, content.Data):
		next.modified = last.modified
	default:
		t.sawOnDisk(t.files.Lookup(content.Path))
		next.modified, t.latest = t.clock.Next(content.Path, int64(len(content.Data))), time.Now()
		t.clock.Saw(content.Path, int64(len(content.Data)), next.modified)
	}
	t.shown[content.Path] = shownFile{next, copyOf}
	return next
}

// settle waits until the clock for files has passed the times just given, so that output is newer than its source.
func (t *timekeeper) settle() {
	for time.Since(t.latest) < tick {
		var coarse unix.Timespec
		if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse) == nil && coarse.Nano() > t.latest.UnixNano() {
			break
		}
		time.Sleep(tick / 40)
	}
	t.began = time.Now()
}

// ran notes what a command left. A file that it wrote keeps its time if it comes back with the same content.
func (t *timekeeper) ran(written []item) {
	t.ended = time.Now()
	for _, next := range written {
		t.sawOnDisk(t.files.Lookup(next.Path))
		size, last := int64(len(next.Data)), t.shown[next.Path]
		switch {
		case next.Type != workspace.Regular:
			t.shown[next.Path] = shownFile{}
		case last.Type == workspace.Regular && last.modified.Equal(next.modified) && bytes.Equal(last.Data, next.Data):
		case t.hidesChange(next.Path, size, next.modified, t.began.Add(-tick)):
			t.shown[next.Path] = shownFile{}
		default:
			t.shown[next.Path] = shownFile{item: next}
		}
		t.clock.Saw(next.Path, size, next.modified)
	}
}
