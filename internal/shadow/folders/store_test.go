package folders

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// folder is a shadow that the store has to measure.
type folder struct {
	dir, temp string
	closed    chan struct{}
}

func (f *folder) Close() error {
	close(f.closed)
	return nil
}

func (f *folder) isGone() bool {
	_, dirErr := os.Stat(f.dir)
	_, tempErr := os.Stat(f.temp)
	return os.IsNotExist(dirErr) && os.IsNotExist(tempErr)
}

func open(t *testing.T, stateDir string) *Store[*folder] {
	s := Open[*folder](stateDir, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { s.Close() })
	return s
}

// lease fills a new shadow with so many megabytes, in a read-only folder.
func lease(t *testing.T, s *Store[*folder], id string, megabytes int) *Lease[*folder] {
	t.Helper()
	lease, err := s.Lease(id, func(dir string) (f *folder, err error) {
		f = &folder{dir: dir, closed: make(chan struct{})}
		if f.temp, err = TempDir(dir); err != nil {
			return nil, err
		}
		defer os.Chmod(dir, 0o500) //nolint:errcheck // the write below reports a bad folder
		return f, os.WriteFile(filepath.Join(dir, "output"), make([]byte, megabytes<<20), 0o600)
	})
	if err != nil {
		t.Fatal(err)
	}
	return lease
}

func TestAReleasedShadowGoesOnceItsLastCommandEnds(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "project"))
	job := lease(t, s, "1", 0)
	s.Release("1")
	if s.chores.Wait(); job.Shadow.isGone() {
		t.Fatal("the shadow was taken from under a job")
	}
	job.Done()
	if s.chores.Wait(); !job.Shadow.isGone() {
		t.Error("the shadow is still there")
	}
	if again := lease(t, s, "1", 0); again.Shadow == job.Shadow || again.Note != "" {
		t.Errorf("want a new shadow and no note, got %+v", again)
	}
}

func TestTheCapClearsTheLeastRecentlyUsedIdleShadow(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "project"))
	s.SetCap(5)
	busy, old, recent := lease(t, s, "busy", 0), lease(t, s, "old", 3), lease(t, s, "recent", 3)
	old.Done()
	recent.Done()
	select {
	case <-old.Shadow.closed:
	case <-time.After(time.Minute):
		t.Fatal("nothing was cleared")
	}
	if s.MakeRoom(6<<20) || recent.Shadow.isGone() || busy.Shadow.isGone() {
		t.Fatal("room that can't be made must cost no shadow")
	}
	made := s.MakeRoom(4 << 20)
	if s.chores.Wait(); !made || !recent.Shadow.isGone() || busy.Shadow.isGone() {
		t.Error("want the idle shadow cleared and the busy one spared")
	}
	if lease(t, s, "old", 0).Note == "" || lease(t, s, "old", 0).Note != "" {
		t.Error("the changeset must hear of its loss, once")
	}
}

func TestOnlyTheShadowsOfDeadServersAreSwept(t *testing.T) {
	state := t.TempDir()
	dead, live := open(t, filepath.Join(state, "a")), open(t, filepath.Join(state, "b"))
	left, used := lease(t, dead, "1", 0), lease(t, live, "1", 0)
	dead.chores.Wait()
	live.chores.Wait()
	dead.session.lock.Release() // as the kernel does when a process dies
	open(t, filepath.Join(state, "b")).chores.Wait()
	if !left.Shadow.isGone() || used.Shadow.isGone() {
		t.Errorf("gone: the dead server's %v, the live one's %v", left.Shadow.isGone(), used.Shadow.isGone())
	}
	if err := live.Close(); err != nil || !used.Shadow.isGone() {
		t.Errorf("closing left a shadow: %v", err)
	}
}
