package watch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenon/internal/watch"
)

func TestAnOverflowOfTheEventQueueTouchesEverything(t *testing.T) {
	setting, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	must(t, err)
	var limit int
	_, err = fmt.Sscan(string(setting), &limit)
	must(t, err)
	w, root := watched(t, watch.Options{})
	for n := range limit + 1 {
		must(t, os.Chmod(root+[]string{"/dir/a", "/dir/sub"}[n%2], 0o755)) // in turn, or the kernel would merge the events
	}
	if !slices.Contains(drain(t, w), "") {
		t.Error("events were lost in silence")
	}
}

func TestARemovedFolderGivesUpItsWatch(t *testing.T) {
	w, root := watched(t, watch.Options{})
	must(t, os.Rename(root+"/dir/sub", root+"/moved"))
	must(t, w.Add("moved"))
	w.Remove("dir/sub") // which now goes by its new name
	w.Remove("dir")
	watches := 0
	descriptors, _ := filepath.Glob("/proc/self/fdinfo/*")
	for _, name := range descriptors {
		info, _ := os.ReadFile(name)
		watches += strings.Count(string(info), "inotify wd:")
	}
	must(t, os.WriteFile(root+"/moved/b", nil, 0o644))
	if touched := drain(t, w); watches != 3 || !slices.Contains(touched, "moved/b") {
		t.Errorf("%d watches are left, and %q were touched", watches, touched)
	}
}
